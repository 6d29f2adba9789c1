/** Describes a spec's matrix formats to program/matrices.cu, which holds their checks. */
import { blockCases } from "../../../generator/emit/golden/blocks.ts";
import type { MatrixCase } from "../../../generator/emit/golden/formula-cases.ts";
import type { Direction } from "../../../generator/kernels/frame.ts";
import { BFLOAT16, BINARY16, BINARY32, codeBits } from "../../../generator/model/format.ts";
import type { Format } from "../../../generator/model/format.ts";
import { hasForm, isRecord, type Formula } from "../../../generator/model/formula/formula.ts";
import { formulaOf } from "../../../generator/model/formula/shorthand.ts";
import { sourceFile, type Files, type Section } from "../section.ts";

/** The direction, the shape and the first known row as 64-bit numbers; then each array after its length. */
function record({ direction, rows, cols, firstRow = 0, values, stored }: MatrixCase): Uint8Array[] {
  const numbers = (...all: (number | boolean)[]): Uint8Array =>
    new Uint8Array(BigUint64Array.from(all, BigInt).buffer);
  return [
    numbers(direction === "quantize", rows, cols, firstRow),
    ...[values, ...stored].flatMap((bytes) => [numbers(bytes.length), bytes]),
  ];
}

function subject(formula: Formula, format: Format, name: string): string {
  const kind = `<narrowcast::value_format::${format.name}>`;
  const runner = (direction: Direction): string => {
    if (!hasForm(formula, direction)) return "nullptr";
    const values = `reinterpret_cast<narrowcast::value_type${kind}*>(job.arrays[0])`;
    const stored = formula.tensors.map((_, at) => `job.arrays[${at + 1}]`);
    const arrays = direction === "quantize" ? [values, ...stored] : [...stored, values];
    const args = `${arrays.join(", ")}, job.rows, job.cols`;
    const callee = `narrowcast::${formula.name}_${direction}`;
    return `[](const MatrixJob& job) {
      if (job.machine == Machine::gpu) return ${callee}_launch${kind}(${args}, nullptr);
      return ${callee}${kind}(${args}) ? cudaSuccess : cudaErrorInvalidValue;
    }`;
  };
  return `const bool ${name}_added = add_matrix({"${name}", ${codeBits(format) / 8}, ${formula.tensors.length},
    ${runner("quantize")},
    ${runner("dequantize")}});
`;
}

export const matrixSection: Section = (spec) => {
  const files: Files = new Map();
  const includes = ["matrices.cuh", `cuda/${spec.stem}.cuh`].map((path) => `#include "${path}"`);
  for (const formula of spec.blocks.map(formulaOf).filter((each) => !isRecord(each))) {
    const cases = (blockCases(formula) as MatrixCase[]).filter(({ refused }) => !refused);
    const subjects = [BINARY32, BINARY16, BFLOAT16].flatMap((format) => {
      const name = `${formula.name}_${format.name}`;
      const own = cases.filter((each) => each.format === format.name);
      if (own.length === 0) return [];
      files.set(`data/${name}.matrices`, Buffer.concat(own.flatMap(record)));
      return subject(formula, format, name);
    });
    files.set(`src/matrices-${formula.name}.cu`, sourceFile(includes, subjects));
  }
  return files;
};
