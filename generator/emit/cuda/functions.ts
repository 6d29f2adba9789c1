/** The scalar functions of one conversion, for the host and the device. */
import { asksFor, type Conversion } from "../../model/conversion.ts";
import { printCuda } from "../../print/cuda.ts";
import { summaryOf } from "../contract.ts";
import { formOf, keyOf, type Owner } from "../output.ts";
import { planOf, sidesOf, type Plan } from "../plan.ts";
import { render } from "../templates.ts";
import type { CudaFile } from "./file.ts";
import { conversionGuard } from "./guards.ts";
import { pathsOf } from "../../schedule/ptx/paths.ts";
import { hostConversion } from "./hardware/host.ts";
import { printPath } from "./hardware/print.ts";
import { takesCodes } from "./refusals.ts";
import { asCode, asValue, codeType, valueType } from "./types.ts";
import { vendorOverload, vendorTypes } from "./vendor.ts";

/** The overloads that refuse a fraction as the code, if `isCode`, or as the random word. */
function refusals({ isStochastic }: Plan, name: string, type: string, isCode: boolean): string {
  return takesCodes(name, isStochastic ? [type, "unsigned"] : [type], [
    ...(isCode ? [0] : []),
    ...(isStochastic ? [1] : []),
  ]);
}

interface ScalarOptions {
  readonly guard?: string;
  /** For the functions behind the number types and `cast`. They are constexpr, and may use the host's instructions. */
  readonly isConstant?: boolean;
  readonly usesInstructions?: boolean;
}

function scalarCode(
  file: CudaFile,
  plan: Plan,
  key: string,
  isPublic: boolean,
  { isConstant = false, usesInstructions = true }: ScalarOptions,
): string {
  const { conversion, from, to, unusedInputs } = plan;
  const symbol = `${conversion.name}_bits`;
  const isUsed = (name: string): boolean => from.isWide && !unusedInputs.includes(name);
  const readsWord = isUsed("low") || isUsed("high");
  const unused = unusedInputs.map((name) => (name === "random" ? name : "bits"));
  const vendor = isPublic && vendorOverload(conversion.from, from, 1);
  return render("cuda/scalar", {
    ...plan,
    key,
    isConstant,
    host: isConstant && hostConversion(conversion),
    contract: conversion.isHelper && isConstant ? summaryOf(conversion) : plan.contract,
    name: conversion.name,
    fromType: codeType(from),
    toType: codeType(to),
    readsLow: isUsed("low"),
    readsHigh: isUsed("high"),
    unused: [...new Set(unused)].filter((name) => name === "random" || !readsWord),
    branches: (usesInstructions ? pathsOf(plan).scalar : []).map((path) => {
      const { statements, results } = printPath(file.module, path);
      return { level: path.level, statements, result: results[0] };
    }),
    body: printCuda(plan.program),
    refusals: isPublic ? refusals(plan, symbol, codeType(from), true) : "",
    vendor: vendor && { ...vendor, refusals: refusals(plan, symbol, vendor.type, false) },
  });
}

function valueCode(plan: Plan): string {
  const { conversion, from, to, isStochastic } = plan;
  const { name } = conversion;
  const parameter = from.isNative ? "value" : "bits";
  const call = (argument: string): string =>
    asValue(to, `${name}_bits(${argument}${isStochastic ? ", random" : ""})`);
  const vendor = vendorOverload(conversion.from, from, 1);
  return render("cuda/value", {
    name,
    isStochastic,
    value: (from.isNative || to.isNative) && {
      parameter,
      fromType: valueType(from),
      toType: valueType(to),
      result: call(asCode(from, parameter)),
      refusals: refusals(plan, name, valueType(from), !from.isNative || from.isFractional),
    },
    vendor: vendor && {
      ...vendor,
      toType: valueType(to),
      result: call("value"),
      refusals: refusals(plan, name, vendor.type, false),
    },
  });
}

/** Gives a reference to the function on codes. Without an owner, it is a helper. */
export function declareScalar(
  file: CudaFile,
  conversion: Conversion,
  owner: Owner | undefined,
  {
    guard = conversionGuard(conversion, `${conversion.name}_bits`),
    ...options
  }: ScalarOptions = {},
): string {
  const { name } = conversion;
  const { from, to } = sidesOf(conversion);
  const isPublic = Boolean(owner) && asksFor(conversion, "scalar");
  const key = keyOf(name, owner);
  const bits = file.module.declare({
    ...formOf(owner, isPublic, `${name}_bits`),
    guard,
    code: () => scalarCode(file, planOf(conversion), key, isPublic, options),
  });
  const hasValueForm = from.isNative || to.isNative;
  if (isPublic && (hasValueForm || vendorTypes(conversion.from))) {
    const onlyWith = hasValueForm ? undefined : vendorTypes(conversion.from)!.macro;
    file.module.declare({
      ...formOf(owner, true, name),
      guard,
      onlyWith,
      uses: [`${key}_bits`],
      code: () => valueCode(planOf(conversion)),
    });
  }
  return bits;
}
