/**
 * The lane layer: operations that every instruction set does in about one instruction. A
 * vector holds one value of every element of a group, in lanes of 8, 16 or 32 bits. A mask is a
 * vector whose lanes are all ones or all zeros.
 */

export type LaneBits = 8 | 16 | 32;

export type VectorOperation =
  | "add"
  | "sub"
  | "mul"
  | "and"
  | "or"
  | "xor"
  /** The bits of the first operand that the second lacks. */
  | "andNot"
  /** Lanes of 8 bits shift in pairs, so bits may cross between neighbours. */
  | "shl"
  | "shr"
  | "min"
  | "max"
  | "minSigned"
  | "maxSigned"
  | "equal"
  | "greaterSigned"
  /** Takes a mask first. */
  | "select"
  | "fadd"
  | "fmul"
  | "fdiv"
  | "itof"
  /** To lanes of half the width, which must hold the value. */
  | "narrow"
  /** To lanes of half the width, saturating. */
  | "narrowSigned"
  | "widen"
  /** For masks alone. */
  | "widenSigned"
  /** Makes lanes of twice the width from their low and their high halves. */
  | "join"
  /** An entry of `table`, or zero for an index above 15. */
  | "lookup"
  /** Within every 16 bytes, those that `table` names, or zero for an entry above 15. */
  | "shuffle"
  /** Only some sets have these. `value` numbers the rounding: to nearest, down, up, toward zero. */
  | "toHalf"
  | "fromHalf"
  /** NEON's alone: one half of each lane. */
  | "lowHalf"
  | "highHalf"
  /** x86's alone, on each half of a word: the larger, and the difference or else zero. */
  | "maxHalves"
  | "reduceHalves"
  /** x86's alone: a mask of the words that are NaN as f32. */
  | "unordered";

export interface Vector {
  readonly op: VectorOperation | "input" | "constant";
  readonly bits: LaneBits;
  /** Where the operation takes its lanes in pairs, the width of a pair. */
  readonly pairBits?: 16;
  readonly args: readonly Vector[];
  /** A constant's value in every lane, or the largest index that a lookup can meet. */
  readonly value?: number;
  /** Whether a constant reads best in hexadecimal. */
  readonly isCode?: boolean;
  /** The entries of a lookup or a shuffle, or a constant's lanes where they differ. */
  readonly table?: readonly number[];
  name?: string | undefined;
}

/**
 * What the lane layer must know of each instruction set. machines/ has their spellings. `turn` is
 * how many values should share a loop's own instructions. A decoder whose records are one turn long
 * takes `records` of them at a time, which SSE needs to make up for its copies.
 */
export const SIMD_UNITS = {
  wasm: { registerBytes: 16, turn: 16, records: 1, shiftsEachLane: false },
  sse: { registerBytes: 16, turn: 32, records: 4, shiftsEachLane: false },
  avx2: { registerBytes: 32, turn: 32, records: 1, shiftsEachLane: true },
  neon: { registerBytes: 16, turn: 32, records: 1, shiftsEachLane: true },
} as const;

export type SimdUnit = keyof typeof SIMD_UNITS;

export function laneBitsFor(largest: number): LaneBits {
  return largest <= 0xff ? 8 : largest <= 0xffff ? 16 : 32;
}

export function topBit(bits: LaneBits): number {
  return 2 ** (bits - 1);
}

export function inputVector(bits: LaneBits, name?: string): Vector {
  return { op: "input", bits, args: [], name };
}

export function constant(bits: LaneBits, value: number, isCode = true): Vector {
  return { op: "constant", bits, args: [], value, isCode };
}

/** An operation within lanes of one width. A number stands for that constant. */
export function make(op: VectorOperation, ...given: readonly (Vector | number)[]): Vector {
  const { bits } = given.find((arg) => typeof arg !== "number")!;
  const args = given.map((arg) => (typeof arg === "number" ? constant(bits, arg) : arg));
  return { op, bits, args };
}

export function isMask({ op, args }: Vector): boolean {
  if (op === "equal" || op === "greaterSigned" || op === "unordered") return true;
  return ["and", "or", "andNot", "narrowSigned", "widenSigned"].includes(op) && args.every(isMask);
}

/** A vector keeps its first name, and a constant has none. */
export function named(name: string | undefined, vector: Vector): Vector {
  if (vector.args.length > 0) vector.name ??= name;
  return vector;
}

export function shift(op: "shl" | "shr", vector: Vector, count: number): Vector {
  return count === 0 ? vector : make(op, vector, constant(vector.bits, count, false));
}

