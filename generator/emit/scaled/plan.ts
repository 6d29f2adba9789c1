/** What every target needs to know about a conversion's scaled forms. */
import { scaledProgram } from "../../algorithms/scaled.ts";
import type { Program } from "../../ir/program.ts";
import type { Conversion } from "../../model/conversion.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import type { Feature, Name, Piece } from "../feature.ts";
import { layoutOf, planOf, sidesOf, type Plan } from "../plan.ts";

export interface ScaledPlan extends Plan {
  readonly scaled: Program;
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

function scaledPlan(conversion: Conversion): ScaledPlan {
  const plan = planOf(conversion);
  return {
    ...plan,
    scaled: scaledProgram(conversion),
    fromLayout: layoutOf(plan.from),
    toLayout: layoutOf(plan.to),
    hasAmax: hasAmax(conversion),
    clause:
      "on a value multiplied by `scale`, the bits of an f32. The product is first rounded to the nearest f32.",
  };
}

/** A feature over the conversions that ask for scaled forms. `helpers` are declared once. */
export function scaledFeature(parts: {
  helpers(spec: Spec, options: EmitOptions): Name[];
  names(conversion: Conversion, options: EmitOptions): Name[];
  piece(plan: ScaledPlan, options: EmitOptions, spec: Spec): Piece;
}): Feature {
  const wanted = (spec: Spec): Conversion[] => spec.conversions.filter(({ scaled }) => scaled);
  return {
    names: (spec, options) => [
      ...(wanted(spec).length > 0 ? parts.helpers(spec, options) : []),
      ...wanted(spec).flatMap((conversion) => parts.names(conversion, options)),
    ],
    pieces: (spec, options) =>
      wanted(spec).map((conversion) => () => parts.piece(scaledPlan(conversion), options, spec)),
  };
}
