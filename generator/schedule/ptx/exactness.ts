/** Which options of a conversion can change its results, judged from the formats' facts. */
import { canExceedRange, type Cast, type Overflow } from "../../model/conversion.ts";
import { hasInfinity, precisionOf, unitExponent, type Format } from "../../model/format.ts";

function hasZero(format: Format): boolean {
  return format.kind === "integer" || format.hasZero;
}

/** Whether every value within the target's range is one of the target's. */
export function neverRounds(from: Format, to: Format): boolean {
  const isPreciseEnough = to.kind === "integer" || precisionOf(from) <= precisionOf(to);
  return hasZero(to) && isPreciseEnough && unitExponent(from) >= unitExponent(to);
}

/** Whether every finite value is one of the target's. */
export function holdsExactly(from: Format, to: Format): boolean {
  return neverRounds(from, to) && !canExceedRange(from, to) && (to.signed || !from.signed);
}

export function ignoresRounding({ from, to }: Cast): boolean {
  return neverRounds(from, to) && (to.kind === "integer" || !canExceedRange(from, to));
}

/** Whether `outside` acts as `magnitude`, which is what instructions do. */
export function takesMagnitudes({ from, to, outside }: Cast): boolean {
  if (to.kind === "integer" || outside === "magnitude") return true;
  return (to.signed || !from.signed) && (to.hasZero || !hasZero(from) || outside === "clamp");
}

/** Which inputs give infinity, or the NaN that stands in for it, rather than the largest value. */
export interface Escapes {
  readonly finite: boolean;
  readonly infinite: boolean;
}

export function escapesUnder(overflow: Overflow, { from, to, rounding }: Cast): Escapes {
  const roundsInward = rounding === "toward-zero" || rounding === "to-odd";
  return {
    finite: overflow === "ieee" && !roundsInward && canExceedRange(from, to),
    infinite: overflow !== "saturate" && hasInfinity(from),
  };
}
