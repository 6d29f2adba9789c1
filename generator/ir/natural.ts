/**
 * What algorithms compute with: exact natural numbers, and flags. A number takes as many words as
 * its range needs, so one statement of an algorithm serves 4-bit and 64-bit formats alike.
 */
import { joinName, type Graph } from "./graph.ts";
import * as limbwise from "./limbs.ts";
import {
  isConstant,
  WORD_BITS,
  WORD_MAX,
  type Comparison,
  type Node,
  type Operation,
} from "./node.ts";

/** A bigint is a mask or a code, and prints in hexadecimal; a number is a count. */
export type Operand = Natural | bigint | number;

const LIMB_NAMES = [[""], ["low", "high"], ["low", "middle", "high"]];

function join(words: readonly number[]): bigint {
  return words.reduceRight((total, word) => (total << BigInt(WORD_BITS)) | BigInt(word), 0n);
}

export function natural(graph: Graph, value: Operand): Natural {
  if (value instanceof Natural) return value;
  if (value < 0) throw new RangeError(`${value} is not a natural number`);
  const limbs: Node[] = [];
  for (let rest = BigInt(value); rest > 0n; rest >>= BigInt(WORD_BITS)) {
    limbs.push(graph.constant(Number(rest & BigInt(WORD_MAX)), typeof value === "bigint"));
  }
  return new Natural(graph, limbs);
}

/** An input of up to 32 bits is one word called `name`; a wider one is `low` and `high`. */
export function input(graph: Graph, name: string, bits = WORD_BITS): Natural {
  const words =
    bits > WORD_BITS
      ? [graph.input("low"), graph.input("high")]
      : [graph.input(name, 2 ** bits - 1)];
  return new Natural(graph, words);
}

export class Natural {
  readonly graph: Graph;
  readonly limbs: readonly Node[];

  constructor(graph: Graph, limbs: readonly Node[]) {
    const count = limbs.findLastIndex((limb) => !isConstant(limb, 0)) + 1;
    this.graph = graph;
    this.limbs = count > 0 ? limbs.slice(0, count) : [graph.constant(0)];
  }

  get lo(): bigint {
    return join(this.limbs.map((limb) => limb.lo));
  }

  get hi(): bigint {
    return join(this.limbs.map((limb) => limb.hi));
  }

  get isConstant(): boolean {
    return this.lo === this.hi;
  }

  get fitsWord(): boolean {
    return this.limbs.length === 1;
  }

  words(count: number): Node[] {
    if (count < this.limbs.length) throw new RangeError(`${this.hi} exceeds ${count} words`);
    return Array.from({ length: count }, (_, at) => limbwise.limbAt(this.graph, this.limbs, at));
  }

  named(name: string): Natural {
    const suffixes = LIMB_NAMES[this.limbs.length - 1];
    this.limbs.forEach((limb, at) =>
      this.graph.name(limb, joinName(name, suffixes?.[at] ?? `word${at}`)),
    );
    return this;
  }

  /** Says of a minimum of small numbers that a branch on it would often be mispredicted. */
  erratic(): Natural {
    if (this.word.op === "min") this.word.isErratic = true;
    return this;
  }

  /** States a bound that holds on every input, those whose result is discarded included. */
  atMost(bound: bigint): Natural {
    const limit = natural(this.graph, bound).limbs;
    const top = limit.length - 1;
    const kept = this.limbs.slice(0, limit.length);
    return this.from(
      kept.map((limb, at) => (at === top ? this.graph.assume(limb, 0, limit[top]!.hi) : limb)),
    );
  }

  /** A negative constant subtracts. */
  plus(other: Operand): Natural {
    if (!(other instanceof Natural) && other < 0) return this.minus(-other);
    return this.from(limbwise.add(this.graph, this.limbs, this.limbsOf(other)));
  }

  /** The difference must not be negative on any input. */
  minus(other: Operand): Natural {
    return this.from(limbwise.subtract(this.graph, this.limbs, this.limbsOf(other)));
  }

  /** `other - this`, which must not be negative on any input. */
  below(other: Operand): Natural {
    return natural(this.graph, other).minus(this);
  }

  /** The two's complement in `bits` bits. */
  negated(bits: number): Natural {
    const width = Math.max(Math.ceil(bits / WORD_BITS), this.limbs.length) * WORD_BITS;
    return this.below(1n << BigInt(width)).low(bits);
  }

  /** The product's low word. */
  times(other: Operand): Natural {
    return this.onWords("mul", other);
  }

  /** The whole part of a quotient of words. The divisor's range must not include zero. */
  over(divisor: Natural): Natural {
    if (divisor.lo === 0n) throw new RangeError("a divisor may be zero");
    return this.onWords("div", divisor);
  }

