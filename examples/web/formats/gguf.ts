/** The types of GGUF that are made without a search. */
import * as cpu from "../../../generated/ts/gguf.ts";
import * as gpu from "../../../generated/webgpu/gguf.ts";
import { recordFormat, type Family } from "./format.ts";

export const GGUF: Family = {
  title: "GGUF",
  prefix: "gguf_",
  formats: [
    recordFormat("gguf_q8_0", { bits: 8.5, block: 32 }, [
      cpu.ggufQ80Quantize,
      cpu.ggufQ80Dequantize,
      gpu.ggufQ80QuantizeOnGpu,
      gpu.ggufQ80DequantizeOnGpu,
    ]),
    recordFormat("gguf_q5_1", { bits: 6, block: 32 }, [
      cpu.ggufQ51Quantize,
      cpu.ggufQ51Dequantize,
      gpu.ggufQ51QuantizeOnGpu,
      gpu.ggufQ51DequantizeOnGpu,
    ]),
    recordFormat("gguf_q5_0", { bits: 5.5, block: 32 }, [
      cpu.ggufQ50Quantize,
      cpu.ggufQ50Dequantize,
      gpu.ggufQ50QuantizeOnGpu,
      gpu.ggufQ50DequantizeOnGpu,
    ]),
    recordFormat("gguf_q4_1", { bits: 5, block: 32 }, [
      cpu.ggufQ41Quantize,
      cpu.ggufQ41Dequantize,
      gpu.ggufQ41QuantizeOnGpu,
      gpu.ggufQ41DequantizeOnGpu,
    ]),
    recordFormat("gguf_q4_0", { bits: 4.5, block: 32 }, [
      cpu.ggufQ40Quantize,
      cpu.ggufQ40Dequantize,
      gpu.ggufQ40QuantizeOnGpu,
      gpu.ggufQ40DequantizeOnGpu,
    ]),
    recordFormat("gguf_nvfp4", { bits: 4.5, block: 64 }, [
      cpu.ggufNvfp4Quantize,
      cpu.ggufNvfp4Dequantize,
      gpu.ggufNvfp4QuantizeOnGpu,
      gpu.ggufNvfp4DequantizeOnGpu,
    ]),
    recordFormat("gguf_mxfp4", { bits: 4.25, block: 32 }, [
      cpu.ggufMxfp4Quantize,
      cpu.ggufMxfp4Dequantize,
      gpu.ggufMxfp4QuantizeOnGpu,
      gpu.ggufMxfp4DequantizeOnGpu,
    ]),
    recordFormat("gguf_q2_0", { bits: 2.25, block: 64 }, [
      cpu.ggufQ20Quantize,
      cpu.ggufQ20Dequantize,
      gpu.ggufQ20QuantizeOnGpu,
      gpu.ggufQ20DequantizeOnGpu,
    ]),
    recordFormat("gguf_tq2_0", { bits: 2.0625, block: 256 }, [
      cpu.ggufTq20Quantize,
      cpu.ggufTq20Dequantize,
      gpu.ggufTq20QuantizeOnGpu,
      gpu.ggufTq20DequantizeOnGpu,
    ]),
  ],
};
