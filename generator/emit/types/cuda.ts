/** A spec's types in CUDA and host C++. */
import { BINARY32 } from "../../model/format.ts";
import type { EmitOptions } from "../../model/spec.ts";
import { codeHolder } from "../../model/storage.ts";
import { conversionsOf, MACHINES_BY_TARGET, type NumberType } from "../../model/type.ts";
import { printCuda } from "../../print/cuda.ts";
import { scalarPiece } from "../cuda/functions.ts";
import { wrapperBlock } from "../cuda/hardware/print.ts";
import { baseSupport, supportBlock } from "../cuda/support.ts";
import { C_TYPES, codeType } from "../cuda/types.ts";
import { named, type Feature, type Name, type Piece } from "../feature.ts";
import { planOf } from "../plan.ts";
import { commentLines, render } from "../templates.ts";
import { castSupport, formatTag, optionArguments } from "./cast.ts";
import { isExact } from "./exactness.ts";
import { factsOf, type Fact } from "./facts.ts";
import { codeFunctions, functionNames, typeSummary } from "./functions.ts";
import { arithmeticBranches } from "./hardware.ts";
import { limitsOf } from "./limits.ts";
import { sideOf } from "./typescript.ts";

const MACHINES = MACHINES_BY_TARGET.cuda;

/** Any header of the run may be included beside these, so no spec may use their names. */
const HELPERS = ["number", "packed_ref", "const_packed_ref", "element_at"];

/** A type called `less` would have a function that its own traits hide. */
const MEMBERS = ["less_equal", "greater_equal"];

/** windows.h and others define these as macros, which parentheses keep out. */
const COMMON_MACROS = ["min", "max", "abs"];

const FACT_TYPES: Record<Fact["kind"], string> = {
  flag: "bool",
  count: "int",
  code: "unsigned",
  real: "double",
  whole: "long long",
};

function typeNames(type: NumberType): Name[] {
  const converters = conversionsOf(type, MACHINES).flatMap(({ name }) => [`${name}_bits`, name]);
  return named("public", [`${type.name}_t`, ...functionNames(type), ...converters], type);
}

function typePiece(type: NumberType, options: EmitOptions): Piece {
  const { name, format } = type;
  const plans = conversionsOf(type, MACHINES).map(planOf);
  const scalars = plans.map((plan) => scalarPiece(plan, options));
  const functions = codeFunctions(type, printCuda).map((each) => ({
    ...each,
    member: COMMON_MACROS.includes(each.operation) ? `(${each.operation})` : each.operation,
    branches: arithmeticBranches(type, each.operation),
  }));
  const instructions = functions.flatMap(({ branches }) =>
    branches.map((each) => each.instruction),
  );
  const context = {
    name,
    functions,
    facts: factsOf(type).map((fact) => ({ ...fact, type: FACT_TYPES[fact.kind] })),
    limits: limitsOf(type),
    storage: C_TYPES[codeHolder(format)],
    highFirst: sideOf(type).highFirst,
    isExactInFloat: isExact(format, BINARY32),
    tag: formatTag(format),
    options: optionArguments(type),
    converters: plans.map(({ conversion, from, to }) => ({
      name: conversion.name,
      member: conversion.name.slice(name.length + 1),
      fromType: codeType(from),
      toType: codeType(to),
    })),
  };
  return {
    code: [
      `${commentLines(typeSummary(type), "// ")}\n`,
      ...scalars.map((piece) => piece.code),
      render("types/cuda/functions", context),
      render("types/cuda/traits", context),
    ].join("\n"),
    support: [
      baseSupport(options),
      ...scalars.flatMap((piece) => piece.support ?? []),
      ...(instructions.length > 0 ? [supportBlock("cuda/hardware", options)] : []),
      ...instructions.map((instruction) => wrapperBlock(instruction, options)),
      castSupport(options),
      supportBlock("types/cuda/number", options),
      supportBlock("types/cuda/reference", options),
    ],
  };
}

export const cudaTypes: Feature = {
  names: (spec) => [...named("file", [...HELPERS, ...MEMBERS]), ...spec.types.flatMap(typeNames)],
  pieces: (spec, options) => spec.types.map((type) => () => typePiece(type, options)),
};
