/** One lane of a SIMD kernel as a subject, with what each instruction needs of its operands. */
import { WORD_BITS } from "../ir/node.ts";
import { vectorsOf, type Vector } from "../ir/simd/vector.ts";
import { ones } from "../model/format.ts";
import { addFloats, isFiniteF32 } from "./floats.ts";
import { Unmodelled, type Condition, type Run, type Subject } from "./subject.ts";
import { int, type Bool, type Int } from "./terms.ts";

export interface Lane {
  /** The words of a code, lowest first, then `random` if there is a random word. */
  readonly inputs: readonly Vector[];
  /** The words of the result, lowest first. */
  readonly results: readonly Vector[];
}

const BYTE_BITS = 8;
const F32_INFINITY = 0x7f800000;
const HALF_BITS = 16;
const TABLE_INDEX_BITS = 4;

const mask = (isSet: Bool): Int => isSet.select(-1, 0);

function lookUp(table: readonly number[], index: Int, bits = TABLE_INDEX_BITS): Int {
  if (bits === 0) return int(table[0]!);
  const half = (start: number): Int => lookUp(table.slice(start), index, bits - 1);
  return index.bit(bits - 1).select(half(2 ** (bits - 1)), half(0));
}

function inHalves(a: Int, b: Int, each: (a: Int, b: Int) => Int): Int {
  const high = each(a.shr(HALF_BITS), b.shr(HALF_BITS));
  return high.shl(HALF_BITS).or(each(a.unsigned(HALF_BITS), b.unsigned(HALF_BITS)));
}

/** The lane keeps the low bits of this. */
function meaningOf(vector: Vector, args: readonly Int[]): Int | undefined {
  const [a, b, c] = args as [Int, Int, Int];
  const { bits } = vector;
  const mixesLanes = vector.pairBits || (vector.table && vector.op !== "lookup");
  if (mixesLanes) return undefined;
  const signed = (value: Int): Int => value.signed(vector.args[0]!.bits);
  switch (vector.op) {
    case "constant":
      return int(vector.value!);
    case "add":
      return a.plus(b);
    case "sub":
      return a.minus(b);
    case "mul":
      return a.times(b);
    case "and":
    case "or":
    case "xor":
    case "min":
    case "max":
      return a[vector.op](b);
    case "andNot":
      return a.and(b.xor(-1));
    case "shl":
    case "shr":
      return a[vector.op](b.unsigned(Math.log2(bits)));
    case "maxHalves":
      return inHalves(a, b, (x, y) => x.max(y));
    case "reduceHalves":
      return inHalves(a, b, (x, y) => x.max(y).minus(y));
    case "minSigned":
      return signed(a).min(signed(b));
    case "maxSigned":
      return signed(a).max(signed(b));
    case "equal":
      return mask(a.equals(b));
    case "greaterSigned":
      return mask(signed(a).exceeds(signed(b)));
    case "unordered":
      return mask(a.unsigned(bits - 1).exceeds(F32_INFINITY));
    case "select":
      return a.bit(bits - 1).select(b, c);
    case "fadd":
      return addFloats(a, b);
    case "narrow":
    case "lowHalf":
    case "widen":
      return a;
    case "highHalf":
      return a.shr(bits);
    case "narrowSigned":
      return signed(a)
        .max(-ones(bits - 1) - 1n)
        .min(ones(bits - 1));
    case "widenSigned":
      return signed(a);
    case "join":
      return b.shl(bits / 2).or(a);
    case "lookup":
      return a.isUnder(vector.table!.length).select(lookUp(vector.table!, a), 0);
    default:
      return undefined;
  }
}

