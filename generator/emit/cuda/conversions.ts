/** A spec's conversions in CUDA and host C++. */
import type { Conversion } from "../../model/conversion.ts";
import type { EmitOptions } from "../../model/spec.ts";
import { named, type Feature, type Name, type Piece } from "../feature.ts";
import { planOf, sidesOf } from "../plan.ts";
import { arrayPiece } from "./array.ts";
import { scalarPiece } from "./functions.ts";
import { launchPiece } from "./launch.ts";
import { baseSupport, randomSupport } from "./support.ts";
import { vectorPiece } from "./vectors.ts";
import { vendorTypes } from "./vendor.ts";

export function conversionNames(conversion: Conversion): Name[] {
  const { from, to } = sidesOf(conversion);
  const vectors = conversion.widths.map((width) => `_x${width}`);
  const suffixes = [
    "_bits",
    ...(from.isNative || to.isNative || vendorTypes(conversion.from) ? [""] : []),
    ...vectors,
    "_array",
    "_launch",
  ];
  const names = suffixes.map((suffix) => conversion.name + suffix);
  return named("public", names, conversion);
}

export function conversionPiece(conversion: Conversion, options: EmitOptions): Piece {
  const plan = planOf(conversion);
  const pieces = [scalarPiece, vectorPiece, arrayPiece, launchPiece].map((make) =>
    make(plan, options),
  );
  return {
    code: pieces.map(({ code }) => code).join("\n"),
    support: [
      baseSupport(options),
      ...(plan.isStochastic ? [randomSupport(options)] : []),
      ...pieces.flatMap(({ support }) => support ?? []),
    ],
  };
}

export const cudaConversions: Feature = {
  names: (spec) => [
    ...named("file", ["vec", "detail"]),
    ...spec.conversions.flatMap(conversionNames),
  ],
  pieces: (spec, options) =>
    spec.conversions.map((conversion) => () => conversionPiece(conversion, options)),
};
