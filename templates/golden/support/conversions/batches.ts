/** Chooses the elements that each form of a conversion is tried on. */
import { randomWords } from "../random.ts";
import type { Cases, Subject } from "./subject.ts";

export interface Batch {
  readonly inputs: BigUint64Array;
  readonly randoms: Uint32Array;
  readonly results: BigUint64Array;
}

export interface ArrayBatch extends Batch {
  readonly seed: number;
  readonly startIndex: number;
}

/** Below, at and above the sizes of bytes, words, SIMD blocks and the WebAssembly threshold. */
const SHORT_LENGTHS = [
  0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 130, 131, 143, 255,
];
/** Enough to span several of the chunks in which WebAssembly works. */
const MIXED_LENGTH = 33_331;

/**
 * Every case in order, then a mixture that puts unlike cases into neighbouring lanes.
 * A stochastic case comes twice, with the random numbers on either side of its threshold.
 */
export function callBatch(subject: Subject, cases: Cases, width = 1): Batch {
  const total = cases.inputs.length;
  const ordered = cases.stochastic ? 2 * total : total;
  const count = width * (Math.ceil(ordered / width) + 256);
  const picks = pickCases(total, ordered, count);
  const randoms = randomWords(width, 0, count);
  if (cases.stochastic) {
    const span = 2 ** subject.randomBits!;
    for (let index = 0; index < ordered; index++) {
      const threshold = Number(cases.stochastic.thresholds[picks[index]!]);
      const first = cases.stochastic.randoms?.[index] ?? threshold - 1;
      const low = index < total ? first : Math.min(threshold, span - 1);
      randoms[index] = randoms[index]! - (randoms[index]! % span) + low;
    }
  }
  return gather(subject, cases, picks, randoms);
}

/** Short arrays for the tails, and a long one with every case. */
export function arrayBatches(subject: Subject, cases: Cases): ArrayBatch[] {
  const total = cases.inputs.length;
  const lengths = [...SHORT_LENGTHS, ...(subject.lengths ?? []), total + MIXED_LENGTH];
  return lengths.map((count, trial) => {
    const seed = trial % 4 === 0 ? 0 : randomWords(trial, 0, 1)[0]!;
    // The second start makes the index carry into its high word in mid-array.
    const starts = [0, 2 ** 32 - 1 - Math.floor(count / 3), 2 ** 52 + 2 ** 31 + trial];
    const startIndex = starts[count > MIXED_LENGTH ? 1 : trial % 3]!;
    const picks = pickCases(total, count > total ? total : 0, count);
    const randoms = subject.randomBits ? randomWords(seed, startIndex, count) : new Uint32Array(0);
    return { ...gather(subject, cases, picks, randoms), seed, startIndex };
  });
}

function pickCases(total: number, ordered: number, count: number): Uint32Array {
  const picks = randomWords(count, 0, count);
  for (let index = 0; index < count; index++) {
    picks[index] = (index < ordered ? index : picks[index]!) % total;
  }
  return picks;
}

function gather(subject: Subject, cases: Cases, picks: Uint32Array, randoms: Uint32Array): Batch {
  const inputs = new BigUint64Array(picks.length);
  const results = new BigUint64Array(picks.length);
  const { stochastic } = cases;
  const span = 2 ** (subject.randomBits ?? 0);
  for (let index = 0; index < picks.length; index++) {
    const pick = picks[index]!;
    const goesUp = stochastic && randoms[index]! % span >= Number(stochastic.thresholds[pick]);
    inputs[index] = cases.inputs[pick]!;
    results[index] = (goesUp ? stochastic.raised : cases.results)[pick]!;
  }
  return { inputs, randoms, results };
}
