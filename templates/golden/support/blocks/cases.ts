/** What block formats are tested on, and the verdict on a result. */
import { readFileSync } from "node:fs";
import type { Suite } from "../suite.ts";

export const VALUE_BYTES = { f32: 4, f16: 2, bf16: 2 };

/** More values than two of the chunks in which TypeScript works. */
const LONG_COUNT = 33_000;

export interface BlockFormat {
  readonly name: string;
  readonly size: number;
  readonly elementBits: number;
  readonly scaleBytes: number;
  readonly interleaved?: boolean;
  readonly halves?: boolean;
  readonly stochastic?: boolean;
  readonly hasTensorScale?: boolean;
  /** Whether long TypeScript arrays must go through WebAssembly. */
  readonly wasm?: boolean;
}

/** Values and the blocks that store them. One is the input, and the other the right result. */
export interface BlockCase<Bytes = Uint8Array> {
  readonly direction: "quantize" | "dequantize";
  readonly format: keyof typeof VALUE_BYTES;
  readonly count: number;
  readonly values: Bytes;
  /** The scales and the elements, or one array with both. */
  readonly stored: readonly Bytes[];
  readonly tensorScale?: number;
  /** Whether the code must find the tensor scale itself. */
  readonly findsScale?: boolean;
  readonly seed?: number;
  readonly startIndex?: number;
}

export interface BlockSubject extends BlockFormat {
  readonly cases: () => BlockCase[];
}

export interface BlockSuite extends Omit<Suite, "subjects"> {
  readonly subjects: readonly BlockSubject[];
}

export interface BlockBackend {
  /** How NARROWCAST_SKIP names it. */
  readonly name: string;
  readonly title: string;
  open(suite: BlockSuite): Promise<{
    /** Rejects with the first wrong result. */
    check(format: BlockFormat, trial: BlockCase): Promise<void>;
    close?(): void;
  }>;
}

export function readBlockCases(path: string, name: string): BlockCase[] {
  const cases: BlockCase<string>[] | undefined = JSON.parse(readFileSync(path, "utf8"))[name];
  if (!cases?.length) throw new Error(`${path} has no vectors for ${name}; generate it again`);
  const bytes = (base64: string): Uint8Array => Uint8Array.from(Buffer.from(base64, "base64"));
  return cases.map((each) => ({
    ...each,
    values: bytes(each.values),
    stored: each.stored.map(bytes),
  }));
}

export function elementBytes({ size, elementBits }: BlockFormat): number {
  return (size * elementBits) / 8;
}

/** The distance from one block to the next in each stored array. */
function strides(format: BlockFormat): number[] {
  const parts = [format.scaleBytes, elementBytes(format)];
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

function repeated(format: BlockFormat, trial: BlockCase): BlockCase {
  const blocks = Math.floor(trial.count / format.size);
  const times = Math.ceil(LONG_COUNT / (blocks * format.size));
  const repeat = (bytes: Uint8Array, stride: number): Uint8Array =>
    Uint8Array.from(Buffer.alloc(times * blocks * stride, bytes.subarray(0, blocks * stride)));
  return {
    ...trial,
    count: times * blocks * format.size,
    values: repeat(trial.values, format.size * VALUE_BYTES[trial.format]),
    stored: strides(format).map((stride, at) => repeat(trial.stored[at]!, stride)),
  };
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
      scale: Buffer.from(stored[0]!.subarray(block * distances[0]!).subarray(0, 4)).readUIntLE(
        0,
        format.scaleBytes,
      ),
      elements: stored.at(-1)!.subarray(start, start + elementBytes(format)),
    };
  });
}

/**
 * For each value of `_decode_word` on a block's words in turn, its index in the block, or -1 past
 * the end. Formats whose elements straddle words have no such function.
 */
export function wordOrder(format: BlockFormat): number[] | undefined {
  const perWord = 32 / format.elementBits;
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
  const call = `${label} on ${trial.count} ${trial.format} values`;
  for (const [at, expected] of (isQuantize ? trial.stored : [trial.values]).entries()) {
    const [given, stride] = [actual[at]!, distances[at]!];
    if (given.length !== expected.length) {
      throw new Error(
        `${call} gave ${given.length} bytes of ${names[at]}, expected ${expected.length}`,
      );
    }
    if (Buffer.compare(given, expected) === 0) continue;
    const block = Math.floor(given.findIndex((byte, index) => byte !== expected[index]) / stride);
    const hex = (bytes: Uint8Array): string =>
      Buffer.from(bytes.subarray(block * stride, (block + 1) * stride)).toString("hex");
    throw new Error(
      `${call}: block ${block} has the ${names[at]}\n${hex(given)}, expected\n${hex(expected)}`,
    );
  }
}