export function join(low: Vector, high: Vector): Vector {
  const bits = (low.bits * 2) as LaneBits;
  if (low.op === "constant" && high.op === "constant") {
    return constant(bits, low.value! + high.value! * 2 ** low.bits);
  }
  const isZeroAbove = high.op === "constant" && high.value === 0;
  return isZeroAbove ? resize(low, bits) : { op: "join", bits, args: [low, high] };
}

const resized = new WeakMap<Vector, Map<VectorOperation, Vector>>();

/** Masks are resized as signed. */
export function resize(vector: Vector, bits: LaneBits, isSigned = false): Vector {
  if (vector.bits === bits) return vector;
  if (vector.op === "constant" && !isSigned) return constant(bits, vector.value!, vector.isCode);
  const narrows = bits < vector.bits;
  const op = `${narrows ? "narrow" : "widen"}${isSigned ? "Signed" : ""}` as const;
  if (narrows && vector.op === (isSigned ? "widenSigned" : "widen")) {
    return resize(vector.args[0]!, bits, isSigned);
  }
  const known = resized.get(vector) ?? new Map<VectorOperation, Vector>();
  const step = (narrows ? vector.bits / 2 : vector.bits * 2) as LaneBits;
  if (!known.has(op)) known.set(op, { op, bits: step, args: [vector] });
  resized.set(vector, known);
  return resize(known.get(op)!, bits, isSigned);
}

/** x86 needs three instructions for a general choice, and fewer where one side is a constant. */
export function select(mask: Vector, ifSet: Vector, ifClear: Vector): Vector {
  const { bits } = mask;
  const is = (vector: Vector, value: number): boolean =>
    vector.op === "constant" && vector.value === value;
  const allOnes = 2 ** bits - 1;
  if (is(ifClear, 0)) {
    if (is(ifSet, 0)) return ifSet;
    return is(ifSet, allOnes) ? mask : make("and", mask, ifSet);
  }
  if (is(ifSet, 0)) return make("andNot", ifClear, mask);
  if (is(ifSet, allOnes)) return make("or", ifClear, mask);
  // Flipping a mask's top bit gives the highest signed number where it is set, else the lowest.
  if (is(ifSet, topBit(bits) - 1)) {
    return make("maxSigned", ifClear, make("xor", mask, topBit(bits)));
  }
  return make("select", mask, ifSet, ifClear);
}

/** A table's entry, in the narrowest lanes that hold any. Each byte of it takes a lookup for every 16 entries. */
export function entryOf(entries: readonly number[], index: Vector, largestIndex: number): Vector {
  const rows = Array.from({ length: Math.ceil((largestIndex + 1) / 16) }, (_, row) => ({
    at: row === 0 ? index : make("xor", index, 16 * row),
    words: Array.from({ length: 16 }, (_, column) => entries[16 * row + column] ?? 0),
  }));
  const bytesFrom = (first: number, count: number): Vector => {
    const half = count / 2;
    if (count > 1) return join(bytesFrom(first, half), bytesFrom(first + half, half));
    const lookups = rows.flatMap(({ at, words }): Vector[] => {
      const table = words.map((word) => (word >>> (8 * first)) & 0xff);
      const value = rows.length > 1 ? 0xff : 15;
      return table.some(Boolean) ? [{ op: "lookup", bits: 8, args: [at], table, value }] : [];
    });
    return lookups.length > 0 ? lookups.reduce((a, b) => make("or", a, b)) : constant(8, 0);
  };
  return bytesFrom(0, laneBitsFor(Math.max(...entries)) / 8);
}

/** Every vector that the results need, each after its operands. */
export function vectorsOf(results: readonly Vector[]): Vector[] {
  const seen = new Set<Vector>();
  const visit = (vector: Vector): void => {
    if (seen.has(vector)) return;
    vector.args.forEach(visit);
    seen.add(vector);
  };
  results.forEach(visit);
  return [...seen];
}

/** What a shift by each lane's own count takes in a unit that lacks it. */
const SHIFT_COSTS = { shl: 5, shr: 11 };

/** The instructions that sixteen elements take, in vectors of 128 bits. */
export function costOf(results: readonly Vector[], unit?: SimdUnit): number {
  const weight = ({ op, args }: Vector): number => {
    const isLaneShift = (op === "shl" || op === "shr") && args[1]!.op !== "constant";
    if (isLaneShift && unit && !SIMD_UNITS[unit].shiftsEachLane) return SHIFT_COSTS[op];
    return op === "select" ? 3 : op === "lookup" || op === "shuffle" ? 2 : Math.min(args.length, 1);
  };
  return vectorsOf(results).reduce((sum, vector) => sum + (weight(vector) * vector.bits) / 8, 0);
}