/** Where these fail, the instruction sets would differ from each other or from the meaning above. */
function requirementOf(vector: Vector, args: readonly Int[]): [Bool, () => string] | undefined {
  const [a, b] = args as [Int, Int];
  const { bits } = vector;
  switch (vector.op) {
    case "shl":
    case "shr":
      return [b.isUnder(bits), () => `shifts by ${b.value}`];
    case "select":
    case "widenSigned": {
      const isMask = a.equals(0).or(a.equals(ones(vector.args[0]!.bits)));
      return [isMask, () => `takes ${a.value} for a mask`];
    }
    case "fadd":
      return [isFiniteF32(a).and(isFiniteF32(b)), () => "adds an infinity or a NaN"];
    case "narrow":
      return [a.atMost(ones(bits)), () => `narrows ${a.value} to ${bits} bits`];
    case "lookup":
      return [a.atMost(vector.value!), () => `looks up ${a.value}, above ${vector.value}`];
    default:
      return undefined;
  }
}

/** A vector's values in the lane under proof, and in the one that shares 16 bits with it. */
type Pair = readonly [own: Int, neighbour: Int];

function isByteShift({ op, bits }: Vector): boolean {
  return bits === BYTE_BITS && (op === "shl" || op === "shr");
}

function shiftBytes(op: "shl" | "shr", [own, neighbour]: Pair, count: Int, isLow: Bool): Pair {
  const [low, high] = [isLow.select(own, neighbour), isLow.select(neighbour, own)];
  const joined = high.shl(BYTE_BITS).or(low);
  const shifted = joined[op](count.unsigned(Math.log2(BYTE_BITS)));
  const above = shifted.shr(BYTE_BITS);
  return [isLow.select(shifted, above), isLow.select(above, shifted)];
}

function pairOf(vector: Vector, args: readonly Pair[], isLow: Bool): Pair {
  const [own, neighbour] = [0, 1].map((lane) =>
    meaningOf(
      vector,
      args.map((arg) => arg[lane]!),
    ),
  );
  if (!own || !neighbour) {
    const what = vector.op === "input" ? `input "${vector.name}"` : `operation "${vector.op}"`;
    throw new Unmodelled(`the prover does not know the ${what}`);
  }
  if (!isByteShift(vector)) return [own, neighbour];
  return shiftBytes(vector.op as "shl" | "shr", args[0]!, args[1]![0], isLow);
}

/**
 * Where bytes shift, a neighbour matters and may have any input. Above the lane's own random word,
 * `random` then has a bit for which of the two lies lower, and the neighbour's random word and code.
 */
export function laneSubject({ inputs, results }: Lane, codeBits: number): Subject {
  const vectors = vectorsOf(results);
  const codes = inputs.slice(0, Math.ceil(codeBits / WORD_BITS));
  const randomInput = inputs.find(({ name }) => name === "random");
  const neighbourBits = vectors.some(isByteShift) ? 1 + WORD_BITS + codeBits : 0;

  const run = (code: Int, random: Int): Run => {
    const [isLow, otherRandom] = [random.bit(WORD_BITS), random.shr(WORD_BITS + 1)];
    const otherCode = otherRandom.shr(WORD_BITS);
    const values = new Map<Vector, Pair>(
      codes.map((input, at) => [input, [code.shr(at * WORD_BITS), otherCode.shr(at * WORD_BITS)]]),
    );
    if (randomInput) values.set(randomInput, [random, otherRandom]);

    const conditions = vectors.flatMap((vector): Condition[] => {
      const args = vector.args.map((arg) => values.get(arg)!);
      const [own, neighbour] = values.get(vector) ?? pairOf(vector, args, isLow);
      values.set(vector, [own.unsigned(vector.bits), neighbour.unsigned(vector.bits)]);
      const [holds, fault] =
        requirementOf(
          vector,
          args.map(([value]) => value),
        ) ?? [];
      const name = vector.name ?? `an unnamed ${vector.op}`;
      return holds ? [{ holds, fault: () => `${name} ${fault!()}` }] : [];
    });
    const words = results.map((vector) => values.get(vector)![0]);
    return { result: words.reduceRight((high, low) => high.shl(WORD_BITS).or(low)), conditions };
  };

  return {
    code: { bits: codeBits, signed: false },
    random: { bits: WORD_BITS + neighbourBits, signed: false },
    run,
    replay(code, random) {
      const { result, conditions } = run(int(code), int(random));
      return conditions.every(({ holds }) => holds.value) ? result.value : undefined;
    },
  };
}
