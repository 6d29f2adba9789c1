/** The host's array function of one conversion. */
import type { EmitOptions } from "../../model/spec.ts";
import type { Piece } from "../feature.ts";
import { layoutOf, type Plan, type Side } from "../plan.ts";
import { render } from "../templates.ts";
import { avx2Loops, avx2Support } from "./avx2.ts";
import { portableLoop } from "./portable.ts";
import { baseSupport, supportBlock } from "./support.ts";
import { C_TYPES } from "./types.ts";

/** The helper that moves one element of a side. */
export function accessor(side: Side, packed: string, plain: string): string {
  return side.isPacked
    ? `detail::${packed}<${side.codeBits}, ${side.highFirst}>`
    : `detail::${plain}<${C_TYPES[`u${side.unitBits}`]}>`;
}

export function arrayPiece(plan: Plan, options: EmitOptions): Piece {
  const { conversion, from, to, isStochastic } = plan;
  const convert = (code: string, index: string): string => {
    const random = isStochastic ? `, detail::random_word(key, start_index + ${index})` : "";
    return `${conversion.name}_bits(${code}${random})`;
  };
  const last = convert(`${accessor(from, "read_packed", "load")}(src, i)`, "i");
  const simdLoops = avx2Loops(plan);
  const code = render("cuda/array", {
    name: conversion.name,
    isStochastic,
    srcType: C_TYPES[from.unitType],
    dstType: C_TYPES[to.unitType],
    fromLayout: layoutOf(from),
    toLayout: layoutOf(to),
    simdLoops,
    portable: portableLoop(plan, convert),
    single: `${accessor(to, "append_packed", "store")}(dst, i, ${last});`,
  });
  const support = [
    baseSupport(options),
    ...(code.includes("detail::add_exactly") ? [supportBlock("cuda/exact-floats", options)] : []),
    ...(simdLoops.length > 0 ? [avx2Support(options)] : []),
  ];
  return { code, support };
}
