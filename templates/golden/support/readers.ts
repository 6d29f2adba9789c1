/** The verdict on what a reader gave: some rows, each of whole runs. */
import { VALUE_BYTES, verifyArrays, type StoredCase } from "./stored.ts";

export const RUN = 32;

/** A record format's values are one row, of which only whole runs are read. */
export interface Rows {
  readonly count: number;
  readonly cols: number;
}

export function runsIn({ cols }: Rows): number {
  return Math.ceil(cols / RUN);
}

export function readerName(name: string, format: StoredCase["format"]): string {
  return `${name}_read_x32${format === "f32" ? "" : `_${format}`}`;
}

const INFINITIES = { f32: 0x7f800000, f16: 0x7c00, bf16: 0x7f80 };

/** In C++ only a NaN's bits are free. */
export function verifyReader(
  label: string,
  trial: StoredCase,
  rows: Rows,
  actual: Uint8Array,
): void {
  const [size, width] = [VALUE_BYTES[trial.format], RUN * runsIn(rows)];
  const expected = new Uint8Array(rows.count * width * size);
  for (let row = 0; row < rows.count; row++) {
    const values = trial.values.subarray(row * rows.cols * size, (row + 1) * rows.cols * size);
    expected.set(values, row * width * size);
  }
  const canonical = 2 ** (8 * size - 1) - 1;
  const codes = new (size === 4 ? Uint32Array : Uint16Array)(actual.slice().buffer).map((code) =>
    (code & canonical) > INFINITIES[trial.format] ? canonical : code,
  );
  const wanted = { name: "bytes", bytes: expected, piece: "run", stride: RUN * size };
  verifyArrays(`${label} on rows of ${rows.cols}`, [new Uint8Array(codes.buffer)], [wanted]);
}

/** f16's largest value, and its least normal one. */
const F16_RANGE = [65504, 2 ** -14] as const;

/**
 * In WGSL a value must be exact where its leeway is 0, may be anything where that is 255, and may
 * otherwise be off by 2 to the power of 128 less. As an f16 it may then round either way.
 */
export function verifyShaderReader(
  label: string,
  trial: StoredCase,
  rows: Rows,
  actual: Float32Array,
  isF16: boolean,
): void {
  const [expected, width] = [new Float32Array(trial.values.slice().buffer), RUN * runsIn(rows)];
  for (const [at, given] of actual.entries()) {
    const [row, column] = [Math.floor(at / width), at % width];
    const index = row * rows.cols + column;
    const [wanted, leeway] =
      column < rows.cols ? [expected[index]!, trial.leeway![index] ?? 255] : [0, 0];
    const bound = leeway && 2 ** (leeway - 128);
    if (leeway === 255 || (isF16 && Math.abs(wanted) + bound > F16_RANGE[0])) continue;
    const rounding = isF16 ? Math.max((Math.abs(wanted) + bound) * 2 ** -10, F16_RANGE[1]) : 0;
    if (!(Math.abs(given - wanted) <= bound + rounding))
      throw new Error(`${label}: value ${column} of row ${row} is ${given}, expected ${wanted}`);
  }
}
