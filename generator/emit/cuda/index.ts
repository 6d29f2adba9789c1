/** Writes cuda/<stem>.cuh, which compiles as CUDA and as plain C++. */
import { formulaOf } from "../../model/formula/shorthand.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { HALF_CONVERSIONS } from "../blocks/plan.ts";
import type { Output } from "../output.ts";
import { declareBlock } from "./blocks.ts";
import { offerBuiltIns } from "./built-in-casts.ts";
import { declareCast } from "./cast.ts";
import { declareConversion } from "./conversions.ts";
import { openCuda } from "./file.ts";
import { headerOf } from "./header.ts";
import { declareType } from "./numbers.ts";
import { declareSingles } from "./operations.ts";
import { declareScaled } from "./scaled.ts";
import { declareRegisterValues } from "./writers.ts";

export function cudaOutput(spec: Spec, options: EmitOptions): Output {
  const file = openCuda(spec, options);
  for (const conversion of HALF_CONVERSIONS) declareConversion(file, conversion, undefined);
  const builtIns: string[] = [];
  for (const conversion of spec.conversions) {
    declareConversion(file, conversion, conversion);
    declareScaled(file, conversion);
    declareCast(file, conversion, builtIns);
  }
  for (const type of spec.types) declareType(file, type, builtIns);
  builtIns.push(...offerBuiltIns(file));
  declareSingles(file);
  declareRegisterValues(file);
  for (const block of spec.blocks) declareBlock(file, formulaOf(block));
  return {
    declarations: file.module.declarations,
    async write(onProgress) {
      const header = await headerOf(file, onProgress);
      return new Map(header === undefined ? [] : [[`cuda/${spec.stem}.cuh`, header]]);
    },
  };
}
