/** A block format in TypeScript. */
import { bandRowsOf } from "../../algorithms/bands.ts";
import { tensorScaleProgram } from "../../algorithms/blocks/index.ts";
import { withoutIdleEnd, type KernelFunction } from "../../ir/kernel/function.ts";
import type { Direction } from "../../kernels/frame.ts";
import { checkKernel, sizesKernel, spansKernel, type CheckKind } from "../../kernels/shape.ts";
import { entryKey } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import {
  drawsRandom,
  hasForm,
  isRecord,
  shorthandOf,
  takesTensorScale,
} from "../../model/formula/formula.ts";
import type { Formula, MatrixFormula, RecordFormula } from "../../model/formula/formula.ts";
import { camelCase, pascalCase } from "../../model/names.ts";
import { printTypeScript } from "../../print/typescript.ts";
import { serialKernel } from "../../schedule/serial.ts";
import { contractOf, decodingSummary, DIRECTIONS, factsOf, stepsOf } from "../blocks/plan.ts";
import { formOf } from "../output.ts";
import { parametersOf } from "../plan.ts";
import { render } from "../templates.ts";
import { blockModule, type BlockModule } from "../wasm/blocks.ts";
import { declareWasm } from "./conversions.ts";
import { declareKernel, exportIf, type TypeScriptFile } from "./file.ts";

/** What the TypeScript and WebGPU files say alike about a record format. */
export function recordContext(formula: RecordFormula): object {
  const facts = factsOf(formula);
  const isWrapped = facts.isInterleaved && facts.hasTensorScale;
  const [bytes, separate] = [refer("AnyBytes"), refer("SeparateBlocks")];
  const storedType = facts.isInterleaved ? bytes : `${separate}<${bytes}>`;
  const withScale = (stored: string): string =>
    facts.hasTensorScale
      ? `${isWrapped ? `{ readonly blocks: ${stored} }` : stored} & ${refer("TensorScaled")}`
      : stored;
  return {
    ...facts,
    storedType,
    isWrapped,
    sourceType: withScale(storedType),
    resultType: withScale(facts.isInterleaved ? "Uint8Array" : separate),
  };
}

/** The same for a matrix format. */
export function matrixContext(
  file: TypeScriptFile,
  formula: MatrixFormula,
  direction: Direction,
): object {
  const name = camelCase(formula.name);
  const keys = formula.tensors.map(({ key }) => JSON.stringify(key));
  const declare = (end: string, kernel: KernelFunction | undefined): string | undefined =>
    kernel && declareKernel(file, name + end, () => withoutIdleEnd(kernel), formula);
  const check = (kind: CheckKind): string | undefined =>
    declare(`Check${pascalCase(kind)}`, checkKernel(formula, kind, file.dialect));
  const hasTensorScale = takesTensorScale(formula);
  const isStochastic = direction === "quantize" && drawsRandom(formula);
  return {
    hasTensorScale,
    isStochastic,
    optionNames: [
      ...(hasTensorScale ? ['"tensorScale"'] : []),
      ...(isStochastic ? ['"seed"', '"startIndex"'] : []),
    ],
    optionTypes:
      (hasTensorScale ? ` & Partial<${refer("TensorScaled")}>` : "") +
      (isStochastic ? ` & Pick<${refer("ArrayOptions")}, "seed" | "startIndex">` : ""),
    keys: `[${keys.join(", ")}]`,
    keyType: keys.join(" | "),
    limits: formula.extent,
    sizes: declare("Sizes", sizesKernel(formula, file.dialect)),
    checkShape: check(direction === "quantize" ? "stores" : "shape"),
    checkData: direction === "dequantize" && check("data"),
  };
}

export function declareTensorScale({ module }: TypeScriptFile, formula: Formula): void {
  if (!takesTensorScale(formula) || !hasForm(formula, "quantize")) return;
  const name = camelCase(formula.name);
  module.declare({
    ...formOf(formula, true, `${name}TensorScale`),
    code: () =>
      render("typescript/tensor-scale", {
        name,
        body: printTypeScript(tensorScaleProgram(shorthandOf(formula)!)),
      }),
  });
}

export function declareBlock(file: TypeScriptFile, formula: Formula): void {
  const { module, options, spec, dialect } = file;
  const name = camelCase(formula.name);
  let built: BlockModule | undefined;
  const wasm = (): BlockModule => (built ??= blockModule(spec, formula));
  const base64 = declareWasm(file, formula.name, formula, () => wasm().text);

  const code = (direction: Direction): string => {
    const context = {
      name,
      key: entryKey(name),
      contract: contractOf(formula),
      summary: decodingSummary(
        formula,
        `The values that \`${name}Quantize\` stored, as f32 unless \`options.format\` says otherwise.`,
      ),
      kernel: declareKernel(
        file,
        `${name}${pascalCase(direction)}Serial`,
        () => withoutIdleEnd(serialKernel(formula, direction, dialect)),
        formula,
      ),
      wasm: options.wasm && { base64, scratchBytes: wasm().scratchBytes },
    };
    if (isRecord(formula))
      return render(`typescript/${direction}`, {
        ...context,
        ...recordContext(formula),
        records: options.wasm ? wasm().records[direction] : 1,
      });
    const spans = declareKernel(
      file,
      `${name}Spans`,
      () => withoutIdleEnd(spansKernel(formula as MatrixFormula, dialect)),
      formula,
    );
    return render(`typescript/matrix-${direction}`, {
      ...context,
      ...matrixContext(file, formula as MatrixFormula, direction),
      spans,
      bandRows: direction === "quantize" && bandRowsOf(formula as MatrixFormula),
    });
  };
  for (const direction of DIRECTIONS.filter((each) => hasForm(formula, each))) {
    module.declare({
      ...formOf(formula, true, name + pascalCase(direction)),
      code: () => code(direction),
    });
  }
  declareTensorScale(file, formula);
  for (const { step, summary, isWanted, program } of stepsOf(formula)) {
    const symbol = name + pascalCase(step);
    module.declare({
      ...formOf(formula, isWanted, symbol),
      code() {
        const built = program({ strategy: "integer", multiplies: true, branches: true });
        return render("typescript/step", {
          name: symbol,
          summary,
          export: exportIf(isWanted),
          parameters: parametersOf(built),
          body: printTypeScript(built),
        });
      },
    });
  }
}
