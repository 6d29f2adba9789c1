/**
 * A SIMD instruction set as a table of spellings. Its width and abilities are in SIMD_UNITS, and
 * the loops that use it are those of schedule/simd/.
 */
import type { LaneBits, SimdUnit, Vector, VectorOperation } from "../ir/simd/vector.ts";

/** Shuffles, narrowing and widening stay within parts of a register that are this long. */
export const PART_BYTES = 16;

/** A variable that points at bytes, and a distance from there. */
export interface Address {
  readonly pointer: string;
  readonly offset: number;
}

/** What a spelling can ask for, besides its operands. */
export interface Registers {
  /** The set's own number for a rounding that its float state must give. Zero is to nearest. */
  roundingMode: number;
  /** Takes the lanes of a part, or of a whole register. */
  constant(name: string, bits: LaneBits, lanes: readonly number[]): string;
  splat(bits: LaneBits, value: number): string;
  /** Gives a value a variable, so that it can be used twice. */
  keep(name: string, value: string): string;
}

/** One register of an operation's result. */
export interface Operands extends Omit<Vector, "pairBits"> {
  readonly index: number;
  readonly pairBits: LaneBits;
  readonly registers: Registers;
  /** The register of an operand that has the same elements, or for a widening includes them. */
  arg(at: number): string;
  /** The two registers that a narrowing joins. */
  pair(): [string, string];
}

export type Spelling = (operands: Operands) => string;

export interface InstructionSet {
  readonly unit: SimdUnit;
  readonly operations: Partial<Record<VectorOperation, Spelling>>;
  /** Those whose results depend on a float state that the caller may have changed. */
  readonly needsDefaultFloats: readonly VectorOperation[];
  /** How many values a block kernel takes through its stages at a time. */
  readonly batch: { readonly quantize: number; readonly dequantize: number };

  variable(name: string): string;
  define(name: string, value: string): string;
  constant(bits: LaneBits, lanes: readonly number[]): string;
  splat(bits: LaneBits, value: number, registers: Registers): string;
  /** A scalar variable's word, or the word at an address, in every lane. */
  broadcast(from: string | Address): string;

  /** Each part takes `bytes` bytes at its own address. No other byte is touched. */
  load(parts: readonly Address[], bytes: number): string;
  store(parts: readonly Address[], bytes: number, value: string, registers: Registers): string[];
  /** A statement that brings a line into the cache. The address may lie beyond its array. */
  prefetch?(address: Address): string;

  /** Gives each word the one whose number differs from its own in the bit `distance`. */
  exchange(distance: number, words: string): string;
  /** The even (0) or odd (1) words of two registers. `dealt` puts such words in order. */
  deal(parity: number, first: string, second: string): string;
  dealt(words: string): string;
  /** Two registers in which the words of `low` and `high` alternate. */
  interleave(low: string, high: string): [string, string];
  /**
   * From memory's order of elements to that of lanes which were narrowed from, or will be widened
   * to, `orderedBits`; or back. Absent where the orders are the same.
   */
  reorder?(bits: LaneBits, orderedBits: LaneBits, toMemory: boolean, value: string): string;
}

/** Whether the parts' bytes follow each other. */
export function isOneRun(parts: readonly Address[], bytes: number): boolean {
  return parts.every(
    ({ pointer, offset }, at) =>
      pointer === parts[0]!.pointer && offset === parts[0]!.offset + at * bytes,
  );
}
