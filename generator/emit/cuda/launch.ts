/** The device's array function of one conversion: a few lines that fill in the shared kernel. */
import type { EmitOptions } from "../../model/spec.ts";
import type { Piece } from "../feature.ts";
import type { Plan, Side } from "../plan.ts";
import { render } from "../templates.ts";
import { kernelSupport } from "./support.ts";
import { C_TYPES, codeType } from "./types.ts";

function layoutType({ storedBits, highFirst }: Side): string {
  return `detail::layout<${storedBits}${highFirst ? ", true" : ""}>`;
}

export function launchPiece(plan: Plan, options: EmitOptions): Piece {
  const { conversion, from, to, isStochastic } = plan;
  const code = render("cuda/launch", {
    name: conversion.name,
    isStochastic,
    srcType: C_TYPES[from.unitType],
    dstType: C_TYPES[to.unitType],
    fromLayout: layoutType(from),
    toLayout: layoutType(to),
    lanes: 1,
    words: from.isWide ? 2 : 1,
    callee: `${conversion.name}_bits`,
    argument: from.isWide ? `bit_cast<${codeType(from)}>(words)` : "words[0]",
    resultType: codeType(to),
  });
  return { code, support: [kernelSupport(options)] };
}
