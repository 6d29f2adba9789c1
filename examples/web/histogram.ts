/** Counts magnitudes on a logarithmic axis, which is how floats are spaced. */

export const BINS_PER_OCTAVE = 4;
const LOWEST_EXPONENT = -149;
const BIN_COUNT = (128 - LOWEST_EXPONENT) * BINS_PER_OCTAVE;

/** The mantissas at which an octave's second, third and fourth bins begin. */
const [SECOND, THIRD, FOURTH] = [1, 2, 3].map((bin) =>
  Math.ceil((2 ** (bin / BINS_PER_OCTAVE) - 1) * 2 ** 23),
) as [number, number, number];

/** Its whole part is the magnitude's bin. */
export function positionOf(magnitude: number): number {
  return (Math.log2(magnitude) - LOWEST_EXPONENT) * BINS_PER_OCTAVE;
}

export class Histogram {
  /** Sparse, since a file may have thousands of tensors. */
  readonly bins = new Map<number, number>();
  zeros = 0;

  /** Infinity and NaN are not counted. */
  add(values: Float32Array): void {
    const counts = new Uint32Array(BIN_COUNT);
    // Normal numbers are sorted by their bits, since a logarithm costs more than a conversion.
    const codes = new Int32Array(values.buffer, values.byteOffset, values.length);
    for (let i = 0; i < codes.length; i++) {
      const exponent = (codes[i]! >>> 23) & 0xff;
      const mantissa = codes[i]! & 0x7fffff;
      if (exponent === 0) {
        if (mantissa === 0) this.zeros++;
        else counts[Math.floor(positionOf(Math.abs(values[i]!)))]!++;
      } else if (exponent < 0xff) {
        const quarter = +(mantissa >= SECOND) + +(mantissa >= THIRD) + +(mantissa >= FOURTH);
        counts[(exponent - 127 - LOWEST_EXPONENT) * BINS_PER_OCTAVE + quarter]!++;
      }
    }
    counts.forEach((count, bin) => this.#count(bin, count));
  }

  merge(other: Histogram): this {
    other.bins.forEach((count, bin) => this.#count(bin, count));
    this.zeros += other.zeros;
    return this;
  }

  /** How many values lie in the bins from `start` up to `end`. Zero is in none. */
  countWithin(start = 0, end = BIN_COUNT): number {
    let total = 0;
    for (const [bin, count] of this.bins) if (bin >= start && bin < end) total += count;
    return total;
  }

  medianBin(): number | undefined {
    let remaining = this.countWithin() / 2;
    const bins = [...this.bins].sort(([a], [b]) => a - b);
    return bins.find(([, count]) => (remaining -= count) <= 0)?.[0];
  }

  #count(bin: number, count: number): void {
    if (count > 0) this.bins.set(bin, (this.bins.get(bin) ?? 0) + count);
  }
}

export function merged(histograms: readonly Histogram[]): Histogram {
  return histograms.reduce((all, each) => all.merge(each), new Histogram());
}
