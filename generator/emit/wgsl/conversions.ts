/** A spec's conversions in WGSL. */
import type { Conversion } from "../../model/conversion.ts";
import { named, type Feature, type Name } from "../feature.ts";
import { planOf, sidesOf } from "../plan.ts";
import { hasValueForm, wgslFunctions } from "./functions.ts";

export function conversionNames(conversion: Conversion, prefix: string): Name[] {
  const suffixes = [
    "_bits",
    ...(hasValueForm(sidesOf(conversion)) ? [""] : []),
    ...conversion.widths.flatMap((width) => [`_x${width}_bits`, `_x${width}`]),
  ];
  const names = suffixes.map((suffix) => prefix + conversion.name + suffix);
  return named("public", names, conversion);
}

export const wgslConversions: Feature = {
  names: (spec, { wgslPrefix }) =>
    spec.conversions.flatMap((conversion) => conversionNames(conversion, wgslPrefix)),
  pieces: (spec, { wgslPrefix }) =>
    spec.conversions.map((conversion) => () => ({
      code: wgslFunctions(planOf(conversion), wgslPrefix + conversion.name).join("\n"),
    })),
};
