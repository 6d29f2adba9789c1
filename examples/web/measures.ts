/** What a tensor holds, and what a format does to it. Infinity and NaN are in no figure. */
import { ErrorMeter } from "../common/error.ts";
import { largestMagnitude } from "../common/scaling.ts";
import type { Band } from "./bands.ts";
import type { Input, Trip } from "./formats/format.ts";
import { Histogram } from "./histogram.ts";

export class Survey {
  readonly histogram = new Histogram();
  largest = 0;
  count = 0;

  add({ values }: Band): void {
    this.histogram.add(values);
    this.largest = largestMagnitude(values, this.largest);
    this.count += values.length;
  }

  get finite(): number {
    return this.histogram.countWithin() + this.histogram.zeros;
  }

  /** Zeros stand in for infinity and NaN, which would spoil the scale of every value near them. */
  inputFor(band: Band): Input {
    const values =
      this.finite === this.count
        ? band.values
        : band.values.map((value) => (Number.isFinite(value) ? value : 0));
    return { ...band, values, largest: this.largest };
  }
}

export class Outcome {
  readonly error = new ErrorMeter();
  readonly histogram = new Histogram();
  bytes: number;
  lostToZero = 0;
  /** Finite values that came back as infinity or NaN. */
  overflowed = 0;
  /** Absent until the GPU has been tried. */
  gpu?: "same" | "differs" | Error;

  constructor(bytes = 0) {
    this.bytes = bytes;
  }

  add(originals: Float32Array, { stored, decoded }: Trip): void {
    let { lostToZero, overflowed } = this;
    for (let i = 0; i < originals.length; i++) {
      // This keeps the zeros that stood in out of the histogram.
      if (!Number.isFinite(originals[i])) decoded[i] = NaN;
      else if (!Number.isFinite(decoded[i])) overflowed++;
      else lostToZero += +(decoded[i] === 0) & +(originals[i] !== 0);
    }
    Object.assign(this, { lostToZero, overflowed });
    this.error.add(originals, decoded);
    this.histogram.add(decoded);
    for (const { byteLength } of stored) this.bytes += byteLength;
  }

  /** An overflow is worse than any error. */
  get decibels(): number {
    return this.overflowed > 0 ? -Infinity : this.error.decibels;
  }
}
