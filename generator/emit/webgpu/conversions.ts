/** A spec's conversions as WebGPU kernels, with the functions that dispatch them. */
import type { Conversion } from "../../model/conversion.ts";
import { camelCase } from "../../model/names.ts";
import { named, type Feature, type Name, type Piece } from "../feature.ts";
import { layoutOf, planOf, type Side } from "../plan.ts";
import { render } from "../templates.ts";
import { ARRAY_TYPES } from "../typescript/elements.ts";
import { wgslFunctions } from "../wgsl/functions.ts";
import { groupSizeOf, groupStatements } from "./group.ts";
import { kernelConstant, kernelPiece, wgslLiteral, type BufferPlan } from "./kernel.ts";

export function bufferOf(name: string, { storedBits, highFirst }: Side): BufferPlan {
  return { name, bits: storedBits, ...(highFirst && { highFirst }) };
}

function conversionPiece(conversion: Conversion, prefix: string): Piece {
  const plan = planOf(conversion);
  const { from, to, isStochastic } = plan;
  const name = camelCase(conversion.name);
  const wgslName = prefix + conversion.name;
  const kernel = kernelPiece({
    name: conversion.name,
    inputs: [bufferOf("src", from)],
    outputs: [bufferOf("dst", to)],
    groupSize: groupSizeOf(plan),
    isStochastic,
    includes: [`${name}Wgsl`],
    body: groupStatements(plan, wgslName),
  });
  const code = render("webgpu/conversion", {
    ...plan,
    name,
    wgslName,
    wgsl: wgslLiteral(wgslFunctions(plan, wgslName).join("\n")),
    kernel: kernelConstant(conversion.name),
    kernelCode: kernel.code,
    srcType: ARRAY_TYPES[from.unitType],
    dstType: ARRAY_TYPES[to.unitType],
    fromLayout: layoutOf(from),
    toLayout: layoutOf(to),
  });
  return { code, support: kernel.support };
}

function conversionNames(conversion: Conversion): Name[] {
  const exported = ["Wgsl", "Record", "OnGpu"].map((end) => camelCase(conversion.name) + end);
  return [
    ...named("private", exported, conversion),
    ...named("file", [kernelConstant(conversion.name)], conversion),
  ];
}

export const webgpuConversions: Feature = {
  names: (spec) => spec.conversions.flatMap(conversionNames),
  pieces: (spec, { wgslPrefix }) =>
    spec.conversions.map((conversion) => () => conversionPiece(conversion, wgslPrefix)),
};
