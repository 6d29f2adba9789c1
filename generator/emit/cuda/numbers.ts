/** A spec's types in CUDA and host C++. */
import { entryKey } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { BINARY32 } from "../../model/format.ts";
import { codeHolder } from "../../model/storage.ts";
import { conversionsOf, MACHINES_BY_TARGET, type NumberType } from "../../model/type.ts";
import { printCuda } from "../../print/cuda.ts";
import { formOf } from "../output.ts";
import { sidesOf } from "../plan.ts";
import { commentLines, render } from "../templates.ts";
import { isCoarse, isExact } from "../types/exactness.ts";
import { factsOf, type Fact } from "../types/facts.ts";
import {
  codeFunctions,
  functionNames,
  sideOf,
  typeSummary,
  type CodeFunction,
} from "../types/functions.ts";
import { offerType } from "./built-in-casts.ts";
import type { CudaFile } from "./file.ts";
import { declareScalar } from "./functions.ts";
import { formatId, typeGuard } from "./guards.ts";
import { deviceBranches, hasHalfInstructions } from "./hardware/arithmetic.ts";
import { hostArithmetic } from "./hardware/host.ts";
import { limitsOf } from "./limits.ts";
import { refusingFractions, unlessUnchecked } from "./refusals.ts";
import { declarePairs } from "./operations.ts";
import { formatTag, optionArguments } from "./tags.ts";
import { C_TYPES, codeType } from "./types.ts";

const MACHINES = MACHINES_BY_TARGET.cuda;

/** windows.h and others define these as macros, which parentheses keep out. */
const COMMON_MACROS = ["min", "max", "abs"];

const FACT_TYPES: Record<Fact["kind"], string> = {
  flag: "bool",
  count: "int",
  code: "unsigned",
  real: "double",
  whole: "long long",
};

function functionsCode(
  file: CudaFile,
  type: NumberType,
  functions: readonly CodeFunction[],
): string {
  const overloads = functions.flatMap(({ name, parameters }) =>
    refusingFractions(
      name,
      parameters.map(() => "unsigned"),
      [...parameters.keys()],
    ),
  );
  const context = {
    functions: functions.map((each) => ({
      ...each,
      branches: deviceBranches(file, type, each.operation),
      host: hostArithmetic(type, each.operation),
    })),
    refusals: unlessUnchecked(overloads),
  };
  return `${commentLines(typeSummary(type), "// ")}\n\n${render("cuda/number", context)}`;
}

function traitsCode(
  file: CudaFile,
  type: NumberType,
  traits: string,
  functions: readonly CodeFunction[],
): string {
  const { name, format } = type;
  const hasPairs = hasHalfInstructions(type);
  return render("cuda/traits", {
    traits,
    functions: [
      ...functions.map(({ name: symbol, operation, parameters }) => ({
        parameters,
        member: COMMON_MACROS.includes(operation) ? `(${operation})` : operation,
        callee: refer(entryKey(symbol)),
      })),
      ...(hasPairs ? declarePairs(file, type, functions) : []),
    ],
    hasPairs,
    isCoarse: isCoarse(format),
    formatId: formatId(format),
    facts: factsOf(type).map((fact) => ({ ...fact, type: FACT_TYPES[fact.kind] })),
    limits: limitsOf(type),
    storage: C_TYPES[codeHolder(format)],
    highFirst: sideOf(type).highFirst,
    isExactInFloat: isExact(format, BINARY32),
    tag: formatTag(format),
    options: optionArguments(type),
    converters: conversionsOf(type, MACHINES).map((conversion) => ({
      member: conversion.name.slice(name.length + 1),
      fromType: codeType(sidesOf(conversion).from),
      callee: refer(entryKey(`${conversion.name}_bits`)),
    })),
  });
}

/** `builtIns` are the keys of the conversions that `cast` always has. */
export function declareType(file: CudaFile, type: NumberType, builtIns: readonly string[]): void {
  const { module } = file;
  const guard = typeGuard(type);
  let built: CodeFunction[] | undefined;
  const functions = (): CodeFunction[] => (built ??= codeFunctions(type, printCuda));
  // Its name says what it means, so that the type is the same one in every object.
  const traits: string = module.declare({
    names: [`traits_of_${guard}`],
    visibility: "private",
    place: "shared",
    guard,
    uses: ["number"],
    brings: offerType(file, type),
    code: () => traitsCode(file, type, traits, functions()),
  });
  module.declare({
    ...formOf(type, true, `${type.name}_t`),
    place: "exports",
    brings: builtIns,
    guard,
    code: () => `using ${type.name}_t = ${refer("number")}<${traits}>;`,
  });
  for (const conversion of conversionsOf(type, MACHINES))
    declareScalar(file, conversion, type, { guard, isConstant: true });
  module.declare({
    ...formOf(type, true, ...functionNames(type)),
    guard,
    code: () => functionsCode(file, type, functions()),
  });
}
