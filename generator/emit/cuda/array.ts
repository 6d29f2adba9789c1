/** The host's array function of one conversion. */
import { refer } from "../../link/reference.ts";
import { layoutOf, type Plan } from "../plan.ts";
import { render } from "../templates.ts";
import { accessor } from "./elements.ts";
import type { CudaFile } from "./file.ts";
import { portableLoop } from "./portable.ts";
import { callOfLoops, laneKernelOf } from "./simd.ts";
import { typedOverload } from "./typed.ts";
import { C_TYPES } from "./types.ts";

export function arrayCode(file: CudaFile, plan: Plan, key: string): string {
  const { conversion, from, to, isStochastic } = plan;
  const convert = (code: string, index: string): string => {
    const random = isStochastic ? `, ${refer("random_word")}(key, start_index + ${index})` : "";
    return `${refer(`${key}_bits`)}(${code}${random})`;
  };
  const last = convert(`${accessor(file, from, "read")}(src, i)`, "i");
  return render("cuda/array", {
    key,
    name: conversion.name,
    isStochastic,
    srcType: C_TYPES[from.unitType],
    dstType: C_TYPES[to.unitType],
    fromLayout: layoutOf(from),
    toLayout: layoutOf(to),
    loops: callOfLoops(file, plan, {
      stem: conversion.name,
      key: `${key}_array`,
      isScaled: false,
      kernelIn: (machine) => laneKernelOf(plan, machine),
      portable: () => render("cuda/portable-loop", portableLoop(plan, convert)),
    }),
    typed:
      key === conversion.name
        ? ""
        : typedOverload(file, plan, { name: `${conversion.name}_array`, result: "void" }),
    single: `${accessor(file, to, "append")}(dst, i, ${last});`,
  });
}
