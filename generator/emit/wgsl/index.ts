/** Writes wgsl/<stem>.wgsl. */
import type { Conversion } from "../../model/conversion.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { layOutWgsl } from "../../print/wgsl.ts";
import type { Emitter, Names } from "../emitter.ts";
import { sidesOf, type Plan } from "../plan.ts";
import { render } from "../templates.ts";
import { hasValueForm, wgslFunctions } from "./functions.ts";

function namesOf(conversion: Conversion, { wgslPrefix }: EmitOptions): Names {
  const suffixes = [
    "_bits",
    ...(hasValueForm(sidesOf(conversion)) ? [""] : []),
    ...conversion.widths.flatMap((width) => [`_x${width}_bits`, `_x${width}`]),
  ];
  return { public: suffixes.map((suffix) => wgslPrefix + conversion.name + suffix) };
}

async function emit(
  spec: Spec,
  plans: readonly Plan[],
  { wgslPrefix }: EmitOptions,
): Promise<Map<string, string>> {
  const functions = plans.flatMap((plan) => wgslFunctions(plan, wgslPrefix + plan.conversion.name));
  return new Map([
    [`wgsl/${spec.stem}.wgsl`, layOutWgsl(render("wgsl/file", { spec, functions }))],
  ]);
}

export const wgsl: Emitter = { helperNames: () => [], namesOf, emit };
