/** Runs the generated WGSL of record formats on Dawn: the kernels, and the decoders for shaders. */
import { dispatch, gpuDevice } from "../gpu.ts";
import { symbol } from "../modules.ts";
import { checkShaderReader } from "../shader-readers.ts";
import { compileBeside, importKernels, wgslRunner } from "../shaders.ts";
import { has, type Suite } from "../suite.ts";
import { argumentsOf, verifyResult } from "./calls.ts";
import { rowOf, splitBlocks, trialsOf, verifyBlocks, wordOrder } from "./subject.ts";
import type { BlockCase, BlockFormat, BlockSubject } from "./subject.ts";

const BINDINGS = `
@group(0) @binding(0) var<storage, read> golden_src: array<u32>;
@group(0) @binding(1) var<storage, read_write> golden_dst: array<u32>;
`;

export const wgsl = wgslRunner({
  async open(suite: Suite<BlockSubject>) {
    const entries = suite.subjects.flatMap((each) =>
      unitsOf(each).map((unit) => entryPoint(each, unit, suite.wgslPrefix)),
    );
    const module = await compileBeside(suite, BINDINGS, ...entries);
    return {
      async check(subject: BlockSubject) {
        const trials = trialsOf(subject);
        for (const trial of trials.filter(({ direction }) => has(subject, direction))) {
          const label = symbol(subject, `_${trial.direction}OnGpu`);
          const run = (await importKernels(suite))[label]!;
          const result = await run(await gpuDevice(), ...argumentsOf(subject, trial));
          verifyResult(subject, trial, label, result);
        }
        // Each run of a decoder makes a pipeline, which is slow on a software driver.
        const read = trials.find(
          (each) => each.direction === "dequantize" && each.format === "f32",
        );
        for (const unit of unitsOf(subject)) await checkDecoder(module, subject, unit, read!);
        const keys = subject.interleaved ? ["blocks"] : ["scales", "elements"];
        for (const trial of subject.cases().filter(({ leeway }) => leeway))
          await checkShaderReader(suite, { ...subject, keys }, trial, rowOf(trial), "golden_run");
      },
    };
  },
});

function unitsOf(format: BlockFormat): string[] {
  if (!has(format, "reader")) return [];
  return wordOrder(format) ? ["block", "word"] : ["block"];
}

function wordsOf(format: BlockFormat): number {
  return Math.ceil(format.elementBytes / 4);
}

/** The input of a block is its tensor scale, its scale, and its words. */
function entryPoint(format: BlockFormat, unit: string, prefix: string): string {
  const { name, size } = format;
  const words = Array.from(
    { length: wordsOf(format) },
    (_, at) => `golden_src[golden_at + ${at + 2}u]`,
  );
  const scales = [
    ...(format.scaleBytes ? ["golden_src[golden_at + 1u]"] : []),
    ...(format.hasTensorScale ? ["golden_src[golden_at]"] : []),
  ];
  const decode = (argument: string): string =>
    `${prefix}${name}_decode_${unit}_bits(${[argument, ...scales].join(", ")})`;
  const perWord = 32 / format.elementBits!;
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
