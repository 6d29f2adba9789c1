/** The scaled forms of a conversion in TypeScript. */
import { scaledKernel, sourceMagnitudeProgram } from "../../algorithms/scaled.ts";
import { camelCase } from "../../model/names.ts";
import { printTypeScript } from "../../print/typescript.ts";
import { named } from "../feature.ts";
import { parametersOf } from "../plan.ts";
import { render } from "../templates.ts";
import { ARRAY_TYPES, elementSyntax } from "../typescript/elements.ts";
import { floatSupport, floatSupportNames } from "../typescript/float.ts";
import { kernelText } from "../wasm/kernel.ts";
import { hasAmax, scaledFeature } from "./plan.ts";

export const typescriptScaled = scaledFeature({
  helpers: () => named("file", floatSupportNames()),

  names(conversion) {
    const spell = (ends: string[]): string[] => ends.map((end) => camelCase(conversion.name) + end);
    return [
      ...named(
        "public",
        spell(["ScaledBits", "ScaledArray", ...(hasAmax(conversion) ? ["Amax"] : [])]),
        conversion,
      ),
      ...named("file", spell(["ScaledWasm"]), conversion),
    ];
  },

  piece(plan, { wasm }, spec) {
    const { conversion, from, to, isStochastic } = plan;
    const name = camelCase(conversion.name);
    const asWords = (array: string, type: string): string =>
      type === "f32" ? `wordsOf(${array})` : array;
    const syntax = elementSyntax(plan, {
      src: "codes",
      dst: "out",
      readsFloats: false,
      random: () => "",
      lookUp: (code) =>
        `${name}ScaledBits(${code}, scaleBits${isStochastic ? ", randomAt(stream, i)" : ""})`,
    });
    const code = render("scaled/typescript", {
      ...plan,
      name,
      hasWasm: wasm,
      parameters: parametersOf(plan.scaled),
      body: printTypeScript(plan.scaled),
      magnitude: printTypeScript(sourceMagnitudeProgram(conversion)),
      srcType: ARRAY_TYPES[from.unitType],
      dstType: ARRAY_TYPES[to.unitType],
      codes: asWords("src", from.unitType),
      out: asWords("job.dst", to.unitType),
      single: syntax.write("i", syntax.read("i")),
    });
    const kernels = wasm
      ? { [`${conversion.name}_scaled`]: kernelText(spec, plan, scaledKernel(conversion, "wasm")) }
      : {};
    return { code, support: floatSupport(), kernels };
  },
});
