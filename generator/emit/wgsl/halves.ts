/** The forms of a conversion on WGSL's own `f16`. They need an extension, so they lie in wgsl/<stem>.f16.wgsl. */
import { asksFor, type Conversion } from "../../model/conversion.ts";
import { BINARY16, sameEncoding } from "../../model/format.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { layOutWgsl } from "../../print/wgsl.ts";
import { formOf, type Output } from "../output.ts";
import { planOf } from "../plan.ts";
import { render } from "../templates.ts";
import { bitcast, codeType, numberType, vectorParts, vectorType } from "./functions.ts";

const WIDTH = 4;

export function hasHalfForms(conversion: Conversion, { wgslF16 }: EmitOptions): boolean {
  const hasHalf = [conversion.from, conversion.to].some((side) => sameEncoding(side, BINARY16));
  return wgslF16 === true && hasHalf && asksFor(conversion, "scalar");
}

function halfForm(conversion: Conversion, name: string, width: number): string {
  const plan = planOf(conversion);
  const isScalar = width === 1;
  const [from, to] = (["from", "to"] as const).map((end) => {
    const side = plan[end];
    const isHalf = sameEncoding(conversion[end], BINARY16);
    const own = isScalar
      ? (numberType(side) ?? codeType(side))
      : vectorType(side, width, numberType(side));
    const number = numberType(side) === "u32" ? undefined : numberType(side);
    return { isHalf, number, type: isHalf ? (isScalar ? "f16" : "vec4<f16>") : own };
  });
  const halfBits = isScalar ? "bitcast<u32>(vec2<f16>(given, 0))" : "bitcast<vec2<u32>>(given)";
  const otherBits = from!.number ? bitcast("given", "u32", width) : "given";
  const { codes, result } = isScalar
    ? { codes: false, result: `${name}_bits(bits${plan.isStochastic ? ", random" : ""})` }
    : vectorParts(plan, `${name}_bits`, width);
  const half = isScalar
    ? "bitcast<vec2<f16>>(converted).x"
    : "bitcast<vec4<f16>>(vec2(converted[0], converted[1]))";
  const other = to!.number ? bitcast("converted", to!.number, width) : "converted";
  return render("wgsl/half", {
    name,
    symbol: isScalar ? `${name}_half` : `${name}_x${width}_half`,
    fromType: from!.type,
    toType: to!.type,
    randomType: plan.isStochastic && (isScalar ? "u32" : "vec4<u32>"),
    bits: from!.isHalf ? halfBits : otherBits,
    codes,
    converted: result,
    result: to!.isHalf ? half : other,
  });
}

/** They call the conversion's `_bits`, which the text that they are joined to has. */
export function halfForms(conversion: Conversion, { wgslPrefix }: EmitOptions): string {
  return [1, WIDTH]
    .map((width) => halfForm(conversion, wgslPrefix + conversion.name, width))
    .join("\n");
}

export function halvesOutput(spec: Spec, options: EmitOptions): Output {
  const declarations = spec.conversions
    .filter((conversion) => hasHalfForms(conversion, options))
    .map((conversion) => {
      const name = options.wgslPrefix + conversion.name;
      const form = formOf(conversion, true, `${name}_half`, `${name}_x${WIDTH}_half`);
      return { ...form, code: () => halfForms(conversion, options) };
    });
  return {
    declarations,
    async write() {
      if (declarations.length === 0) return new Map();
      const text = render("wgsl/half-file", {
        spec,
        sections: declarations.map(({ code }) => code()),
      });
      return new Map([[`wgsl/${spec.stem}.f16.wgsl`, layOutWgsl(text)]]);
    },
  };
}
