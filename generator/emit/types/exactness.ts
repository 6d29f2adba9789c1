/** Which options of a conversion can change its results. */
import { canExceedRange } from "../../model/conversion.ts";
import {
  BINARY32,
  hasInfinity,
  precisionOf,
  unitExponent,
  type Format,
} from "../../model/format.ts";
import { needsRounding } from "../contract.ts";

/** Whether every rounding gives the same results. */
export function isExact(from: Format, to: Format): boolean {
  return !needsRounding(from, to) && !canExceedRange(from, to);
}

export function canOverflow(from: Format, to: Format): boolean {
  return canExceedRange(from, to) || hasInfinity(from);
}

/** Whether f32 has two bits to spare throughout its range, so that rounding to odd there first changes no result. */
export function isCoarse(format: Format): boolean {
  return (
    isExact(format, BINARY32) &&
    precisionOf(format) + 2 <= precisionOf(BINARY32) &&
    unitExponent(format) - 2 >= unitExponent(BINARY32)
  );
}
