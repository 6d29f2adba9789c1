/** The host's array function of one conversion. */
import type { EmitOptions } from "../../model/spec.ts";
import { printCuda } from "../../print/cuda.ts";
import type { Piece } from "../feature.ts";
import { groupOf, type LoopSyntax } from "../packing.ts";
import { layoutOf, type Plan, type Side } from "../plan.ts";
import { render } from "../templates.ts";
import { avx2Loops, avx2Support } from "./avx2.ts";
import { baseSupport } from "./support.ts";
import { C_TYPES } from "./types.ts";

function packedArguments(side: Side): string {
  return `<${side.codeBits}, ${side.highFirst}>`;
}

function loopSyntax({ conversion, from, to, isStochastic }: Plan): LoopSyntax {
  const convert = (code: string, index: string): string => {
    const random = isStochastic ? `, detail::random_word(key, start_index + ${index})` : "";
    return `${conversion.name}_bits(${code}${random})`;
  };
  return {
    print: printCuda,
    convert,
    readByte: (at) => `unsigned{src[${at}]}`,
    writeByte: (at, value) => `dst[${at}] = static_cast<unsigned char>(${value});`,
    declare: (name, value) => `const unsigned ${name} = ${value};`,
    read: (index) =>
      from.isPacked
        ? `detail::read_packed${packedArguments(from)}(src, ${index})`
        : `detail::load<${C_TYPES[`u${from.unitBits}`]}>(src, ${index})`,
    write: (index, code) =>
      to.isPacked
        ? `detail::append_packed${packedArguments(to)}(dst, ${index}, ${convert(code, index)});`
        : `detail::store<${C_TYPES[`u${to.unitBits}`]}>(dst, ${index}, ${convert(code, index)});`,
  };
}

export function arrayPiece(plan: Plan, options: EmitOptions): Piece {
  const syntax = loopSyntax(plan);
  const code = render("cuda/array", {
    name: plan.conversion.name,
    isStochastic: plan.isStochastic,
    srcType: C_TYPES[plan.from.unitType],
    dstType: C_TYPES[plan.to.unitType],
    fromLayout: layoutOf(plan.from),
    toLayout: layoutOf(plan.to),
    simdLoops: avx2Loops(plan),
    group: groupOf(plan, syntax),
    single: syntax.write("i", syntax.read("i")),
  });
  return { code, support: [baseSupport(options), avx2Support(options)] };
}
