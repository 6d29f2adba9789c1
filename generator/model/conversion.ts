/** A conversion with every option resolved. docs/conversions.md says what each one means. */
import { compareDyadic, extent, hasInfinity, isFractional, type Format } from "./format.ts";
import type { Packing } from "./storage.ts";

export const ROUNDINGS = [
  "nearest-even",
  "nearest-away",
  "nearest-zero",
  "toward-zero",
  "toward-positive",
  "toward-negative",
  "to-odd",
  "half-ulp-truncate",
  "stochastic",
] as const;
export type Rounding = (typeof ROUNDINGS)[number];

export const OVERFLOWS = ["ieee", "saturate", "saturate-propagate", "wrap"] as const;
export type Overflow = (typeof OVERFLOWS)[number];

export const NAN_RULES = ["canonical", "keep-sign", "payload", "payload-quiet"] as const;
export interface NanCodes {
  readonly positive: bigint;
  readonly negative: bigint;
}
export type NanRule = (typeof NAN_RULES)[number] | NanCodes;

export const OUTSIDE_RULES = ["magnitude", "clamp", "nan"] as const;
export type Outside = (typeof OUTSIDE_RULES)[number];

/** How an exact value becomes a code. */
export interface Policy {
  readonly rounding: Rounding;
  /** Read only by stochastic rounding. */
  readonly randomBits: number;
  readonly overflow: Overflow;
  readonly nan: NanRule;
  readonly outside: Outside;
}

/** All that decides the result for one element. */
export interface Cast extends Policy {
  readonly from: Format;
  readonly to: Format;
  readonly via?: Format | undefined;
}

export interface Conversion extends Cast {
  /** In snake_case; every symbol derives from it. */
  readonly name: string;
  readonly packing: { readonly from: Packing; readonly to: Packing };
  /** Vector widths, ascending and distinct. */
  readonly widths: readonly number[];
  /** The ways in which further forms apply a run-time scale, if it has any. */
  readonly scaled?: readonly Scaling[];
  /** The forms to generate, where that is not all of them. */
  readonly only?: readonly ConversionForm[];
  /** For one that no spec asked for, which serves other code. */
  readonly isHelper?: true;
}

export const MAX_WIDTH = 64;

export const SCALINGS = ["multiply", "divide"] as const;
export type Scaling = (typeof SCALINGS)[number];

export const CONVERSION_FORMS = ["scalar", "vector", "array", "kernel", "cast"] as const;
export type ConversionForm = (typeof CONVERSION_FORMS)[number];

export function asksFor({ only }: Conversion, form: ConversionForm): boolean {
  return only?.includes(form) ?? true;
}

export function defaultOverflow(to: Format): Overflow {
  return hasInfinity(to) ? "ieee" : "saturate";
}

export function defaultCast(from: Format, to: Format): Cast {
  return {
    from,
    to,
    rounding: "nearest-even",
    randomBits: 16,
    overflow: defaultOverflow(to),
    nan: "canonical",
    outside: "magnitude",
  };
}

export function isStochastic(policy: Policy): boolean {
  return policy.rounding === "stochastic";
}

/** Whether any of its formats is normalised or fixed-point. */
export function hasFractionalFormat({ from, via, to }: Cast): boolean {
  return [from, via ?? from, to].some(isFractional);
}

/** Whether some finite value of `from` lies beyond the range of `to`. */
export function canExceedRange(from: Format, to: Format): boolean {
  // A float target judges magnitudes; what it does with a sign it lacks is up to `outside`.
  const limit = (negative: boolean): boolean => negative && to.kind === "integer";
  return [false, true].some(
    (negative) => compareDyadic(extent(from, negative), extent(to, limit(negative))) > 0,
  );
}

/** Whether `from` has a sign or a zero that the float `to` lacks. */
export function canFallOutside(from: Format, to: Format): boolean {
  const hasZero = from.kind === "integer" || from.hasZero;
  return to.kind === "float" && ((from.signed && !to.signed) || (hasZero && !to.hasZero));
}
