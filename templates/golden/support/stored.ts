/** What the tests of record and matrix formats share: cases of values and stored bytes, and their verdict. */
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Named } from "./suite.ts";

export const VALUE_BYTES = { f32: 4, f16: 2, bf16: 2 };

export const DIRECTIONS = ["quantize", "dequantize"] as const;

/** One of `values` and `stored` is the input, and the other the right result. */
export interface StoredCase {
  readonly direction: (typeof DIRECTIONS)[number];
  readonly format: keyof typeof VALUE_BYTES;
  readonly values: Uint8Array;
  readonly stored: readonly Uint8Array[];
  readonly tensorScale?: number;
  /** Whether the code must find the tensor scale itself. */
  readonly findsScale?: boolean;
  readonly seed?: number;
  readonly startIndex?: number;
  /** Where a WGSL reader is run on it: how far each of the first values may be off. See readers.ts. */
  readonly leeway?: Uint8Array;
}

export type WithCases<Facts, Case> = Facts & { readonly cases: () => Case[] };

export function withCases<Facts extends Named, Case extends StoredCase>(
  file: URL,
  formats: readonly Facts[],
): WithCases<Facts, Case>[] {
  const bytes = (base64: string): Uint8Array => Uint8Array.from(Buffer.from(base64, "base64"));
  const revive = (key: string, value: never): unknown =>
    key === "values" || key === "leeway"
      ? bytes(value)
      : key === "stored"
        ? (value as string[]).map(bytes)
        : value;
  const casesOf = (name: string): Case[] => {
    const cases: unknown[] | undefined = JSON.parse(readFileSync(file, "utf8"))[name];
    if (cases?.length) return JSON.parse(JSON.stringify(cases), revive as never);
    throw new Error(`${fileURLToPath(file)} has no vectors for ${name}; generate it again`);
  };
  return formats.map((each) => ({ ...each, cases: () => casesOf(each.name) }));
}

/** A copy, as the functions take it. */
export function valueArray(bytes: Uint8Array, format: StoredCase["format"]): ArrayBufferView {
  return new (format === "f32" ? Float32Array : Uint16Array)(bytes.slice().buffer);
}

/** One array of a result, and the pieces of `stride` bytes in which a difference is shown. */
export interface Expected {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly piece: string;
  readonly stride: number;
}

export function verifyTensorScale(label: string, trial: StoredCase, result: unknown): void {
  const { tensorScale } = result as Partial<StoredCase>;
  if (tensorScale !== trial.tensorScale) {
    throw new Error(`${label} gave the tensor scale ${tensorScale}, expected ${trial.tensorScale}`);
  }
}

export function verifyArrays(
  call: string,
  actual: readonly Uint8Array[],
  expected: readonly Expected[],
): void {
  for (const [at, { name, bytes, piece, stride }] of expected.entries()) {
    const given = actual[at]!;
    if (given.length !== bytes.length) {
      throw new Error(`${call} gave ${given.length} bytes of ${name}, expected ${bytes.length}`);
    }
    if (Buffer.compare(given, bytes) === 0) continue;
    const first = Math.floor(given.findIndex((byte, index) => byte !== bytes[index]) / stride);
    const hex = (array: Uint8Array): string =>
      Buffer.from(array.subarray(first * stride, (first + 1) * stride)).toString("hex");
    throw new Error(
      `${call}: ${piece} ${first} has the ${name}\n${hex(given)}, expected\n${hex(bytes)}`,
    );
  }
}
