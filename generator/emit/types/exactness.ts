/** Which options of a conversion can change its results. */
import { canExceedRange } from "../../model/conversion.ts";
import { hasInfinity, type Format } from "../../model/format.ts";
import { needsRounding } from "../contract.ts";

/** Whether every rounding gives the same results. */
export function isExact(from: Format, to: Format): boolean {
  return !needsRounding(from, to) && !canExceedRange(from, to);
}

export function canOverflow(from: Format, to: Format): boolean {
  return canExceedRange(from, to) || hasInfinity(from);
}
