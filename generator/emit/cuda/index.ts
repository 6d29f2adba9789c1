/** Writes cuda/<stem>.cuh. */
import { randomKeyProgram, randomWordProgram } from "../../algorithms/random.ts";
import type { Conversion } from "../../model/conversion.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { printCuda } from "../../print/cuda.ts";
import type { Emitter, Names } from "../emitter.ts";
import { formatCuda } from "../format.ts";
import { sidesOf, type Plan } from "../plan.ts";
import { render } from "../templates.ts";
import { arrayFunction } from "./array.ts";
import { scalarFunctions, vectorFunctions } from "./functions.ts";

function namesOf(conversion: Conversion): Names {
  const { from, to } = sidesOf(conversion);
  const vectors = conversion.widths.map((width) => `_x${width}`);
  const suffixes = ["_bits", ...(from.isNative || to.isNative ? [""] : []), ...vectors, "_array"];
  return { public: suffixes.map((suffix) => conversion.name + suffix) };
}

async function emit(
  spec: Spec,
  plans: readonly Plan[],
  options: EmitOptions,
): Promise<Map<string, string>> {
  const namespace = options.cudaNamespace;
  const guardPrefix = namespace.replaceAll("::", "_").toUpperCase();
  const support = render("cuda/support", {
    namespace,
    guardPrefix,
    hasRandom: plans.some((plan) => plan.isStochastic),
    randomKey: printCuda(randomKeyProgram()),
    randomWord: printCuda(randomWordProgram()),
  });

  // The formatter's time grows faster than its input, so it gets one conversion at a time.
  const sections: string[] = [];
  for (const [index, plan] of plans.entries()) {
    const vectors = plan.conversion.widths.map((width) => vectorFunctions(plan, width));
    const functions = [scalarFunctions(plan), ...vectors, arrayFunction(plan)];
    sections.push((await formatCuda(functions.join("\n"))).trim());
    options.onProgress?.((index + 1) / plans.length);
  }
  const header = render("cuda/file", {
    spec,
    namespace,
    guard: `${guardPrefix}_${spec.identifier.toUpperCase()}_CUH`,
    support: (await formatCuda(support)).trim(),
    sections,
  });
  return new Map([[`cuda/${spec.stem}.cuh`, header]]);
}

export const cuda: Emitter = { helperNames: () => ["vec", "detail"], namesOf, emit };
