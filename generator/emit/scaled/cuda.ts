/** The scaled forms of a conversion in CUDA and host C++. */
import { productProgram, scaledKernel, stagesOf } from "../../algorithms/scaled.ts";
import type { Cast } from "../../model/conversion.ts";
import type { EmitOptions } from "../../model/spec.ts";
import { printCuda } from "../../print/cuda.ts";
import { accessor } from "../cuda/array.ts";
import { avx2LoopsOf, avx2Support } from "../cuda/avx2.ts";
import { amaxSupport, floatSupport } from "../cuda/float.ts";
import { scalarPiece } from "../cuda/functions.ts";
import { layoutType } from "../cuda/launch.ts";
import { C_TYPES } from "../cuda/types.ts";
import { named, type Piece } from "../feature.ts";
import { planOf } from "../plan.ts";
import { render } from "../templates.ts";
import { hasAmax, scaledFeature, type ScaledPlan } from "./plan.ts";

/** The stages are conversions of their own, so that the device uses its instructions for them. */
function stagePieces({ conversion }: ScaledPlan, options: EmitOptions): Piece[] {
  const { widen, narrow } = stagesOf(conversion);
  const piece = (cast: Cast, end: string): Piece => {
    const packing = { from: "padded", to: "padded" } as const;
    return scalarPiece(
      planOf({ ...cast, name: `${conversion.name}_${end}`, packing, widths: [] }),
      options,
      false,
    );
  };
  return widen ? [piece(widen, "widen"), piece(narrow, "narrow")] : [];
}

export const cudaScaled = scaledFeature({
  helpers: () => [],

  names(conversion) {
    const amax = hasAmax(conversion) ? ["amax", "amax_launch"] : [];
    const ends = ["scaled_bits", "scaled_array", "scaled_launch", ...amax];
    const spell = (end: string): string => `${conversion.name}_${end}`;
    return [
      ...named("public", ends.map(spell), conversion),
      ...named("private", ["scaled", "widen", "narrow"].map(spell), conversion),
    ];
  },

  piece(plan, options) {
    const { conversion, from, to } = plan;
    const stages = stagePieces(plan, options);
    const simdLoops = avx2LoopsOf(plan, scaledKernel(conversion, "avx2"), 32);
    const code = render("scaled/cuda", {
      ...plan,
      name: conversion.name,
      stages: stages.map(({ code }) => code),
      product: printCuda(productProgram(conversion)),
      simdLoops,
      srcType: C_TYPES[from.unitType],
      dstType: C_TYPES[to.unitType],
      codeType: C_TYPES[`u${from.unitBits}`],
      read: accessor(from, "read_packed", "load"),
      write: accessor(to, "append_packed", "store"),
      layouts: [from, to].map(layoutType),
    });
    const support = [
      ...(plan.hasAmax ? amaxSupport : floatSupport)(options),
      ...stages.flatMap((stage) => stage.support ?? []),
      ...(simdLoops.length > 0 ? [avx2Support(options)] : []),
    ];
    return { code, support };
  },
});
