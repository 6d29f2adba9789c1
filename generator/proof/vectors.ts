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
const TABLE_INDEX_BITS = 4;

const mask = (isSet: Bool): Int => isSet.select(-1, 0);

function lookUp(table: readonly number[], index: Int, bits = TABLE_INDEX_BITS): Int {
  if (bits === 0) return int(table[0]!);
  const half = (start: number): Int => lookUp(table.slice(start), index, bits - 1);
  return index.bit(bits - 1).select(half(2 ** (bits - 1)), half(0));
}

/** The lane keeps the low bits of this. A byte shifts with `neighbour` beside it. */
function meaningOf(vector: Vector, args: readonly Int[], neighbour: Int): Int | undefined {
  const [a, b, c] = args as [Int, Int, Int];
  const { bits } = vector;
  const mixesLanes = vector.pairBits || (vector.table && vector.op !== "lookup");
  if (mixesLanes) return undefined;
  const signed = (value: Int): Int => value.signed(vector.args[0]!.bits);
  const count = (): Int => b.unsigned(Math.log2(bits));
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
      return a.shl(BYTE_BITS).or(neighbour).shl(count()).shr(BYTE_BITS);
    case "shr":
      return neighbour.shl(bits).or(a).shr(count());
    case "maxSigned":
      return signed(a).max(signed(b));
    case "equal":
      return mask(a.equals(b));
    case "greaterSigned":
      return mask(signed(a).exceeds(signed(b)));
    case "select":
      return a.bit(bits - 1).select(b, c);
    case "fadd":
      return addFloats(a, b);
    case "narrow":
    case "widen":
      return a;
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

/** Where these fail, WebAssembly and x86 would differ from each other or from the meaning above. */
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

function hasNeighbour({ op, bits }: Vector): boolean {
  return bits === BYTE_BITS && (op === "shl" || op === "shr");
}

/** Above its random word, `random` has a byte for each neighbour, which may so be anything. */
export function laneSubject({ inputs, results }: Lane, codeBits: number): Subject {
  const codes = inputs.slice(0, Math.ceil(codeBits / WORD_BITS));
  const randomInput = inputs.find(({ name }) => name === "random");
  const vectors = vectorsOf(results);
  const byteShifts = vectors.filter(hasNeighbour);

  const run = (code: Int, random: Int): Run => {
    const values = new Map(codes.map((input, at) => [input, code.shr(at * WORD_BITS)]));
    if (randomInput) values.set(randomInput, random);
    const conditions: Condition[] = [];
    for (const vector of vectors) {
      const args = vector.args.map((arg) => values.get(arg)!);
      const at = byteShifts.indexOf(vector);
      const neighbour = at < 0 ? int(0) : random.shr(WORD_BITS + at * BYTE_BITS);
      const value = values.get(vector) ?? meaningOf(vector, args, neighbour.unsigned(BYTE_BITS));
      if (!value) {
        const what = vector.op === "input" ? `input "${vector.name}"` : `operation "${vector.op}"`;
        throw new Unmodelled(`the prover does not know the ${what}`);
      }
      values.set(vector, value.unsigned(vector.bits));
      const [holds, fault] = requirementOf(vector, args) ?? [];
      const name = vector.name ?? `an unnamed ${vector.op}`;
      if (holds) conditions.push({ holds, fault: () => `${name} ${fault!()}` });
    }
    const words = results.map((vector) => values.get(vector)!);
    return { result: words.reduceRight((high, low) => high.shl(WORD_BITS).or(low)), conditions };
  };

  return {
    code: { bits: codeBits, signed: false },
    random: { bits: WORD_BITS + byteShifts.length * BYTE_BITS, signed: false },
    run,
    replay(code, random) {
      const { result, conditions } = run(int(code), int(random));
      return conditions.every(({ holds }) => holds.value) ? result.value : undefined;
    },
  };
}
