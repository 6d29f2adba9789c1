/**
 * Symbolic integers that never wrap, and truth values. Each integer carries bounds, and is a bit
 * vector just wide enough for them. Constants fold, so a formula on constants is its own value.
 */
import { term, type Term } from "./smt.ts";

export type Operand = Int | bigint | number;

export class Bool {
  readonly term: Term;
  /** Known only for a constant. */
  readonly value: boolean | undefined;

  constructor(source: Term | boolean) {
    this.value = typeof source === "boolean" ? source : undefined;
    this.term = typeof source === "boolean" ? term(0, String(source)) : source;
  }

  not(): Bool {
    return new Bool(this.value === undefined ? term(0, "(not $0)", this.term) : !this.value);
  }

  and(other: Bool): Bool {
    if (this.value === false || other.value === true) return this;
    if (this.value === true || other.value === false) return other;
    return new Bool(term(0, "(and $0 $1)", this.term, other.term));
  }

  or(other: Bool): Bool {
    if (this.value === true || other.value === false) return this;
    if (this.value === false || other.value === true) return other;
    return new Bool(term(0, "(or $0 $1)", this.term, other.term));
  }

  implies(other: Bool): Bool {
    return this.not().or(other);
  }

  choose(ifTrue: Bool, ifFalse: Bool): Bool {
    return this.and(ifTrue).or(this.not().and(ifFalse));
  }

  select(ifTrue: Operand, ifFalse: Operand): Int {
    const [a, b] = [int(ifTrue), int(ifFalse)];
    if (this.value !== undefined) return this.value ? a : b;
    return choice(this, a, b, least(a.lo, b.lo), most(a.hi, b.hi));
  }
}

export const TRUE = new Bool(true);
export const FALSE = new Bool(false);

export function all(conditions: readonly Bool[]): Bool {
  return conditions.reduce((earlier, next) => earlier.and(next), TRUE);
}

export class Int {
  readonly lo: bigint;
  readonly hi: bigint;
  /** In two's complement if `lo` is negative. */
  readonly #term: Term;

  /** `build` gives the value modulo 2^width. */
  constructor(lo: bigint, hi: bigint, build: (width: number) => Term) {
    [this.lo, this.hi] = [lo, hi];
    this.#term = (lo === hi ? (width: number) => literal(lo, width) : build)(widthFor(lo, hi));
  }

  /** Known only for a constant. */
  get value(): bigint | undefined {
    return this.lo === this.hi ? this.lo : undefined;
  }

  get width(): number {
    return this.#term.width;
  }

  /** The value modulo 2^width. */
  bits(width: number): Term {
    if (this.value !== undefined) return literal(this.value, width);
    if (width <= this.width) return truncate(this.#term, width);
    const extend = this.lo < 0n ? "sign_extend" : "zero_extend";
    return term(width, `((_ ${extend} ${width - this.width}) $0)`, this.#term);
  }

  plus(operand: Operand): Int {
    const other = int(operand);
    return this.#modular("bvadd", other, this.lo + other.lo, this.hi + other.hi);
  }

  minus(operand: Operand): Int {
    const other = int(operand);
    return this.#modular("bvsub", other, this.lo - other.hi, this.hi - other.lo);
  }

  times(operand: Operand): Int {
    const other = int(operand);
    return this.#modular("bvmul", other, ...this.#corners(other, (a, b) => a * b));
  }

  and(operand: Operand): Int {
    const other = int(operand);
    const limits = [this, other].filter(({ lo }) => lo >= 0n).map(({ hi }) => hi);
    const bounds: Bounds | undefined = limits.length > 0 ? [0n, least(...limits)] : undefined;
    return this.#bitwise("bvand", other, (a, b) => a & b, bounds);
  }

  or(other: Operand): Int {
    return this.#bitwise("bvor", int(other), (a, b) => a | b);
  }

  xor(other: Operand): Int {
    return this.#bitwise("bvxor", int(other), (a, b) => a ^ b);
  }

  /** Multiplies by 2^count. */
  shl(operand: Operand): Int {
    const count = shiftCount(operand);
    return this.#modular("bvshl", count, ...this.#corners(count, (a, b) => a << b));
  }

  /** Divides by 2^count, rounding down. */
  shr(operand: Operand): Int {
    const count = shiftCount(operand);
    const wide = Math.max(this.width, count.width);
    const text = `(${this.lo < 0n ? "bvashr" : "bvlshr"} $0 $1)`;
    return new Int(...this.#corners(count, (a, b) => a >> b), (width) =>
      truncate(term(wide, text, this.bits(wide), count.bits(wide)), width),
    );
  }

  /** As `BigInt.asUintN`. */
  unsigned(width: number): Int {
    return this.#wrapped(0n, width);
  }

  /** As `BigInt.asIntN`. */
  signed(width: number): Int {
    return this.#wrapped(-(1n << BigInt(width - 1)), width);
  }

  min(operand: Operand): Int {
    const other = int(operand);
    const [lo, hi] = [least(this.lo, other.lo), least(this.hi, other.hi)];
    return choice(this.atMost(other), this, other, lo, hi);
  }

  max(operand: Operand): Int {
    const other = int(operand);
    const [lo, hi] = [most(this.lo, other.lo), most(this.hi, other.hi)];
    return choice(other.atMost(this), this, other, lo, hi);
  }

  /** The zeros above the top set bit of the low `width` bits. */
  leadingZeros(width: number): Int {
    let zeros = int(width);
    for (let at = 0; at < width; at++) zeros = this.bit(at).select(width - 1 - at, zeros);
    return zeros;
  }

  bit(index: number): Bool {
    return this.shr(index).unsigned(1).equals(1);
  }

  equals(operand: Operand): Bool {
    const other = int(operand);
    if (this.hi < other.lo || other.hi < this.lo) return FALSE;
    return this.value !== undefined && other.value !== undefined
      ? TRUE
      : this.#compare("=", "=", other);
  }

  atMost(operand: Operand): Bool {
    const other = int(operand);
    if (this.hi <= other.lo) return TRUE;
    return this.lo > other.hi ? FALSE : this.#compare("bvule", "bvsle", other);
  }

  atLeast(other: Operand): Bool {
    return int(other).atMost(this);
  }

  exceeds(other: Operand): Bool {
    return this.atMost(other).not();
  }

  isUnder(other: Operand): Bool {
    return this.atLeast(other).not();
  }

  isWithin(lo: Operand, hi: Operand): Bool {
    return this.atLeast(lo).and(this.atMost(hi));
  }

  #corners(other: Int, meaning: Meaning): Bounds {
    const values = [this.lo, this.hi].flatMap((a) => [meaning(a, other.lo), meaning(a, other.hi)]);
    return [least(...values), most(...values)];
  }

  /** For operations whose low bits depend only on their operands' low bits. */
  #modular(name: string, other: Int, lo: bigint, hi: bigint): Int {
    return new Int(lo, hi, (width) =>
      term(width, `(${name} $0 $1)`, this.bits(width), other.bits(width)),
    );
  }

