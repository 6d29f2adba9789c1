/** Every operation of a number type, worked out from the values that its operands stand for. */
import type { Policy } from "../model/conversion.ts";
import { codeBits, type FloatFormat, type Format } from "../model/format.ts";
import { isIn, type NumberType, type OperationOn, type TypeOperation } from "../model/type.ts";
import {
  compare,
  exactFma,
  exactResult,
  isZero,
  negated,
  sum,
  type Ordered,
} from "./arithmetic.ts";
import { encode } from "./encode.ts";
import { decode, finite, landmarksOf, valueAt, type ExactValue } from "./value.ts";

export interface Operand {
  /** Without the bits that operations ignore. */
  readonly code: bigint;
  readonly value: ExactValue;
}

export function operandOf(format: Format, code: bigint): Operand {
  const padding = BigInt(format.kind === "float" ? format.paddingBits : 0);
  const clean = (BigInt.asUintN(codeBits(format), code) >> padding) << padding;
  return { code: clean, value: decode(format, code) };
}

/** For values that the format holds: an infinity stays one, and nothing else leaves the range. */
function exactPolicy(format: Format, type: Policy): Policy {
  const keepsInfinity = format.kind === "float" && landmarksOf(format).infinity !== undefined;
  return { ...type, overflow: keepsInfinity ? "ieee" : "saturate" };
}

function withSign(type: NumberType, a: Operand, negative: boolean): bigint {
  const { format } = type;
  if (format.kind === "integer") return encode(format, { ...a.value, negative }, type);
  if (a.value.kind !== "nan") {
    return encode(format, { ...a.value, negative }, exactPolicy(format, type));
  }
  const flipped = a.code ^ (1n << BigInt(codeBits(format) - 1));
  const flips = format.signed && negative !== a.value.negative;
  return flips && decode(format, flipped).kind === "nan" ? flipped : a.code;
}

/** Nudges the value by less than any step, and rounds on in the same direction. */
function neighbour(type: NumberType, { code, value }: Operand, isDown: boolean): bigint {
  const { format } = type;
  if (value.kind === "nan") return code;
  const policy: Policy = {
    ...exactPolicy(format, type),
    rounding: isDown ? "toward-negative" : "toward-positive",
    outside: "clamp",
  };
  if (value.kind === "infinite") {
    if (value.negative === isDown) return code;
    return encode(format, value, { ...policy, overflow: "saturate" });
  }
  const nudged = sum(value, finite(isDown, 1n, 4n, valueAt(format, false, 0n).exponent));
  const result = encode(format, nudged, policy);
  // Without a zero, the value nearest to it is followed by its own negation.
  const turnsOver = result === code && format.kind === "float" && value.negative !== isDown;
  return turnsOver && format.signed ? encode(format, negated(value), policy) : result;
}

function order(a: ExactValue, b: ExactValue): number {
  return a.kind === "nan" || b.kind === "nan" ? NaN : compare(a, b);
}

/** IEEE 754's minimumNumber and maximumNumber. */
function extreme(type: NumberType, a: Operand, b: Operand, wanted: -1 | 1): bigint {
  if (a.value.kind === "nan") {
    return b.value.kind === "nan" ? encode(type.format, a.value, type) : b.code;
  }
  const signs = Number(b.value.negative) - Number(a.value.negative);
  return b.value.kind === "nan" || (compare(a.value, b.value) || signs) === wanted
    ? a.code
    : b.code;
}

function isBelowNormal(format: FloatFormat, value: Ordered): boolean {
  const smallestNormal = finite(false, 1n, 1n, 1 - format.bias);
  return format.hasZero && compare({ ...value, negative: false }, smallestNormal) < 0;
}

type Rule<On> = (type: NumberType & { format: On }, a: Operand, b: Operand) => bigint | boolean;

const ON_ANY: Record<OperationOn<"any">, Rule<Format>> = {
  is_zero: (_, a) => isZero(a.value),
  sign_field: (_, a) => a.value.negative,
  next_up: (type, a) => neighbour(type, a, false),
  next_down: (type, a) => neighbour(type, a, true),
  equal: (_, a, b) => order(a.value, b.value) === 0,
  less: (_, a, b) => order(a.value, b.value) < 0,
  less_equal: (_, a, b) => order(a.value, b.value) <= 0,
  greater: (_, a, b) => order(a.value, b.value) > 0,
  greater_equal: (_, a, b) => order(a.value, b.value) >= 0,
  min: (type, a, b) => extreme(type, a, b, -1),
  max: (type, a, b) => extreme(type, a, b, 1),
  neg: (type, a) => withSign(type, a, !a.value.negative),
  abs: (type, a) => withSign(type, a, false),
};

const ON_FLOATS: Record<OperationOn<"float">, Rule<FloatFormat>> = {
  is_nan: (_, a) => a.value.kind === "nan",
  is_infinite: (_, a) => a.value.kind === "infinite",
  is_finite: (_, a) => a.value.kind === "finite",
  is_normal: ({ format }, { value }) => value.kind === "finite" && !isBelowNormal(format, value),
  is_subnormal: ({ format }, { value }) =>
    value.kind === "finite" && !isZero(value) && isBelowNormal(format, value),
  exponent_field: ({ format }, { code }) =>
    BigInt.asUintN(format.exponentBits, code >> BigInt(format.paddingBits + format.mantissaBits)),
  mantissa_field: ({ format }, { code }) =>
    BigInt.asUintN(format.mantissaBits, code >> BigInt(format.paddingBits)),
  copy_sign: (type, a, b) => withSign(type, a, b.value.negative),
};

/** Its flags are booleans. An operation on one operand ignores `b`, and only `fma` takes `c`. */
export function referenceOperation(
  type: NumberType,
  operation: TypeOperation,
): (a: Operand, b: Operand, c?: Operand) => bigint | boolean {
  if (isIn("any", operation)) return ON_ANY[operation].bind(undefined, type);
  const { format } = type;
  if (isIn("float", operation)) {
    if (format.kind === "integer") throw new RangeError(`${format.name} has no ${operation}`);
    return ON_FLOATS[operation].bind(undefined, { ...type, format });
  }
  // Of an integer's results only a quotient can be inexact.
  const policy: Policy = format.kind === "integer" ? { ...type, rounding: "toward-zero" } : type;
  if (operation === "fma") {
    return (a, b, c) => encode(format, exactFma(a.value, b.value, c!.value, policy), policy);
  }
  return (a, b) => encode(format, exactResult(operation, a.value, b.value, policy), policy);
}
