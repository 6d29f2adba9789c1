/** The device's array function of one conversion: a few lines that fill in the shared kernel. */
import { entryKey } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { WIDEST_ACCESS_BITS } from "../../schedule/gpu.ts";
import { offset, times, type Plan, type Side } from "../plan.ts";
import { render } from "../templates.ts";
import { wordsHolding } from "../vectors.ts";
import type { CudaFile } from "./file.ts";
import { typedOverload } from "./typed.ts";
import { C_TYPES, codeType, vectorType } from "./types.ts";
import { gainsByVectors, vectorFunction } from "./vectors.ts";

export function layoutType({ storedBits, highFirst }: Side): string {
  return `${refer("layout")}<${storedBits}${highFirst ? ", true" : ""}>`;
}

/** Gives a reference to the type that the shared kernel converts by. */
export function declareConverter(
  { module }: CudaFile,
  name: string,
  template: string,
  context: object,
): string {
  const kernel: string = module.declare({
    names: [name],
    key: `converter ${name}`,
    visibility: "private",
    when: "launch",
    code: () => render(template, { ...context, kernel }),
  });
  return kernel;
}

/** How many elements the kernel converts in one call: up to those of one wide access. */
export function lanesOf(plan: Plan): number {
  const widest = Math.max(plan.from.storedBits, plan.to.storedBits, 8);
  const most = 2 ** Math.floor(Math.log2(WIDEST_ACCESS_BITS / widest));
  return gainsByVectors(plan, most) ? most : 1;
}

export function launchCode(file: CudaFile, plan: Plan): string {
  const { conversion, from, to, isStochastic } = plan;
  const lanes = lanesOf(plan);
  const typeOf = (side: Side): string => (lanes > 1 ? vectorType(side, lanes) : codeType(side));
  const words = wordsHolding(from, lanes);
  const randomWords = times(lanes, (at) => `${refer("random_word")}(key, ${offset("index", at)})`);
  const context = {
    name: conversion.name,
    isStochastic,
    srcType: C_TYPES[from.unitType],
    dstType: C_TYPES[to.unitType],
    fromLayout: layoutType(from),
    toLayout: layoutType(to),
    lanes,
    words,
    callee:
      lanes > 1 ? vectorFunction(file, plan, lanes) : refer(entryKey(`${conversion.name}_bits`)),
    random: isStochastic && (lanes > 1 ? `{{${randomWords.join(", ")}}}` : randomWords[0]),
    argument: words > 1 ? `${refer("bit_cast")}<${typeOf(from)}>(words)` : "words[0]",
    resultType: typeOf(to),
    typed: typedOverload(file, plan, {
      name: `${conversion.name}_launch`,
      result: "cudaError_t",
      more: ["cudaStream_t stream"],
    }),
  };
  return render("cuda/launch", {
    ...context,
    kernel: declareConverter(file, `${conversion.name}_kernel`, "cuda/converter", context),
  });
}
