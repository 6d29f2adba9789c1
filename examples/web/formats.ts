/** The formats on offer, each with its generated converters. */
import * as blocks from "../../generated/ts/blocks.ts";
import * as float16 from "../../generated/ts/float16.ts";
import * as narrow from "../../generated/ts/fp6-fp4.ts";
import * as fp8 from "../../generated/ts/fp8.ts";
import * as blocksGpu from "../../generated/webgpu/blocks.ts";
import * as float16Gpu from "../../generated/webgpu/float16.ts";
import * as narrowGpu from "../../generated/webgpu/fp6-fp4.ts";
import * as fp8Gpu from "../../generated/webgpu/fp8.ts";

type Codes = Uint8Array | Uint16Array;

/** Values as a format stores them, and as they come back. */
export interface Trip {
  readonly stored: readonly Codes[];
  readonly decoded: Float32Array;
}

interface Converters {
  onCpu(values: Float32Array): Trip;
  onGpu(device: GPUDevice, values: Float32Array): Promise<Trip>;
}

export interface Format extends Converters {
  readonly name: string;
  /** For each value, with its share of a block's scale. */
  readonly bits: number;
  /** The largest value, for a format whose range is so small that tensors are scaled to it. */
  readonly largest?: number;
}

/** Packed codes may end in spare bits, which the count tells from elements. */
function elementwise<Stored extends Codes>(
  encode: (values: Float32Array) => Stored,
  decode: (codes: Stored, dst: undefined, options: { count: number }) => Float32Array,
  encodeOnGpu: (device: GPUDevice, values: Float32Array) => Promise<Stored>,
  decodeOnGpu: (
    device: GPUDevice,
    codes: Stored,
    options: { count: number },
  ) => Promise<Float32Array>,
): Converters {
  return {
    onCpu(values) {
      const codes = encode(values);
      return { stored: [codes], decoded: decode(codes, undefined, { count: values.length }) };
    },
    async onGpu(device, values) {
      const codes = await encodeOnGpu(device, values);
      return {
        stored: [codes],
        decoded: await decodeOnGpu(device, codes, { count: values.length }),
      };
    },
  };
}

function blockwise<Stored extends blocks.SeparateBlocks>(
  quantize: (values: Float32Array) => Stored,
  dequantize: (stored: Stored) => Float32Array,
  quantizeOnGpu: (device: GPUDevice, values: Float32Array) => Promise<Stored>,
  dequantizeOnGpu: (device: GPUDevice, stored: Stored) => Promise<Float32Array>,
): Converters {
  return {
    onCpu(values) {
      const made = quantize(values);
      return { stored: [made.scales, made.elements], decoded: dequantize(made) };
    },
    async onGpu(device, values) {
      const made = await quantizeOnGpu(device, values);
      return { stored: [made.scales, made.elements], decoded: await dequantizeOnGpu(device, made) };
    },
  };
}

/** A tensor comes in chunks, already scaled as a whole. */
const UNSCALED = { tensorScale: 1 };

export const FORMATS: readonly Format[] = [
  {
    name: "f16",
    bits: 16,
    ...elementwise(
      float16.f32ToF16Array,
      float16.f16ToF32Array,
      float16Gpu.f32ToF16OnGpu,
      float16Gpu.f16ToF32OnGpu,
    ),
  },
  {
    name: "bf16",
    bits: 16,
    ...elementwise(
      float16.f32ToBf16Array,
      float16.bf16ToF32Array,
      float16Gpu.f32ToBf16OnGpu,
      float16Gpu.bf16ToF32OnGpu,
    ),
  },
  {
    name: "mxfp8",
    bits: 8.25,
    ...blockwise(
      blocks.mxfp8E4m3Quantize,
      blocks.mxfp8E4m3Dequantize,
      blocksGpu.mxfp8E4m3QuantizeOnGpu,
      blocksGpu.mxfp8E4m3DequantizeOnGpu,
    ),
  },
  {
    name: "e4m3",
    bits: 8,
    largest: 448,
    ...elementwise(
      fp8.f32ToE4m3Array,
      fp8.e4m3ToF32Array,
      fp8Gpu.f32ToE4m3OnGpu,
      fp8Gpu.e4m3ToF32OnGpu,
    ),
  },
  {
    name: "e5m2",
    bits: 8,
    largest: 57344,
    ...elementwise(
      fp8.f32ToE5m2SatArray,
      fp8.e5m2ToF32Array,
      fp8Gpu.f32ToE5m2SatOnGpu,
      fp8Gpu.e5m2ToF32OnGpu,
    ),
  },
  {
    name: "e3m2",
    bits: 6,
    largest: 28,
    ...elementwise(
      narrow.f32ToE3m2Array,
      narrow.e3m2ToF32Array,
      narrowGpu.f32ToE3m2OnGpu,
      narrowGpu.e3m2ToF32OnGpu,
    ),
  },
  {
    name: "e2m3",
    bits: 6,
    largest: 7.5,
    ...elementwise(
      narrow.f32ToE2m3Array,
      narrow.e2m3ToF32Array,
      narrowGpu.f32ToE2m3OnGpu,
      narrowGpu.e2m3ToF32OnGpu,
    ),
  },
  {
    name: "nvfp4",
    bits: 4.5,
    largest: 448 * 6,
    ...blockwise(
      (values) => blocks.nvfp4Quantize(values, UNSCALED),
      blocks.nvfp4Dequantize,
      (device, values) => blocksGpu.nvfp4QuantizeOnGpu(device, values, UNSCALED),
      blocksGpu.nvfp4DequantizeOnGpu,
    ),
  },
  {
    name: "mxfp4",
    bits: 4.25,
    ...blockwise(
      blocks.mxfp4Quantize,
      blocks.mxfp4Dequantize,
      blocksGpu.mxfp4QuantizeOnGpu,
      blocksGpu.mxfp4DequantizeOnGpu,
    ),
  },
  {
    name: "e2m1",
    bits: 4,
    largest: 6,
    ...elementwise(
      narrow.f32ToE2m1Array,
      narrow.e2m1ToF32Array,
      narrowGpu.f32ToE2m1OnGpu,
      narrowGpu.e2m1ToF32OnGpu,
    ),
  },
];
