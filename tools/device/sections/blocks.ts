/** Describes a spec's record formats to program/blocks.cu, which holds their checks. */
import { blockCases } from "../../../generator/emit/golden/blocks.ts";
import type { BlockCase } from "../../../generator/emit/golden/shorthand-cases.ts";
import type { Direction } from "../../../generator/kernels/frame.ts";
import { BFLOAT16, BINARY16, BINARY32, codeBits } from "../../../generator/model/format.ts";
import type { Format } from "../../../generator/model/format.ts";
import {
  drawsRandom,
  hasForm,
  isRecord,
  recordBytes,
  takesTensorScale,
  type RecordFormula,
} from "../../../generator/model/formula/formula.ts";
import { formulaOf } from "../../../generator/model/formula/shorthand.ts";
import { sourceFile, type Files, type Section } from "../section.ts";
import { amaxSubject } from "./amax.ts";
import { typicalInputs } from "./vectors.ts";

/** Five 64-bit numbers, then the values and the stored arrays. */
function record(known: BlockCase): Uint8Array[] {
  const { direction, count, tensorScale = 1, seed = 0, startIndex = 0 } = known;
  const scaleBits = new Uint32Array(Float32Array.of(tensorScale).buffer)[0]!;
  const head = BigUint64Array.from(
    [direction === "quantize", count, scaleBits, seed, startIndex],
    BigInt,
  );
  return [new Uint8Array(head.buffer), known.values, ...known.stored];
}

function subject(formula: RecordFormula, format: Format, name: string): string {
  const kind = `<narrowcast::value_format::${format.name}>`;
  const type = `narrowcast::value_type${kind}`;
  const [scaleStride, elementStride = 0] = formula.tensors.map(recordBytes);
  const runner = (direction: Direction): string => {
    if (!hasForm(formula, direction)) return "nullptr";
    const values = `reinterpret_cast<${type}*>(job.values)`;
    const stored = elementStride > 0 ? "job.scales, job.elements" : "job.scales";
    const arrays = direction === "quantize" ? `${values}, ${stored}` : `${stored}, ${values}`;
    const args = `${arrays}, job.count${takesTensorScale(formula) ? ", job.tensor_scale" : ""}`;
    const counter = direction === "quantize" && drawsRandom(formula) ? ", job.seed, job.start" : "";
    const callee = `narrowcast::${formula.name}_${direction}`;
    return `[](const BlockJob& job) {
      if (job.machine == Machine::gpu) return ${callee}_launch${kind}(${args}, nullptr${counter});
      ${callee}${kind}(${args}${counter});
      return cudaSuccess;
    }`;
  };
  const sizes = [formula.extent, codeBits(format) / 8, scaleStride, elementStride];
  const findsScale = takesTensorScale(formula) && hasForm(formula, "quantize");
  return `const bool ${name}_added = add_blocks({"${name}", ${sizes.join(", ")},
    ${runner("quantize")},
    ${runner("dequantize")}});
${findsScale ? amaxSubject(`${name}_amax`, `${formula.name}_amax$${kind}`, type) : ""}`;
}

export const blockSection: Section = (spec) => {
  const files: Files = new Map();
  const includes = ["amax.cuh", "blocks.cuh", `cuda/${spec.stem}.cuh`].map(
    (path) => `#include "${path}"`,
  );
  for (const formula of spec.blocks.map(formulaOf).filter(isRecord)) {
    const all = blockCases(formula) as BlockCase[];
    const cases = all.filter(({ direction }) => hasForm(formula, direction));
    if (cases.length === 0) continue;
    const subjects = [BINARY32, BINARY16, BFLOAT16].map((format) => {
      const name = `${formula.name}_${format.name}`;
      const own = cases.filter((each) => each.format === format.name);
      files.set(`data/${name}.blocks`, Buffer.concat(own.flatMap(record)));
      files.set(`data/${name}.typical`, typicalInputs(format));
      return subject(formula, format, name);
    });
    files.set(`src/blocks-${formula.name}.cu`, sourceFile(includes, subjects));
  }
  return files;
};