  #bitwise(name: string, other: Int, meaning: Meaning, bounds?: Bounds): Int {
    if (this.value !== undefined && other.value !== undefined) {
      return int(meaning(this.value, other.value));
    }
    const [lo, hi] = [least(this.lo, other.lo), most(this.hi, other.hi)];
    const span = 1n << BigInt(widthFor(lo, hi));
    const anyBits: Bounds = lo < 0n ? [-span / 2n, span / 2n - 1n] : [0n, span - 1n];
    return this.#modular(name, other, ...(bounds ?? anyBits));
  }

  #wrapped(lo: bigint, width: number): Int {
    const hi = lo + (1n << BigInt(width)) - 1n;
    if (this.lo >= lo && this.hi <= hi) return this;
    if (this.value !== undefined) return int(lo + BigInt.asUintN(width, this.value - lo));
    return new Int(lo, hi, () => this.bits(width));
  }

  #compare(unsignedName: string, signedName: string, other: Int): Bool {
    const lo = least(this.lo, other.lo);
    const width = widthFor(lo, most(this.hi, other.hi));
    const name = lo < 0n ? signedName : unsignedName;
    return new Bool(term(0, `(${name} $0 $1)`, this.bits(width), other.bits(width)));
  }
}

type Bounds = [lo: bigint, hi: bigint];
type Meaning = (a: bigint, b: bigint) => bigint;

export function int(value: Operand): Int {
  if (value instanceof Int) return value;
  return new Int(BigInt(value), BigInt(value), (width) => literal(BigInt(value), width));
}

/** Any bit vector, read as an unsigned number. */
export function unsignedOf(source: Term): Int {
  return new Int(0n, (1n << BigInt(source.width)) - 1n, () => source);
}

export function variable(name: string, width: number): Int {
  return unsignedOf({ width, text: name, args: [], isVariable: true });
}

function choice(condition: Bool, a: Int, b: Int, lo: bigint, hi: bigint): Int {
  if (condition.value !== undefined) return condition.value ? a : b;
  return new Int(lo, hi, (width) =>
    term(width, "(ite $0 $1 $2)", condition.term, a.bits(width), b.bits(width)),
  );
}

function shiftCount(operand: Operand): Int {
  const count = int(operand);
  if (count.lo < 0n) throw new RangeError("a shift count may be negative");
  return count;
}

function literal(value: bigint, width: number): Term {
  return term(width, `(_ bv${BigInt.asUintN(width, value)} ${width})`);
}

function truncate(source: Term, width: number): Term {
  return width === source.width ? source : term(width, `((_ extract ${width - 1} 0) $0)`, source);
}

function widthFor(lo: bigint, hi: bigint): number {
  return most(hi, -lo - 1n).toString(2).length + Number(lo < 0n);
}

function least(...values: bigint[]): bigint {
  return values.reduce((a, b) => (a < b ? a : b));
}

function most(...values: bigint[]): bigint {
  return values.reduce((a, b) => (a > b ? a : b));
}
