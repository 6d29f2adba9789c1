/** Describes a spec's matrix formats to program/matrices.cu, which holds their checks. */
import { floatBits } from "../../../generator/algorithms/binary32.ts";
import { blockCases } from "../../../generator/emit/golden/blocks.ts";
import type { MatrixCase } from "../../../generator/emit/golden/formula-cases.ts";
import type { Direction } from "../../../generator/kernels/frame.ts";
import { BFLOAT16, BINARY16, BINARY32, codeBits } from "../../../generator/model/format.ts";
import type { Format } from "../../../generator/model/format.ts";
import { boundsIn, exactly } from "../../../generator/model/formula/bounds.ts";
import {
  bytesOf,
  drawsRandom,
  hasForm,
  isRecord,
  takesTensorScale,
} from "../../../generator/model/formula/formula.ts";
import type { Formula, MatrixFormula } from "../../../generator/model/formula/formula.ts";
import { formulaOf } from "../../../generator/model/formula/shorthand.ts";
import { numbers, sized, sourceFile, type Files, type Section } from "../section.ts";
import { typicalInputs } from "./vectors.ts";

type Case = MatrixCase & Partial<Record<"tensorScale" | "seed" | "startIndex", number>>;

const TIMED_SIDE = 2 ** 14;

/** The direction, the shape, the first known row, the tensor scale and the random stream; then each array. */
function record(known: Case): Uint8Array[] {
  const { direction, rows, cols, firstRow = 0, tensorScale = 1, seed = 0, startIndex = 0 } = known;
  const scaleBits = Number(floatBits(tensorScale));
  return [
    numbers(direction === "quantize", rows, cols, firstRow, scaleBits, seed, startIndex),
    ...[known.values, ...known.stored].flatMap(sized),
  ];
}

/** The shape that is timed, of 2^28 values where the format's limits allow; then each tensor's bytes. */
function timedSizes({ extent, tensors }: MatrixFormula): number[] {
  const cols = extent.cols ?? Math.min(TIMED_SIDE, extent.side);
  const rows = Math.min(Math.floor(Math.min(TIMED_SIDE ** 2, extent.values) / cols), extent.side);
  const of = boundsIn({ rows: exactly(rows), cols: exactly(cols) });
  return [rows, cols, ...tensors.map((tensor) => of(bytesOf(tensor)).lo)];
}

function subject(formula: Formula, format: Format, name: string): string {
  const kind = `<narrowcast::value_format::${format.name}>`;
  const runner = (direction: Direction): string => {
    if (!hasForm(formula, direction)) return "nullptr";
    const values = `reinterpret_cast<narrowcast::value_type${kind}*>(job.arrays[0])`;
    const stored = formula.tensors.map((_, at) => `job.arrays[${at + 1}]`);
    const arrays = direction === "quantize" ? [values, ...stored] : [...stored, values];
    const args = `${arrays.join(", ")}, job.rows, job.cols${takesTensorScale(formula) ? ", job.tensor_scale" : ""}`;
    const counter = direction === "quantize" && drawsRandom(formula) ? ", job.seed, job.start" : "";
    const callee = `narrowcast::${formula.name}_${direction}`;
    return `[](const MatrixJob& job) {
      if (job.machine == Machine::gpu) return ${callee}_launch${kind}(${args}, nullptr${counter});
      return ${callee}${kind}(${args}${counter}) ? cudaSuccess : cudaErrorInvalidValue;
    }`;
  };
  return `const bool ${name}_added = add_matrix({"${name}", ${codeBits(format) / 8}, ${formula.tensors.length},
    ${runner("quantize")},
    ${runner("dequantize")},
    {${timedSizes(formula as MatrixFormula).join(", ")}}});
`;
}

export const matrixSection: Section = (spec) => {
  const files: Files = new Map();
  const includes = ["matrices.cuh", `cuda/${spec.stem}.cuh`].map((path) => `#include "${path}"`);
  for (const formula of spec.blocks.map(formulaOf).filter((each) => !isRecord(each))) {
    const cases = (blockCases(formula) as Case[]).filter(
      ({ refused, direction }) => !refused && hasForm(formula, direction),
    );
    const subjects = [BINARY32, BINARY16, BFLOAT16].flatMap((format) => {
      const name = `${formula.name}_${format.name}`;
      const own = cases.filter((each) => each.format === format.name);
      if (own.length === 0) return [];
      files.set(`data/${name}.matrices`, Buffer.concat(own.flatMap(record)));
      files.set(`data/${name}.typical`, typicalInputs(format));
      return subject(formula, format, name);
    });
    files.set(`src/matrices-${formula.name}.cu`, sourceFile(includes, subjects));
  }
  return files;
};
