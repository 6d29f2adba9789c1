/** One run of one form: the bytes that go in, and the verdict on those that come out. */
import { readCode, writeCodes, type Layout } from "../layout.ts";
import { noise } from "../random.ts";
import type { Batch } from "./batches.ts";
import type { Subject } from "./subject.ts";

export interface Trial {
  readonly subject: Subject;
  /** The function under test, for messages. */
  readonly label: string;
  readonly batch: Batch;
  readonly from: Layout;
  readonly to: Layout;
  /** What the destination held before, where bits outside the results must survive. */
  readonly background?: Uint8Array;
  /** For forms on the language's own floats, whose bits it does not always promise to keep. */
  readonly excuses?: (input: bigint, expected: bigint, actual: bigint) => boolean;
}

/** Every bit that a conversion must ignore is noise: spare bits, padding and those above a code. */
export function inputBytes({ batch, from }: Trial): Uint8Array<ArrayBuffer> {
  const bytes = noise(from.byteLength(batch.inputs.length));
  writeCodes(bytes, from, batch.inputs, from.side.padding ?? 0, from.side.bits);
  return bytes;
}

export function outputLength({ batch, to }: Trial): number {
  return to.byteLength(batch.inputs.length);
}

/** Throws, naming the first input with a wrong result, unless every bit is as it must be. */
export function verify(trial: Trial, actual: Uint8Array): void {
  const { batch, to, label } = trial;
  const expected = trial.background?.slice() ?? new Uint8Array(outputLength(trial));
  if (actual.length !== expected.length) {
    throw new Error(`${label} gave ${actual.length} bytes, expected ${expected.length}`);
  }
  writeCodes(expected, to, batch.results, 0, to.slotBits);
  if (Buffer.compare(actual, expected) === 0) return;

  const codes = batch.results.map((result, index) => {
    const code = readCode(actual, to, index);
    if (code === result || trial.excuses?.(batch.inputs[index]!, result, code)) return code;
    throw new Error(describeMismatch(trial, index, code));
  });
  writeCodes(expected, to, codes, 0, to.slotBits);
  const stray = actual.findIndex((byte, index) => byte !== expected[index]);
  if (stray >= 0) {
    throw new Error(
      `${label} left wrong bits beside its ${codes.length} results: ` +
        `byte ${stray} is ${hex(actual[stray]!)}, expected ${hex(expected[stray]!)}`,
    );
  }
}

function describeMismatch({ subject, label, batch }: Trial, index: number, actual: bigint): string {
  const random = subject.randomBits ? ` with random ${hex(batch.randoms[index]!)}` : "";
  return (
    `${label}: input ${hex(batch.inputs[index]!)}${random} gave ${hex(actual)}, ` +
    `expected ${hex(batch.results[index]!)} (element ${index} of ${batch.inputs.length})`
  );
}

function hex(value: number | bigint): string {
  return `0x${value.toString(16)}`;
}
