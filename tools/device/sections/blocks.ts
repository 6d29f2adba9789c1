/** Describes a spec's block formats to program/blocks.cu, which holds their checks. */
import { blockCases, type BlockCase } from "../../../generator/emit/golden/block-cases.ts";
import { geometryOf, hasTensorScale, type Block } from "../../../generator/model/block.ts";
import {
  BFLOAT16,
  BINARY16,
  BINARY32,
  codeBits,
  type Format,
} from "../../../generator/model/format.ts";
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

function subject(block: Block, format: Format, name: string): string {
  const kind = `<narrowcast::value_format::${format.name}>`;
  const type = `narrowcast::value_type${kind}`;
  const isInterleaved = block.layout === "interleaved";
  const runner = (direction: BlockCase["direction"]): string => {
    const values = `reinterpret_cast<${type}*>(job.values)`;
    const stored = isInterleaved ? "job.scales" : "job.scales, job.elements";
    const arrays = direction === "quantize" ? `${values}, ${stored}` : `${stored}, ${values}`;
    const args = `${arrays}, job.count${hasTensorScale(block) ? ", job.tensor_scale" : ""}`;
    const draws = direction === "quantize" && block.rounding === "stochastic";
    const counter = draws ? ", job.seed, job.start" : "";
    const callee = `narrowcast::${block.name}_${direction}`;
    return `[](const BlockJob& job) {
      if (job.machine == Machine::gpu) return ${callee}_launch${kind}(${args}, nullptr${counter});
      ${callee}${kind}(${args}${counter});
      return cudaSuccess;
    }`;
  };
  const { scaleStride, elementStride } = geometryOf(block);
  const sizes = [block.size, codeBits(format) / 8, scaleStride, isInterleaved ? 0 : elementStride];
  return `const bool ${name}_added = add_blocks({"${name}", ${sizes.join(", ")},
    ${runner("quantize")},
    ${runner("dequantize")}});
${hasTensorScale(block) ? amaxSubject(`${name}_amax`, `${block.name}_amax$${kind}`, type) : ""}`;
}

export const blockSection: Section = (spec) => {
  const files: Files = new Map();
  const includes = ["amax.cuh", "blocks.cuh", `cuda/${spec.stem}.cuh`].map(
    (path) => `#include "${path}"`,
  );
  for (const block of spec.blocks) {
    const cases = blockCases(block);
    const subjects = [BINARY32, BINARY16, BFLOAT16].map((format) => {
      const name = `${block.name}_${format.name}`;
      const own = cases.filter((each) => each.format === format.name);
      files.set(`data/${name}.blocks`, Buffer.concat(own.flatMap(record)));
      files.set(`data/${name}.typical`, typicalInputs(format));
      return subject(block, format, name);
    });
    files.set(`src/blocks-${block.name}.cu`, sourceFile(includes, subjects));
  }
  return files;
};
