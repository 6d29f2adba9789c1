/** What is tested of a number type, and what each backend offers for that. */
import type { Named, Session, Side } from "../suite.ts";

export interface Operation {
  /** The end of its function's name: `add`, `is_nan`, `from_f32`, `as_i64`. */
  readonly name: string;
  /** A pair of operands has the first in its low word. */
  readonly inputs: BigUint64Array;
  /** The third operands, if it takes any. */
  readonly addends?: BigUint64Array | undefined;
  readonly results: BigUint64Array;
}

export interface NumberType extends Named {
  readonly side: Side;
  /** By operation, the functions that are not called `<type>_<operation>`. */
  readonly renamed?: Readonly<Record<string, string>> | undefined;
}

export interface TypeSubject extends NumberType {
  /** The names of its operations. */
  readonly has: readonly string[];
  readonly operations: () => readonly Operation[];
}

/** Codes for elements of distinct indices, so that the order of the writes does not matter. */
export interface Writes {
  readonly indices: readonly number[];
  readonly codes: readonly number[];
}

/** One way to reach the elements of an array, which is as many as fit in its bytes. */
export interface Access {
  readonly title: string;
  read?(type: NumberType, bytes: Uint8Array): Promise<Uint32Array>;
  /** Gives a changed copy. */
  write(type: NumberType, bytes: Uint8Array, writes: Writes): Promise<Uint8Array>;
}

export interface TypeSession extends Session<TypeSubject> {
  has(operation: string): boolean;
  /** The results of each operation on its inputs, as pairs of words. */
  apply(type: TypeSubject, calls: readonly Call[]): Promise<Uint32Array[]>;
  readonly accesses: readonly Access[];
  /** Checks what only this backend has. */
  checkMore?(type: TypeSubject): void;
}

export interface Call {
  readonly name: string;
  /** Pairs of words. */
  readonly inputs: Uint32Array;
  /** A word for each pair, which only an operation of three operands reads. */
  readonly addends: Uint32Array;
}

const BINARY = /^(copy_sign|equal|less|less_equal|greater|greater_equal|min|max|add|sub|mul|div)$/;

export function operandCount(operation: string): number {
  if (operation === "fma") return 3;
  return BINARY.test(operation) ? 2 : 1;
}

/** In snake_case. */
export function functionName({ name, renamed }: NumberType, operation: string): string {
  return renamed?.[operation] ?? `${name}_${operation}${isConverter(operation) ? "_bits" : ""}`;
}

export function isConverter(operation: string): boolean {
  return /^(from|as)_/.test(operation);
}

export function elementCount({ side }: NumberType, bytes: Uint8Array): number {
  return Math.floor((8 * bytes.length) / side.stride);
}

/** Each index followed by its code. */
export function interleaved({ indices, codes }: Writes): Uint32Array {
  return Uint32Array.from(indices.flatMap((index, at) => [index, codes[at]!]));
}

/** `interleaved` for reading each element. */
export function everyIndex(type: NumberType, bytes: Uint8Array): Uint32Array {
  return new Uint32Array(2 * elementCount(type, bytes)).map((_, at) => at >> 1);
}

export function wordsOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint32Array {
  return new Uint32Array(buffer, byteOffset, byteLength / 4);
}
