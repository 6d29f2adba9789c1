/** Arithmetic on exact values. Only the final `encode` rounds. */
import type { Policy } from "../model/conversion.ts";
import type { OperationOn } from "../model/type.ts";
import { finite, infinite, nan, type ExactValue, type Finite, type Infinite } from "./value.ts";

export type Ordered = Finite | Infinite;

export function isZero(value: ExactValue): boolean {
  return value.kind === "finite" && value.numerator === 0n;
}

export function negated<Value extends ExactValue>(value: Value): Value {
  return { ...value, negative: !value.negative };
}

/** The sum's numerator, over both denominators and in units of `2^exponent`. */
function signedTotal(a: Finite, b: Finite, bIsNegative: boolean, exponent: number): bigint {
  const left = (a.numerator * b.denominator) << BigInt(a.exponent - exponent);
  const right = (b.numerator * a.denominator) << BigInt(b.exponent - exponent);
  return (a.negative ? -left : left) + (bIsNegative ? -right : right);
}

/** An exact zero comes out positive. */
export function sum(a: Finite, b: Finite): Finite {
  const exponent = Math.min(a.exponent, b.exponent);
  const total = signedTotal(a, b, b.negative, exponent);
  return finite(total < 0n, total < 0n ? -total : total, a.denominator * b.denominator, exponent);
}

function infiniteSide(value: Ordered): number {
  return value.kind === "finite" ? 0 : value.negative ? -1 : 1;
}

/** -1, 0 or 1. The two zeros are equal. */
export function compare(a: Ordered, b: Ordered): number {
  if (a.kind === "infinite" || b.kind === "infinite") {
    return Math.sign(infiniteSide(a) - infiniteSide(b));
  }
  const difference = signedTotal(a, b, !b.negative, Math.min(a.exponent, b.exponent));
  return difference === 0n ? 0 : difference < 0n ? -1 : 1;
}

function add(a: Ordered, b: Ordered, { rounding }: Policy): ExactValue {
  if (a.kind === "infinite") return b.kind === "infinite" && a.negative !== b.negative ? nan() : a;
  if (b.kind === "infinite") return b;
  const total = sum(a, b);
  if (!isZero(total)) return total;
  return finite(a.negative === b.negative ? a.negative : rounding === "toward-negative", 0n);
}

function multiply(a: Ordered, b: Ordered): ExactValue {
  const negative = a.negative !== b.negative;
  if (a.kind === "infinite" || b.kind === "infinite") {
    return isZero(a) || isZero(b) ? nan() : infinite(negative);
  }
  const exponent = a.exponent + b.exponent;
  return finite(negative, a.numerator * b.numerator, a.denominator * b.denominator, exponent);
}

function reciprocal(value: Ordered): Ordered {
  if (value.kind === "infinite") return finite(value.negative, 0n);
  if (isZero(value)) return infinite(value.negative);
  return finite(value.negative, value.denominator, value.numerator, -value.exponent);
}

/** The first NaN operand is the result. An invalid operation gives a positive, empty NaN. */
export function exactResult(
  operation: Exclude<OperationOn<"arithmetic">, "fma">,
  a: ExactValue,
  b: ExactValue,
  policy: Policy,
): ExactValue {
  if (a.kind === "nan") return a;
  if (b.kind === "nan") return b;
  switch (operation) {
    case "add":
      return add(a, b, policy);
    case "sub":
      return add(a, negated(b), policy);
    case "mul":
      return multiply(a, b);
    case "div":
      return multiply(a, reciprocal(b));
  }
}

/** A NaN in `c` comes before that of an invalid product. */
export function exactFma(a: ExactValue, b: ExactValue, c: ExactValue, policy: Policy): ExactValue {
  const firstNan = [a, b, c].find(({ kind }) => kind === "nan");
  return firstNan ?? exactResult("add", exactResult("mul", a, b, policy), c, policy);
}
