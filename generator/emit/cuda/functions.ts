/** The scalar and vector functions of one conversion, for the host and the device. */
import { WORD_BITS } from "../../ir/node.ts";
import { printCuda } from "../../print/cuda.ts";
import { packing, unpacking } from "../packing.ts";
import { times, type Plan } from "../plan.ts";
import { render } from "../templates.ts";
import { isInWords, vectorSummary, wordsHolding } from "../vectors.ts";
import { asCode, asValue, codeType, valueType, vectorType } from "./types.ts";

export function scalarFunctions(plan: Plan): string {
  const { conversion, from, to, isStochastic, unusedInputs } = plan;
  const parameter = from.isNative ? "value" : "bits";
  const call = `${conversion.name}_bits(${asCode(from, parameter)}${isStochastic ? ", random" : ""})`;
  const isUsed = (name: string): boolean => from.isWide && !unusedInputs.includes(name);
  const readsWord = isUsed("low") || isUsed("high");
  const unused = unusedInputs.map((name) => (name === "random" ? name : "bits"));
  return render("cuda/scalar", {
    ...plan,
    name: conversion.name,
    fromType: codeType(from),
    toType: codeType(to),
    readsLow: isUsed("low"),
    readsHigh: isUsed("high"),
    unused: [...new Set(unused)].filter((name) => name === "random" || !readsWord),
    body: printCuda(plan.program),
    value: (from.isNative || to.isNative) && {
      parameter,
      fromType: valueType(from),
      toType: valueType(to),
      result: asValue(to, call),
    },
  });
}

export function vectorFunctions(plan: Plan, width: number): string {
  const { conversion, from, to, isStochastic } = plan;
  const parameter = from.isNative && !isInWords(from) ? "values" : "bits";
  const word = (index: number): string =>
    wordsHolding(from, width) > 1 ? `bits[${index}]` : "bits";
  const inputs = isInWords(from)
    ? unpacking(printCuda, from, width, WORD_BITS, word)
    : times(width, (lane) => asCode(from, `${parameter}[${lane}]`));
  const calls = inputs.map(
    (code, lane) => `${conversion.name}_bits(${code}${isStochastic ? `, random[${lane}]` : ""})`,
  );
  const isBound = isInWords(to) && width > 1;
  const codes = isBound ? times(width, (lane) => `codes[${lane}]`) : calls;
  const results = isInWords(to)
    ? packing(printCuda, to, codes, WORD_BITS)
    : codes.map((code) => asValue(to, code));
  const toType = vectorType(to, width);
  const hasBuiltIn = from.unitType === "f32" && width >= 2 && width <= 4;
  return render("cuda/vector", {
    name: conversion.name,
    width,
    isStochastic,
    summary: vectorSummary(from, to, width),
    parameter,
    fromType: vectorType(from, width),
    toType,
    codes: isBound && `{${calls.join(", ")}}`,
    result: toType.startsWith("vec") ? `{{${results.join(", ")}}}` : results[0],
    members: hasBuiltIn && `{{${[..."xyzw".slice(0, width)].map((axis) => `values.${axis}`)}}}`,
  });
}
