/** A spec's types in TypeScript. */
import { BINARY32, ones } from "../../model/format.ts";
import { camelCase, pascalCase } from "../../model/names.ts";
import { conversionsOf, MACHINES_BY_TARGET, type NumberType } from "../../model/type.ts";
import { printTypeScript } from "../../print/typescript.ts";
import { formOf } from "../output.ts";
import { layoutOf } from "../plan.ts";
import { render } from "../templates.ts";
import { isExact } from "../types/exactness.ts";
import { factsOf } from "../types/facts.ts";
import { codeFunctions, functionNames, sideOf, typeSummary } from "../types/functions.ts";
import { declareConversion } from "./conversions.ts";
import { accessorsOf, ARRAY_TYPES } from "./elements.ts";
import type { TypeScriptFile } from "./file.ts";

function typeCode(type: NumberType): string {
  const side = sideOf(type);
  const context = {
    name: camelCase(type.name),
    className: `${pascalCase(type.name)}Array`,
    summary: typeSummary(type),
    facts: factsOf(type).map((fact) => ({ ...fact, name: camelCase(fact.name) })),
    functions: codeFunctions(type, printTypeScript, camelCase),
    isFloat: type.format.kind === "float",
    decoder: isExact(type.format, BINARY32) ? "AsF32" : "AsF64",
    side,
    layout: layoutOf(side),
    mask: `0x${ones(side.codeBits).toString(16)}`,
    isWord: side.codeBits === 32,
    hasSpareBits: side.codeBits < side.storedBits,
    units: ARRAY_TYPES[`u${side.unitBits}`],
    // The converters hold whole-byte signed integers as values.
    signedUnits: side.unitType.startsWith("i") && ARRAY_TYPES[side.unitType],
    accessor: side.isPacked && accessorsOf(side),
  };
  return [render("typescript/number", context), render("typescript/number-array", context)].join(
    "\n",
  );
}

export function declareType(file: TypeScriptFile, type: NumberType): void {
  const own = ["facts", "encode", "decode", "to_string"].map((end) => `${type.name}_${end}`);
  const names = [...own, ...functionNames(type)].map(camelCase);
  file.module.declare({
    ...formOf(type, true, ...names, `${pascalCase(type.name)}Array`),
    code: () => typeCode(type),
  });
  for (const conversion of conversionsOf(type, MACHINES_BY_TARGET.ts))
    declareConversion(file, conversion, type);
}
