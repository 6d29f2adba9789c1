/** A spec's conversions in TypeScript. */
import type { Conversion } from "../../model/conversion.ts";
import { camelCase } from "../../model/names.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { named, type Feature, type Name, type Piece } from "../feature.ts";
import { planOf, sidesOf } from "../plan.ts";
import { kernelText } from "../wasm/kernel.ts";
import { arrayFunction, vectorFunction } from "./bulk.ts";
import { accessorName, accessors } from "./elements.ts";
import { scalarFunctions } from "./scalar.ts";
import { sharedSupport, supportNames } from "./support.ts";

export function conversionNames(conversion: Conversion): Name[] {
  const { from, to } = sidesOf(conversion);
  const spell = (suffixes: string[]): string[] =>
    suffixes.map((suffix) => camelCase(conversion.name) + suffix);
  const value = from.isNative || to.isNative ? [""] : [];
  const vectors = conversion.widths.map((width) => `X${width}`);
  return [
    ...named("public", spell(["Bits", ...value, ...vectors, "Array"]), conversion),
    ...named("file", spell(["Wasm", ...(from.isWide || to.isWide ? ["Words"] : [])]), conversion),
  ];
}

export function conversionPiece(spec: Spec, conversion: Conversion, { wasm }: EmitOptions): Piece {
  const plan = planOf(conversion);
  const vectors = conversion.widths.map((width) => vectorFunction(plan, width));
  const packed = [plan.from, plan.to].filter((side) => side.isPacked);
  return {
    code: [scalarFunctions(plan), ...vectors, arrayFunction(plan, wasm)].join("\n"),
    support: [sharedSupport(), ...packed.map(accessors)],
    kernels: wasm ? { [conversion.name]: kernelText(spec, plan) } : {},
  };
}

function helperNames(spec: Spec): string[] {
  const sides = spec.conversions.map(sidesOf).flatMap(({ from, to }) => [from, to]);
  const packings = new Set(sides.filter((side) => side.isPacked).map(accessorName));
  return [...supportNames(), ...[...packings].flatMap((name) => [`read${name}`, `write${name}`])];
}

export const typescriptConversions: Feature = {
  names: (spec) => [
    ...named("file", helperNames(spec)),
    ...spec.conversions.flatMap(conversionNames),
  ],
  pieces: (spec, options) =>
    spec.conversions.map((conversion) => () => conversionPiece(spec, conversion, options)),
};
