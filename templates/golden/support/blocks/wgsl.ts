/** Runs the generated WGSL of block formats on Dawn: the kernels, and the decoders for shaders. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  elementBytes,
  splitBlocks,
  verifyBlocks,
  wordOrder,
  type BlockBackend,
  type BlockCase,
  type BlockFormat,
} from "./cases.ts";
import { argumentsOf, verifyResult } from "./typescript.ts";
import { compileShader, dispatch, gpuDevice } from "../gpu.ts";
import { symbol, type Exports } from "../typescript.ts";

const BINDINGS = `
@group(0) @binding(0) var<storage, read> golden_src: array<u32>;
@group(0) @binding(1) var<storage, read_write> golden_dst: array<u32>;
`;

export const blocksInWgsl: BlockBackend = {
  name: "wgsl",
  title: "WGSL",
  async open({ folder, stem, wgslPrefix, subjects }) {
    const source = readFileSync(join(folder, "wgsl", `${stem}.wgsl`), "utf8");
    const entries = subjects.flatMap((each) =>
      unitsOf(each).map((unit) => entryPoint(each, unit, wgslPrefix)),
    );
    const module = await compileShader([source, BINDINGS, ...entries].join("\n"));
    const kernels: Exports = await import(/* @vite-ignore */ join(folder, "webgpu", `${stem}.ts`));
    const decoded = new Set<BlockFormat>();
    return {
      async check(format, trial) {
        const label = symbol(
          format,
          trial.direction === "quantize" ? "QuantizeOnGpu" : "DequantizeOnGpu",
        );
        verifyResult(
          format,
          trial,
          label,
          await kernels[label]!(await gpuDevice(), ...argumentsOf(format, trial)),
        );

        // Each run of a decoder makes a pipeline, which is slow on a software driver.
        if (trial.direction === "quantize" || trial.format !== "f32" || decoded.has(format)) return;
        decoded.add(format);
        for (const unit of unitsOf(format)) await checkDecoder(module, format, unit, trial);
      },
    };
  },
};

function unitsOf(format: BlockFormat): string[] {
  return wordOrder(format) ? ["block", "word"] : ["block"];
}

function wordsOf(format: BlockFormat): number {
  return Math.ceil(elementBytes(format) / 4);
}

/** The input of a block is its tensor scale, its scale, and its words. */
function entryPoint(format: BlockFormat, unit: string, prefix: string): string {
  const { name, size } = format;
  const words = Array.from(
    { length: wordsOf(format) },
    (_, at) => `golden_src[golden_at + ${at + 2}u]`,
  );
  const scales = `golden_src[golden_at + 1u]${format.hasTensorScale ? ", golden_src[golden_at]" : ""}`;
  const decode = (argument: string): string =>
    `${prefix}${name}_decode_${unit}_bits(${argument}, ${scales})`;
  const perWord = 32 / format.elementBits;
  const body =
    unit === "block"
      ? `var golden_values = ${decode(`array(${words.join(", ")})`)};
  for (var i = 0u; i < ${size}u; i++) { golden_dst[golden_id.x * ${size}u + i] = golden_values[i]; }`
      : `var golden_order = array(${wordOrder(format)?.join(", ")});
  for (var w = 0u; w < ${words.length}u; w++) {
    var golden_values = ${decode("golden_src[golden_at + 2u + w]")};
    for (var i = 0u; i < ${perWord}u; i++) {
      let golden_index = golden_order[w * ${perWord}u + i];
      if (golden_index >= 0) { golden_dst[golden_id.x * ${size}u + u32(golden_index)] = golden_values[i]; }
    }
  }`;
  return `
@compute @workgroup_size(1)
fn golden_${unit}_${name}(@builtin(global_invocation_id) golden_id: vec3<u32>) {
  let golden_at = golden_id.x * ${words.length + 2}u;
  ${body}
}`;
}

async function checkDecoder(
  module: GPUShaderModule,
  format: BlockFormat,
  unit: string,
  trial: BlockCase,
): Promise<void> {
  const blocks = splitBlocks(format, trial);
  const stride = 4 * (wordsOf(format) + 2);
  const input = Buffer.alloc(blocks.length * stride, 0xff);
  for (const [at, { scale, elements }] of blocks.entries()) {
    input.writeFloatLE(trial.tensorScale ?? 1, at * stride);
    input.writeUInt32LE(scale, at * stride + 4);
    input.set(elements, at * stride + 8);
  }
  const stage = { module, entryPoint: `golden_${unit}_${format.name}` };
  const output = await dispatch(stage, [input], 4 * blocks.length * format.size, blocks.length);
  verifyBlocks(format, trial, `${format.name}_decode_${unit}_bits`, [
    output.subarray(0, trial.values.length),
  ]);
}