  /** This and the next two read their operands as f32 bit patterns. */
  floatPlus(other: Operand): Natural {
    return this.onWords("fadd", other);
  }

  floatTimes(other: Operand): Natural {
    return this.onWords("fmul", other);
  }

  floatOver(other: Operand): Natural {
    return this.onWords("fdiv", other);
  }

  floatTimesExactly(other: Operand): Natural {
    return this.onWords("fmulExact", other);
  }

  /** Reads the word as two's complement. f32 must hold its value exactly. */
  toFloat(): Natural {
    return this.from([this.graph.make("itof", this.word)]);
  }

  and(other: Operand): Natural {
    return this.bitwise("and", other);
  }

  or(other: Operand): Natural {
    return this.bitwise("or", other);
  }

  xor(other: Operand): Natural {
    return this.bitwise("xor", other);
  }

  low(bits: number): Natural {
    return this.and((1n << BigInt(bits)) - 1n);
  }

  /** A negative constant shifts right. */
  shl(count: Natural | number): Natural {
    if (typeof count === "number" && count < 0) return this.shr(-count);
    return this.from(
      limbwise.shift(this.graph, "shl", this.limbs, natural(this.graph, count).word),
    );
  }

  shr(count: Natural | number): Natural {
    return this.from(
      limbwise.shift(this.graph, "shr", this.limbs, natural(this.graph, count).word),
    );
  }

  /** The zeros above the top set bit within the low `width` bits; none if a higher bit is set. */
  leadingZeros(width: number): Natural {
    const zeros = this.from([limbwise.leadingZeros(this.graph, this.limbs)]);
    const spare = this.limbs.length * WORD_BITS - width;
    return zeros.max(Math.max(spare, 0)).plus(-spare);
  }

  min(operand: Operand): Natural {
    const other = natural(this.graph, operand);
    if (this.fitsWord && other.fitsWord) return this.bitwise("min", other);
    const bound = this.hi < other.hi ? this.hi : other.hi;
    return this.compare("gt", other).select(other, this).atMost(bound);
  }

  max(operand: Operand): Natural {
    const other = natural(this.graph, operand);
    if (this.fitsWord && other.fitsWord) return this.bitwise("max", other);
    return this.compare("lt", other).select(other, this);
  }

  equals(other: Operand): Flag {
    return this.compare("eq", other);
  }

  differs(other: Operand): Flag {
    return this.compare("ne", other);
  }

  exceeds(other: Operand): Flag {
    return this.compare("gt", other);
  }

  reaches(other: Operand): Flag {
    return this.compare("ge", other);
  }

  isUnder(other: Operand): Flag {
    return this.compare("lt", other);
  }

  get word(): Node {
    return this.words(1)[0]!;
  }

  private from(limbs: readonly Node[]): Natural {
    return new Natural(this.graph, limbs);
  }

  private limbsOf(other: Operand): readonly Node[] {
    return natural(this.graph, other).limbs;
  }

  private onWords(op: Operation, other: Operand): Natural {
    return this.from([this.graph.make(op, this.word, natural(this.graph, other).word)]);
  }

  private bitwise(op: "and" | "or" | "xor" | "min" | "max", other: Operand): Natural {
    const { graph } = this;
    return this.from(
      limbwise.zip(graph, this.limbs, this.limbsOf(other), (a, b) => graph.make(op, a, b)),
    );
  }

  private compare(op: Comparison, other: Operand): Flag {
    return new Flag(this.graph, limbwise.compare(this.graph, op, this.limbs, this.limbsOf(other)));
  }
}

export function flag(graph: Graph, value: boolean): Flag {
  return new Flag(graph, graph.flag(value));
}

export class Flag {
  readonly graph: Graph;
  readonly node: Node;

  constructor(graph: Graph, node: Node) {
    this.graph = graph;
    this.node = node;
  }

  named(name: string): Flag {
    this.graph.name(this.node, name);
    return this;
  }

  not(): Flag {
    return new Flag(this.graph, this.graph.make("not", this.node));
  }

  and(other: Flag): Flag {
    return new Flag(this.graph, this.graph.make("both", this.node, other.node));
  }

  or(other: Flag): Flag {
    return new Flag(this.graph, this.graph.make("either", this.node, other.node));
  }

  select(ifSet: Operand, ifClear: Operand): Natural {
    const { graph } = this;
    const [a, b] = [natural(graph, ifSet), natural(graph, ifClear)];
    return new Natural(graph, limbwise.select(graph, this.node, a.limbs, b.limbs));
  }

  asBit(): Natural {
    return this.select(1, 0);
  }
}
