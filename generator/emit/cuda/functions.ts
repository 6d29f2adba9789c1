/** The scalar functions of one conversion, for the host and the device. */
import type { EmitOptions } from "../../model/spec.ts";
import { printCuda } from "../../print/cuda.ts";
import type { Piece } from "../feature.ts";
import type { Plan } from "../plan.ts";
import { render } from "../templates.ts";
import { pathsOf } from "./hardware/paths.ts";
import { pathSupport, printPath } from "./hardware/print.ts";
import { baseSupport, codesSupport } from "./support.ts";
import { asCode, asValue, codeType, valueType } from "./types.ts";
import { vendorOverload } from "./vendor.ts";

export function scalarPiece(plan: Plan, options: EmitOptions, isPublic = true): Piece {
  const { conversion, from, to, isStochastic, unusedInputs } = plan;
  const parameter = from.isNative ? "value" : "bits";
  const call = (argument: string): string =>
    asValue(to, `${conversion.name}_bits(${argument}${isStochastic ? ", random" : ""})`);
  const isUsed = (name: string): boolean => from.isWide && !unusedInputs.includes(name);
  const readsWord = isUsed("low") || isUsed("high");
  const unused = unusedInputs.map((name) => (name === "random" ? name : "bits"));
  const paths = pathsOf(plan).scalar;
  const vendor = vendorOverload(conversion.from, from, 1);
  const hasValueForm = from.isNative || to.isNative;
  const valueCodes = [...(from.isNative ? [] : [0]), ...(isStochastic ? [1] : [])];
  const code = render("cuda/scalar", {
    ...plan,
    isPublic,
    valueCodes: isPublic && hasValueForm && valueCodes,
    name: conversion.name,
    fromType: codeType(from),
    toType: codeType(to),
    readsLow: isUsed("low"),
    readsHigh: isUsed("high"),
    unused: [...new Set(unused)].filter((name) => name === "random" || !readsWord),
    branches: paths.map((path) => {
      const { statements, results } = printPath(path);
      return { level: path.level, statements, result: results[0] };
    }),
    body: printCuda(plan.program),
    value: hasValueForm && {
      parameter,
      fromType: valueType(from),
      toType: valueType(to),
      result: call(asCode(from, parameter)),
    },
    vendor: vendor && { ...vendor, toType: valueType(to), result: call("value") },
  });
  const codes = isPublic ? [codesSupport(options)] : [];
  return { code, support: [baseSupport(options), ...codes, ...pathSupport(paths, options)] };
}
