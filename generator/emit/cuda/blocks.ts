/** A block format in CUDA and host C++. */
import { tensorScaleProgram } from "../../algorithms/blocks/index.ts";
import type { KernelFunction } from "../../ir/kernel/function.ts";
import { refer } from "../../link/reference.ts";
import { BINARY32, type Format } from "../../model/format.ts";
import { hasForm, isRecord, shorthandOf, takesTensorScale } from "../../model/formula/formula.ts";
import type { Formula, MatrixFormula, RecordFormula } from "../../model/formula/formula.ts";
import { printCuda } from "../../print/cuda.ts";
import { blockDecoder, hasWordDecoder, shiftsInWord, wordDecoder } from "../../schedule/blocks.ts";
import { DIRECTIONS, HALF_FORMATS, wordSummary } from "../blocks/plan.ts";
import { formOf } from "../output.ts";
import { render } from "../templates.ts";
import type { Condition } from "./conditions.ts";
import { declareKernel, type CudaFile } from "./file.ts";
import { blockGuard } from "./guards.ts";
import * as matrices from "./matrices.ts";
import { declareReaders } from "./readers.ts";
import * as records from "./records.ts";
import { takesCodes } from "./refusals.ts";
import { deviceSearch, hostSearch } from "./scaled.ts";
import { structCode } from "./steps.ts";
import { encodeBlockCode } from "./writers.ts";

/** A decoder for a kernel of the user's own, whose first parameter is given. */
function decoderCode(
  file: CudaFile,
  formula: RecordFormula,
  name: string,
  first: [type: string, name: string],
  summary: string,
  count: number,
  build: () => KernelFunction,
): string {
  const isScaled = takesTensorScale(formula);
  const given = [
    first,
    ...(shorthandOf(formula) ? [["unsigned", "scale"]] : []),
    ...(isScaled ? [["float", "tensor_scale"]] : []),
  ] as [string, string][];
  const types = given.map(([type]) => type);
  return render("cuda/decoder", {
    name,
    summary,
    count,
    callee: declareKernel(file, `${name}_bits`, "both", build, formula),
    parameters: given.map((pair) => pair.join(" ")),
    arguments: given.map(([type, parameter]) =>
      type === "float" ? `${refer("bit_cast")}<unsigned>(${parameter})` : parameter,
    ),
    refusals: takesCodes(
      name,
      types,
      [...types.keys()].filter((at) => types[at] === "unsigned"),
    ),
  });
}

export function declareBlock(file: CudaFile, formula: Formula): void {
  const { name } = formula;
  const block = shorthandOf(formula);
  const declare = (
    end: string,
    code: (symbol: string) => string,
    when?: Condition,
    meaning = end,
  ): unknown =>
    file.module.declare({
      ...formOf(formula, true, `${name}_${end}`),
      guard: blockGuard(formula, `${name}_${meaning}`),
      when,
      code: () => code(`${name}_${end}`),
    });

  // Its steps depend on what was asked for.
  if (block)
    declare(
      "block",
      () => structCode(file, formula, block),
      undefined,
      ["block", ...(formula.only?.toSorted() ?? [])].join("_"),
    );
  if (isRecord(formula)) {
    if (block && hasWordDecoder(block) && hasForm(formula, "reader")) {
      declare("decode_word", (symbol) => {
        const { length } = shiftsInWord(block);
        return decoderCode(
          file,
          formula,
          symbol,
          ["unsigned", "word"],
          wordSummary(block, length),
          length,
          () => wordDecoder(block, file.host),
        );
      });
    }
    if (hasForm(formula, "reader")) {
      const summary = `The values of one block, from ${block ? "the bytes of its elements" : "its bytes"}.`;
      declare("decode_block", (symbol) =>
        decoderCode(
          file,
          formula,
          symbol,
          ["const unsigned char*", block ? "elements" : "bytes"],
          summary,
          formula.extent,
          () => blockDecoder(formula, file.host),
        ),
      );
    }
  }

  declareReaders(file, formula);
  if (isRecord(formula) && hasForm(formula, "quantize"))
    declare("encode_block", (symbol) => encodeBlockCode(file, formula, symbol));

  const findsScale = block && takesTensorScale(formula) && hasForm(formula, "quantize");
  const searches = (search: (file: CudaFile, format: Format) => string): object[] =>
    [BINARY32, ...HALF_FORMATS.map(({ widen }) => widen.from)].map((format) => ({
      format: format.name,
      search: search(file, format),
    }));
  const directions = DIRECTIONS.filter((direction) => hasForm(formula, direction));
  if (findsScale) {
    declare("tensor_scale", () =>
      render("cuda/tensor-scale", { name, body: printCuda(tensorScaleProgram(block)) }),
    );
    declare(
      "amax",
      () => render("cuda/block-amax", { name, searches: searches(hostSearch) }),
      "host",
    );
  }
  for (const direction of directions) {
    declare(
      direction,
      () =>
        isRecord(formula)
          ? records.hostCode(file, formula, direction)
          : matrices.hostCode(file, formula as MatrixFormula, direction),
      "host",
    );
  }
  if (findsScale)
    declare(
      "amax_launch",
      () => render("cuda/block-amax-launch", { name, searches: searches(deviceSearch) }),
      "launch",
    );
  for (const direction of directions) {
    declare(
      `${direction}_launch`,
      () =>
        isRecord(formula)
          ? records.launchCode(file, formula, direction)
          : matrices.launchCode(file, formula as MatrixFormula, direction),
      "launch",
    );
  }
}
