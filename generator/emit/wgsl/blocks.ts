/** A block format in WGSL: a shorthand's steps, and the decoders for a shader of the user's own. */
import { functionOf, isBuffer, resultOf, type KernelFunction } from "../../ir/kernel/function.ts";
import type { Buffer } from "../../ir/node.ts";
import { entryKey } from "../../link/module.ts";
import { hasForm, isRecord, shorthandOf, type Formula } from "../../model/formula/formula.ts";
import { snakeCase } from "../../model/names.ts";
import { blockDecoder, hasWordDecoder, shiftsInWord, wordDecoder } from "../../schedule/blocks.ts";
import { contractOf, stepsOf, wordSummary } from "../blocks/plan.ts";
import { formOf } from "../output.ts";
import { commentLines, render } from "../templates.ts";
import { wgslFunction, type WgslFile } from "./file.ts";

/** The same decoder on WGSL's own floats. */
function floatDecoder(name: string, kernel: KernelFunction): string {
  const parameters = kernel.parameters.map((argument) => {
    const parameter = snakeCase(isBuffer(argument) ? argument.name : argument.text!);
    if (parameter === "tensor_scale")
      return { declared: `${parameter}: f32`, passed: `bitcast<u32>(${parameter})` };
    return {
      declared: `${parameter}: ${isBuffer(argument) ? `array<u32, ${argument.length}>` : "u32"}`,
      passed: parameter,
    };
  });
  const count = (resultOf(kernel) as Buffer).length;
  return render("wgsl/floats", {
    name,
    key: entryKey(name),
    count,
    parameters: parameters.map(({ declared }) => declared),
    arguments: parameters.map(({ passed }) => passed),
  });
}

export function declareBlock(file: WgslFile, formula: Formula): void {
  const { module, options, dialect } = file;
  const name = options.wgslPrefix + formula.name;
  const block = shorthandOf(formula);
  let isFirst = true;
  const declare = (symbol: string, isWanted: boolean, code: () => string): void => {
    const hasContract = isFirst && isWanted;
    isFirst &&= !isWanted;
    module.declare({
      ...formOf(formula, isWanted, symbol),
      code: () => (hasContract ? `${commentLines(contractOf(formula), "// ")}\n\n` : "") + code(),
    });
  };
  for (const { step, summary, isWanted, program } of stepsOf(formula)) {
    declare(`${name}_${step}`, isWanted, () =>
      wgslFunction(
        file,
        `${name}_${step}`,
        summary,
        functionOf(program({ strategy: "integer", multiplies: false })),
      ),
    );
  }
  if (!isRecord(formula) || !hasForm(formula, "reader")) return;

  const declareDecoder = (
    unit: string,
    summary: () => string,
    build: () => KernelFunction,
  ): void => {
    const symbol = `${name}_decode_${unit}`;
    declare(`${symbol}_bits`, true, () =>
      wgslFunction(file, `${symbol}_bits`, summary(), build(), formula),
    );
    declare(symbol, true, () => floatDecoder(symbol, build()));
  };
  if (block && hasWordDecoder(block))
    declareDecoder(
      "word",
      () => wordSummary(block, shiftsInWord(block).length),
      () => wordDecoder(block, dialect),
    );
  declareDecoder(
    "block",
    () => `The values of one block, from the words of its ${block ? "elements" : "bytes"}.`,
    () => blockDecoder(formula, dialect),
  );
}
