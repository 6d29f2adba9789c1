/** Small blocks of narrow elements, each with a narrow scale. */
import * as cpu from "../../../generated/ts/blocks.ts";
import * as gpu from "../../../generated/webgpu/blocks.ts";
import { scaleFor } from "../../common/scaling.ts";
import {
  converter,
  F32_BYTES,
  recordFormat,
  wholeBlocks,
  type Family,
  type Format,
} from "./format.ts";

/** The largest scale times the largest element. */
const NVFP4_LARGEST = 448 * 6;

function nvfp4(tensorScaleFor: (largest: number) => number): Format {
  return {
    name: "nvfp4",
    bits: 4.5,
    misfit: wholeBlocks(16),
    ...converter<cpu.SeparateBlocks & cpu.TensorScaled, cpu.TensorScaled>(
      [cpu.nvfp4Quantize, cpu.nvfp4Dequantize, gpu.nvfp4QuantizeOnGpu, gpu.nvfp4DequantizeOnGpu],
      ({ largest }) => ({ tensorScale: tensorScaleFor(largest) }),
    ),
  };
}

export const MICROSCALING: Family = {
  title: "MX and NVFP4",
  formats: [
    recordFormat("mxfp8_e4m3", { bits: 8.25, block: 32 }, [
      cpu.mxfp8E4m3Quantize,
      cpu.mxfp8E4m3Dequantize,
      gpu.mxfp8E4m3QuantizeOnGpu,
      gpu.mxfp8E4m3DequantizeOnGpu,
    ]),
    recordFormat("mxfp8_e5m2", { bits: 8.25, block: 32 }, [
      cpu.mxfp8E5m2Quantize,
      cpu.mxfp8E5m2Dequantize,
      gpu.mxfp8E5m2QuantizeOnGpu,
      gpu.mxfp8E5m2DequantizeOnGpu,
    ]),
    recordFormat("mxint8", { bits: 8.25, block: 32 }, [
      cpu.mxint8Quantize,
      cpu.mxint8Dequantize,
      gpu.mxint8QuantizeOnGpu,
      gpu.mxint8DequantizeOnGpu,
    ]),
    recordFormat("mxfp6_e3m2", { bits: 6.25, block: 32 }, [
      cpu.mxfp6E3m2Quantize,
      cpu.mxfp6E3m2Dequantize,
      gpu.mxfp6E3m2QuantizeOnGpu,
      gpu.mxfp6E3m2DequantizeOnGpu,
    ]),
    recordFormat("mxfp6_e2m3", { bits: 6.25, block: 32 }, [
      cpu.mxfp6E2m3Quantize,
      cpu.mxfp6E2m3Dequantize,
      gpu.mxfp6E2m3QuantizeOnGpu,
      gpu.mxfp6E2m3DequantizeOnGpu,
    ]),
    recordFormat("mxfp4", { bits: 4.25, block: 32 }, [
      cpu.mxfp4Quantize,
      cpu.mxfp4Dequantize,
      gpu.mxfp4QuantizeOnGpu,
      gpu.mxfp4DequantizeOnGpu,
    ]),
    {
      ...nvfp4((largest) => scaleFor(largest, NVFP4_LARGEST)),
      tensorBytes: F32_BYTES,
      unscaled: nvfp4(() => 1),
    },
  ],
};
