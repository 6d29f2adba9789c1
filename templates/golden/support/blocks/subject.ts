/** What is tested of a record format, and the verdict on a result. */
import { RUN, type Rows } from "../readers.ts";
import { VALUE_BYTES, verifyArrays, withCases } from "../stored.ts";
import type { StoredCase, WithCases } from "../stored.ts";
import type { Named } from "../suite.ts";

/** More values than two of the chunks in which TypeScript works. */
const LONG_COUNT = 33_000;

/** A formula's record counts as interleaved elements without a scale. */
export interface BlockFormat extends Named {
  readonly size: number;
  readonly scaleBytes: number;
  readonly elementBytes: number;
  /** Absent for a formula. */
  readonly elementBits?: number;
  readonly interleaved?: boolean;
  readonly halves?: boolean;
  readonly stochastic?: boolean;
  readonly hasTensorScale?: boolean;
  /** Whether long TypeScript arrays must go through WebAssembly. */
  readonly wasm?: boolean;
}

/** `stored` has the scales and the elements, or one array with both. */
export interface BlockCase extends StoredCase {
  readonly count: number;
}

export type BlockSubject = WithCases<BlockFormat, BlockCase>;

export const withBlockCases = withCases<BlockFormat, BlockCase>;

export function rowOf({ count }: BlockCase): Rows {
  return { count: 1, cols: count - (count % RUN) };
}

/** The distance from one block to the next in each stored array. */
function strides(format: BlockFormat): number[] {
  const parts = [format.scaleBytes, format.elementBytes];
  return format.interleaved ? [parts[0]! + parts[1]!] : parts;
}

/** The given cases; then the whole blocks of each direction's first, repeated into a long array. */
export function trialsOf(subject: BlockSubject): BlockCase[] {
  const cases = subject.cases();
  const directions = subject.stochastic ? ["dequantize"] : ["quantize", "dequantize"];
  const firsts = directions.flatMap(
    (wanted) => cases.find(({ direction }) => direction === wanted) ?? [],
  );
  const short = firsts.filter(({ count }) => count >= subject.size && count < LONG_COUNT);
  return [...cases, ...short.map((each) => repeated(subject, each))];
}

/** A CUDA warp's tile has from this many values to twice as many. */
const TILE = 1024;

/** Whole tiles and what is left take different kernels, so each gets every case's blocks. */
export function tileTrials(subject: BlockSubject): BlockCase[] {
  const step = Math.floor((TILE - 1) / subject.size) || 1;
  return subject
    .cases()
    .filter(
      ({ count, seed, findsScale }) => count >= subject.size && !findsScale && seed === undefined,
    )
    .flatMap((trial) => {
      const blocks = Math.floor(trial.count / subject.size);
      const firsts = Array.from({ length: Math.ceil(blocks / step) }, (_, at) => at * step);
      return [
        repeated(subject, trial, trial.count + 2 * TILE),
        ...firsts.map((first) => partOf(subject, trial, first, Math.min(step, blocks - first))),
      ];
    });
}

function partOf(format: BlockFormat, trial: BlockCase, first: number, blocks: number): BlockCase {
  const part = (bytes: Uint8Array, stride: number): Uint8Array =>
    bytes.slice(first * stride, (first + blocks) * stride);
  return {
    ...trial,
    count: blocks * format.size,
    values: part(trial.values, format.size * VALUE_BYTES[trial.format]),
    stored: strides(format).map((stride, at) => part(trial.stored[at]!, stride)),
  };
}

function repeated(format: BlockFormat, trial: BlockCase, least = LONG_COUNT): BlockCase {
  const whole = partOf(format, trial, 0, Math.floor(trial.count / format.size));
  const times = Math.ceil(least / whole.count);
  const repeat = (bytes: Uint8Array): Uint8Array =>
    Uint8Array.from(Buffer.alloc(times * bytes.length, bytes));
  const [values, stored] = [repeat(whole.values), whole.stored.map(repeat)];
  return { ...whole, count: times * whole.count, values, stored };
}

/** Each block's scale code and the bytes of its elements, for the functions on single blocks. */
export function splitBlocks(
  format: BlockFormat,
  { stored, count }: BlockCase,
): { scale: number; elements: Uint8Array }[] {
  const distances = strides(format);
  return Array.from({ length: Math.ceil(count / format.size) }, (_, block) => {
    const start = block * distances.at(-1)! + (format.interleaved ? format.scaleBytes : 0);
    return {
      scale: stored[0]!
        .subarray(block * distances[0]!)
        .subarray(0, format.scaleBytes)
        .reduceRight((code, byte) => 256 * code + byte, 0),
      elements: stored.at(-1)!.subarray(start, start + format.elementBytes),
    };
  });
}

/**
 * For each value of `_decode_word` on a block's words in turn, its index in the block, or -1 past
 * the end. A formula, or a format whose elements straddle words, has no such function.
 */
export function wordOrder(format: BlockFormat): number[] | undefined {
  const perWord = 32 / format.elementBits!;
  if (!Number.isInteger(perWord)) return undefined;
  const half = format.size / 2;
  return Array.from({ length: Math.ceil(format.size / perWord) * perWord }, (_, at) => {
    if (!format.halves) return at < format.size ? at : -1;
    const byte = 4 * Math.floor(at / 8) + (at % 4);
    return byte < half ? byte + (at % 8 < 4 ? 0 : half) : -1;
  });
}

export function verifyBlocks(
  format: BlockFormat,
  trial: BlockCase,
  label: string,
  actual: readonly Uint8Array[],
): void {
  const isQuantize = trial.direction === "quantize";
  const names = !isQuantize ? ["values"] : format.interleaved ? ["blocks"] : ["scales", "elements"];
  const distances = isQuantize ? strides(format) : [format.size * VALUE_BYTES[trial.format]];
  const expected = (isQuantize ? trial.stored : [trial.values]).map((bytes, at) => {
    return { name: names[at]!, bytes, piece: "block", stride: distances[at]! };
  });
  verifyArrays(`${label} on ${trial.count} ${trial.format} values`, actual, expected);
}
