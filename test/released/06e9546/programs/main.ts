import * as blocks from "./out/ts/blocks.ts";
import * as own from "./out/ts/every-key.ts";
import * as half from "./out/ts/float16.ts";
import * as fp8 from "./out/ts/fp8.ts";
import { i64ToF32 } from "./out/ts/integers.ts";
import * as types from "./out/ts/types.ts";
import * as gpuBlocks from "./out/webgpu/blocks.ts";
import * as gpuFp8 from "./out/webgpu/fp8.ts";

const values = Float32Array.from({ length: 203 }, (_, at) => ((at * 37) % 101) / 7 - 6);

function digest(array: Iterable<number>): number {
  let sum = 0;
  for (const item of array) sum = (sum * 31 + Math.round(item * 1024)) % 1000003;
  return sum;
}

export function onHost(): Record<string, unknown> {
  const shared: fp8.ArrayOptions = { seed: 7, startIndex: 5n, count: 200 };
  const four = new Uint8Array(6);
  fp8.f32ToE4m3X4(values, 1, four, 2);
  const memory = new WebAssembly.Memory({ initial: 1 });
  const resident = new Float32Array(memory.buffer, 0, 203);
  resident.set(values);
  const both = { format: "f16", seed: 3 } as const;
  const weights = own.weightsQuantize(half.f32ToF16Array(values), both);
  const nv = blocks.nvfp4Quantize(values);
  const q4 = blocks.ggufQ40Quantize(values, { dst: new Uint8Array(126) });
  const array = types.E2m1Array.from([0.4, -1, 2.6, 100, 3]);
  array.subarray(1).fill(1.5, 0, 2).set([4], 3);
  return {
    scalars: [own.shrink(0.3), own.grow(10), half.f64ToF16(0.1), i64ToF32(-(2n ** 40n) - 1n)],
    mapped: [0x38, 0x7e].map(fp8.e4m3ToF32),
    random: [half.f32ToBf16Rs(1.001, 0xffff), half.f32ToBf16RsBits(0x3f801000, -1)],
    vector: [...four],
    arrays: [fp8.f32ToE4m3Array, fp8.f32ToE4m3RsArray].map((f) =>
      digest(f(values, undefined, shared)),
    ),
    resident: digest(
      fp8.f32ToE4m3Array(resident, new Uint8Array(memory.buffer, 1024, 203), { memory }),
    ),
    scaled: [
      digest(own.shrinkScaledArray(values, 0.3)),
      own.shrinkScaledBits(0x3f800000, 0x40000000),
    ],
    amax: [values, values.subarray(0, 2)].map(fp8.f32ToE4m3Amax),
    weights: digest(own.weightsDequantize(weights, both)),
    nvfp4: [
      nv.tensorScale,
      nv.count,
      digest(blocks.nvfp4Dequantize(nv)),
      blocks.nvfp4TensorScale(3),
    ],
    q4: [digest(q4), digest(blocks.ggufQ40Dequantize(q4, { count: 203, format: "bf16" }))],
    joined: digest(own.joinedDequantize(own.joinedQuantize(values, { tensorScale: 0.5 }))),
    sizes: digest(own.sizesDequantize(own.sizesQuantize(values))),
    steps: blocks.nvfp4Encode(0x40000000, blocks.nvfp4Multiplier(0x40400000, 0x3f800000)),
    type: [types.e4m3ToString(types.e4m3Add(types.e4m3Encode(0.1), 0x25)), own.tinyFacts.maxValue],
    array: [
      ...array,
      array.length,
      array.byteLength,
      array.at(-1),
      array.getCode(0),
      `${array.slice(3)}`,
    ],
  };
}

export async function onGpu(device: GPUDevice): Promise<Record<string, unknown>> {
  const stored = await gpuBlocks.nvfp4QuantizeOnGpu(device, values);
  const [src, dst] = [0, 1].map(() => device.createBuffer({ size: 16, usage: 0x80 }));
  const encoder = device.createCommandEncoder();
  gpuFp8.f32ToE4m3RsRecord(device, encoder, src!, { buffer: dst!, offset: 4 }, 3, { seed: 1 });
  device.queue.submit([encoder.finish()]);
  return {
    codes: digest(await gpuFp8.f32ToE4m3OnGpu(device, values, { count: 200, seed: 7 })),
    scaled: digest(await gpuFp8.f32ToE4m3ScaledOnGpu(device, values, 3)),
    amax: await gpuFp8.f32ToE4m3AmaxOnGpu(device, values),
    nvfp4: digest(await gpuBlocks.nvfp4DequantizeOnGpu(device, stored, { format: "f16" })),
  };
}
