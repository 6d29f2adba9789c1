/** Writes ts/<stem>.ts, and under wat/ the source of the WebAssembly that it embeds. */
import { formulaOf } from "../../model/formula/shorthand.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { HALF_CONVERSIONS } from "../blocks/plan.ts";
import { scriptFiles } from "../javascript/index.ts";
import type { Output } from "../output.ts";
import { declareBlock } from "./blocks.ts";
import { declareConversion } from "./conversions.ts";
import { openFile, sourceOf } from "./file.ts";
import { declareType } from "./numbers.ts";
import { declareScaled } from "./scaled.ts";

export function typescriptOutput(spec: Spec, options: EmitOptions): Output {
  const file = openFile(spec, options, ["typescript"]);
  for (const conversion of HALF_CONVERSIONS) declareConversion(file, conversion, undefined);
  for (const conversion of spec.conversions) declareConversion(file, conversion, conversion);
  for (const conversion of spec.conversions) declareScaled(file, conversion);
  for (const type of spec.types) declareType(file, type);
  for (const block of spec.blocks) declareBlock(file, formulaOf(block));
  return {
    declarations: file.module.declarations,
    async write(onProgress) {
      const source = await sourceOf(file, "typescript/file", onProgress);
      if (source === undefined) return new Map();
      const path = `ts/${spec.stem}.ts`;
      if (!options.skipsTypeCheck) (await import("./type-check.ts")).checkTypes(path, source);
      return new Map([...file.sources, ...(await scriptFiles(path, source, options))]);
    },
  };
}
