/** A spec's types in TypeScript. */
import { BINARY32, ones } from "../../model/format.ts";
import { camelCase, pascalCase } from "../../model/names.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import {
  conversionFrom,
  conversionsOf,
  MACHINES_BY_TARGET,
  type NumberType,
} from "../../model/type.ts";
import { printTypeScript } from "../../print/typescript.ts";
import { named, type Feature, type Name, type Piece } from "../feature.ts";
import { layoutOf, sidesOf, type Side } from "../plan.ts";
import { render } from "../templates.ts";
import { conversionNames, conversionPiece } from "../typescript/conversions.ts";
import { accessorName, accessors, ARRAY_TYPES } from "../typescript/elements.ts";
import { isExact } from "./exactness.ts";
import { factsOf } from "./facts.ts";
import { codeFunctions, functionNames, typeSummary } from "./functions.ts";

const MACHINES = MACHINES_BY_TARGET.ts;

const HELPERS = [
  "PackedArray",
  "PackedSource",
  "PackedValues",
  "PackedUnits",
  "PackedUnitsClass",
  "checkWhole",
  "isIndexBelow",
  "relativeIndex",
  "shortestDecimal",
  "withBrackets",
];

export function sideOf(type: NumberType): Side {
  return sidesOf(conversionFrom(type, "f64")).to;
}

function typeNames(type: NumberType): Name[] {
  const own = ["facts", "encode", "decode", "to_string"].map((end) => `${type.name}_${end}`);
  const names = [...own, ...functionNames(type)].map(camelCase);
  const converters = conversionsOf(type, MACHINES).flatMap(conversionNames);
  return [
    ...named("public", [...names, `${pascalCase(type.name)}Array`], type),
    ...converters.map((name) => ({ ...name, owner: type })),
  ];
}

function typePiece(spec: Spec, type: NumberType, options: EmitOptions): Piece {
  const side = sideOf(type);
  const converters = conversionsOf(type, MACHINES).map((conversion) =>
    conversionPiece(spec, conversion, options),
  );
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
    accessor: side.isPacked && accessorName(side),
  };
  return {
    code: [
      render("types/typescript/functions", context),
      render("types/typescript/array", context),
      ...converters.map((piece) => piece.code),
    ].join("\n"),
    support: [
      ...converters.flatMap((piece) => piece.support ?? []),
      ...(side.isPacked ? [accessors(side)] : []),
      render("types/typescript/support", {}),
    ],
    kernels: Object.assign({}, ...converters.map((piece) => piece.kernels)),
  };
}

function accessorNames(spec: Spec): string[] {
  const packed = spec.types.map(sideOf).filter((side) => side.isPacked);
  return packed.map(accessorName).flatMap((name) => [`read${name}`, `write${name}`]);
}

export const typescriptTypes: Feature = {
  names: (spec) => [
    ...named("file", spec.types.length > 0 ? [...HELPERS, ...accessorNames(spec)] : []),
    ...spec.types.flatMap(typeNames),
  ],
  pieces(spec, options) {
    if (spec.types.length === 0) return [];
    // A base class must come before its subclasses, so it cannot wait with the support code.
    const base = (): Piece => ({ code: render("types/typescript/packed-array", {}) });
    return [base, ...spec.types.map((type) => () => typePiece(spec, type, options))];
  },
};
