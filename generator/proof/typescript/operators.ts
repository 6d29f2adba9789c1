/** JavaScript's operators and built-in functions on integers and booleans, as ECMA-262 has them. */
import { int, TRUE, type Bool, type Int } from "../terms.ts";

export interface Numeric {
  readonly type: "number" | "bigint";
  readonly value: Int;
}

export interface Truth {
  readonly type: "boolean";
  readonly value: Bool;
}

export type Primitive = Numeric | Truth;

type Table<Entry> = Partial<Record<string, Entry>>;

/** Keeps formulas small. Converters need 64. */
const MAX_BIGINT_BITS = 256;

const toInt32 = (value: Int): Int => value.signed(32);
const toUint32 = (value: Int): Int => value.unsigned(32);
const toCount = (value: Int): Int => value.unsigned(5);
const isBitCount = ({ lo, hi }: Int): boolean => lo >= 0n && hi <= MAX_BIGINT_BITS;

/** On numbers, these are exact only up to 2^53, which the caller must see to. */
const ARITHMETIC: Table<(a: Int, b: Int) => Int> = {
  "+": (a, b) => a.plus(b),
  "-": (a, b) => a.minus(b),
  "*": (a, b) => a.times(b),
};

const BINARY: Record<Numeric["type"], Table<(a: Int, b: Int) => Int | undefined>> = {
  number: {
    ...ARITHMETIC,
    "&": (a, b) => toInt32(a).and(toInt32(b)),
    "|": (a, b) => toInt32(a).or(toInt32(b)),
    "^": (a, b) => toInt32(a).xor(toInt32(b)),
    "<<": (a, b) => toInt32(a.shl(toCount(b))),
    ">>": (a, b) => toInt32(a).shr(toCount(b)),
    ">>>": (a, b) => toUint32(a).shr(toCount(b)),
  },
  bigint: {
    ...ARITHMETIC,
    "&": (a, b) => a.and(b),
    "|": (a, b) => a.or(b),
    "^": (a, b) => a.xor(b),
    "<<": (a, b) => (isBitCount(b) ? a.shl(b) : undefined),
    ">>": (a, b) => (isBitCount(b) ? a.shr(b) : undefined),
  },
};

const COMPARISONS: Table<(a: Int, b: Int) => Bool> = {
  "===": (a, b) => a.equals(b),
  "!==": (a, b) => a.equals(b).not(),
  "==": (a, b) => a.equals(b),
  "!=": (a, b) => a.equals(b).not(),
  "<": (a, b) => a.isUnder(b),
  "<=": (a, b) => a.atMost(b),
  ">": (a, b) => a.exceeds(b),
  ">=": (a, b) => a.atLeast(b),
};

export const SHIFTS = ["<<", ">>", ">>>"];

export function toBoolean(operand: Primitive): Bool {
  return operand.type === "boolean" ? operand.value : operand.value.equals(0).not();
}

function toInteger(operand: Primitive): Int {
  return operand.type === "boolean" ? operand.value.select(1, 0) : operand.value;
}

// Each of the following gives nothing for what it does not model.

export function choose(test: Bool, a: Primitive, b: Primitive): Primitive | undefined {
  if (a.type !== b.type) return undefined;
  return a.type === "boolean"
    ? { type: a.type, value: test.choose(a.value, toBoolean(b)) }
    : { type: a.type, value: test.select(a.value, toInteger(b)) };
}

export function unary(operator: string, operand: Primitive): Primitive | undefined {
  if (operator === "!") return { type: "boolean", value: toBoolean(operand).not() };
  if (operand.type === "boolean") return undefined;
  const { type, value } = operand;
  if (operator === "-") return { type, value: int(0).minus(value) };
  return operator === "~" ? binary("^", operand, { type, value: int(-1) }) : undefined;
}

export function binary(operator: string, a: Primitive, b: Primitive): Primitive | undefined {
  if (a.type !== b.type) return undefined;
  const comparison = COMPARISONS[operator];
  if (comparison) return { type: "boolean", value: comparison(toInteger(a), toInteger(b)) };
  if (a.type === "boolean") return undefined;
  const value = BINARY[a.type][operator]?.(a.value, toInteger(b));
  return value && value.width <= MAX_BIGINT_BITS ? { type: a.type, value } : undefined;
}

export function builtIn(name: string, args: readonly Primitive[]): Primitive | undefined {
  const values = args.map(toInteger);
  const [a, b] = values as [Int, Int];
  const number = (value: Int): Numeric => ({ type: "number", value });
  const bigint = (value: Int): Numeric => ({ type: "bigint", value });
  const signature = `${name}(${args.map(({ type }) => type).join()})`;

  if (/^Math\.(min|max)\(number(,number)*\)$/.test(signature)) {
    return number(values.reduce((x, y) => (name === "Math.min" ? x.min(y) : x.max(y))));
  }
  if (signature === "Number.isInteger(number)") return { type: "boolean", value: TRUE };
  if (signature === "Math.clz32(number)") return number(a.leadingZeros(32));
  if (signature === "Math.imul(number,number)") return number(toInt32(a.times(b)));
  if (/^Number\(\w+\)$/.test(signature)) return number(a);
  if (/^BigInt\(\w+\)$/.test(signature)) return bigint(a);
  if (/^BigInt\.as(Int|Uint)N\(number,bigint\)$/.test(signature) && a.value && isBitCount(a)) {
    const width = Number(a.value);
    return bigint(name === "BigInt.asIntN" ? b.signed(width) : b.unsigned(width));
  }
  return undefined;
}
