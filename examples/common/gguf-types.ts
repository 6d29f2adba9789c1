/** The tensor types of GGUF, by their ids. */
import * as gguf from "../../generated/ts/gguf.ts";

export interface RecordType {
  readonly values: number;
  readonly bytes: number;
  decode(records: Uint8Array, options: { dst: Float32Array }): unknown;
}

/** Each is also a dtype of safetensors. */
export const PLAIN_TYPES: ReadonlyMap<number, string> = new Map([
  [0, "F32"],
  [1, "F16"],
  [24, "I8"],
  [25, "I16"],
  [26, "I32"],
  [27, "I64"],
  [28, "F64"],
  [30, "BF16"],
]);

export const RECORD_TYPES: ReadonlyMap<number, RecordType> = new Map([
  [2, { values: 32, bytes: 18, decode: gguf.ggufQ40Dequantize }],
  [3, { values: 32, bytes: 20, decode: gguf.ggufQ41Dequantize }],
  [6, { values: 32, bytes: 22, decode: gguf.ggufQ50Dequantize }],
  [7, { values: 32, bytes: 24, decode: gguf.ggufQ51Dequantize }],
  [8, { values: 32, bytes: 34, decode: gguf.ggufQ80Dequantize }],
  [10, { values: 256, bytes: 84, decode: gguf.ggufQ2KDequantize }],
  [11, { values: 256, bytes: 110, decode: gguf.ggufQ3KDequantize }],
  [12, { values: 256, bytes: 144, decode: gguf.ggufQ4KDequantize }],
  [13, { values: 256, bytes: 176, decode: gguf.ggufQ5KDequantize }],
  [14, { values: 256, bytes: 210, decode: gguf.ggufQ6KDequantize }],
  [15, { values: 256, bytes: 292, decode: gguf.ggufQ8KDequantize }],
  [16, { values: 256, bytes: 66, decode: gguf.ggufIq2XxsDequantize }],
  [17, { values: 256, bytes: 74, decode: gguf.ggufIq2XsDequantize }],
  [18, { values: 256, bytes: 98, decode: gguf.ggufIq3XxsDequantize }],
  [19, { values: 256, bytes: 50, decode: gguf.ggufIq1SDequantize }],
  [20, { values: 32, bytes: 18, decode: gguf.ggufIq4NlDequantize }],
  [21, { values: 256, bytes: 110, decode: gguf.ggufIq3SDequantize }],
  [22, { values: 256, bytes: 82, decode: gguf.ggufIq2SDequantize }],
  [23, { values: 256, bytes: 136, decode: gguf.ggufIq4XsDequantize }],
  [29, { values: 256, bytes: 56, decode: gguf.ggufIq1MDequantize }],
  [34, { values: 256, bytes: 54, decode: gguf.ggufTq10Dequantize }],
  [35, { values: 256, bytes: 66, decode: gguf.ggufTq20Dequantize }],
  [39, { values: 32, bytes: 17, decode: gguf.ggufMxfp4Dequantize }],
  [40, { values: 64, bytes: 36, decode: gguf.ggufNvfp4Dequantize }],
  [41, { values: 128, bytes: 18, decode: gguf.ggufQ10Dequantize }],
  [42, { values: 64, bytes: 18, decode: gguf.ggufQ20Dequantize }],
]);

/** Old downloads still have them. */
export const RETIRED_TYPES: ReadonlyMap<number, string> = new Map([
  [4, "Q4_2"],
  [5, "Q4_3"],
  [31, "Q4_0_4_4"],
  [32, "Q4_0_4_8"],
  [33, "Q4_0_8_8"],
  [36, "IQ4_NL_4_4"],
  [37, "IQ4_NL_4_8"],
  [38, "IQ4_NL_8_8"],
]);
