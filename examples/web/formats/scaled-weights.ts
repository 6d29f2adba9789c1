/** Eight-bit weights with a scale for each tensor, row or tile. */
import * as cpu from "../../../generated/ts/scaled-weights.ts";
import * as gpu from "../../../generated/webgpu/scaled-weights.ts";
import type { Shape } from "../bands.ts";
import {
  adapted,
  F32_BYTES,
  matrixFormat,
  wholeRows,
  type Family,
  type Format,
  type Functions,
} from "./format.ts";

/** The quantiser sees one band. The tensor's largest magnitude, appended, gives all one scale. */
function tensorFormat<Stored extends object>(
  name: string,
  facts: Pick<Format, "bits">,
  functions: Functions<Stored, Shape>,
): Format {
  const format = matrixFormat(name, facts, functions);
  const withLargest = adapted(
    format,
    ({ values, largest }) => {
      const longer = new Float32Array(values.length + 1).fill(largest, -1);
      longer.set(values);
      return { values: longer, rows: 1, cols: longer.length, largest };
    },
    ({ stored: [codes], decoded }, { values: { length } }) => ({
      stored: [new Uint8Array(codes!.buffer, codes!.byteOffset, length)],
      decoded: decoded.subarray(0, length),
    }),
  );
  return { ...format, ...withLargest, tensorBytes: F32_BYTES };
}

export const SCALED_WEIGHTS: Family = {
  title: "Scaled fp8 and int8",
  formats: [
    tensorFormat("fp8_tensor", { bits: 8 }, [
      cpu.fp8TensorQuantize,
      cpu.fp8TensorDequantize,
      gpu.fp8TensorQuantizeOnGpu,
      gpu.fp8TensorDequantizeOnGpu,
    ]),
    matrixFormat("fp8_row", { bits: 8, misfit: wholeRows }, [
      cpu.fp8RowQuantize,
      cpu.fp8RowDequantize,
      gpu.fp8RowQuantizeOnGpu,
      gpu.fp8RowDequantizeOnGpu,
    ]),
    matrixFormat("fp8_block128", { bits: 8, misfit: wholeRows }, [
      cpu.fp8Block128Quantize,
      cpu.fp8Block128Dequantize,
      gpu.fp8Block128QuantizeOnGpu,
      gpu.fp8Block128DequantizeOnGpu,
    ]),
    tensorFormat("int8_tensor", { bits: 8 }, [
      cpu.int8TensorQuantize,
      cpu.int8TensorDequantize,
      gpu.int8TensorQuantizeOnGpu,
      gpu.int8TensorDequantizeOnGpu,
    ]),
    matrixFormat("int8_row", { bits: 8, misfit: wholeRows }, [
      cpu.int8RowQuantize,
      cpu.int8RowDequantize,
      gpu.int8RowQuantizeOnGpu,
      gpu.int8RowDequantizeOnGpu,
    ]),
    matrixFormat("int8_block128", { bits: 8, misfit: wholeRows }, [
      cpu.int8Block128Quantize,
      cpu.int8Block128Dequantize,
      gpu.int8Block128QuantizeOnGpu,
      gpu.int8Block128DequantizeOnGpu,
    ]),
  ],
};
