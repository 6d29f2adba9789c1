/** How far converted values lie from the originals. */

export class ErrorMeter {
  signal = 0;
  noise = 0;
  largest = 0;
  /** Infinite and NaN originals, which the other figures leave out. */
  notFinite = 0;

  add(originals: Float32Array, converted: Float32Array): void {
    let { signal, noise, largest } = this;
    for (let i = 0; i < originals.length; i++) {
      const original = originals[i]!;
      if (!Number.isFinite(original)) {
        this.notFinite++;
        continue;
      }
      const error = Math.abs(converted[i]! - original);
      signal += original * original;
      noise += error * error;
      largest = Math.max(largest, error);
    }
    Object.assign(this, { signal, noise, largest });
  }

  merge(other: ErrorMeter): this {
    this.signal += other.signal;
    this.noise += other.noise;
    this.largest = Math.max(this.largest, other.largest);
    this.notFinite += other.notFinite;
    return this;
  }

  /** The ratio of signal to noise. Each bit of precision adds about 6 dB. */
  get decibels(): number {
    return this.noise === 0 ? Infinity : 10 * Math.log10(this.signal / this.noise);
  }
}
