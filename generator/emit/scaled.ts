/** What every target needs to know about a conversion's scaled forms. */
import type { Conversion } from "../model/conversion.ts";
import { layoutOf, planOf, sidesOf, type Plan } from "./plan.ts";

export interface ScaledPlan extends Plan {
  readonly fromLayout: string;
  readonly toLayout: string;
  readonly hasAmax: boolean;
  /** Follows the name of the unscaled function in a comment. */
  readonly clause: string;
}

/** Packed codes are what a scale is found for, never what it is found from. */
export function hasAmax(conversion: Conversion): boolean {
  return !sidesOf(conversion).from.isPacked;
}

export function scaledPlan(conversion: Conversion): ScaledPlan {
  const plan = planOf(conversion);
  return {
    ...plan,
    fromLayout: layoutOf(plan.from),
    toLayout: layoutOf(plan.to),
    hasAmax: hasAmax(conversion),
    clause:
      "on a value multiplied by `scale`, the bits of an f32. The product is first rounded to the nearest f32.",
  };
}
