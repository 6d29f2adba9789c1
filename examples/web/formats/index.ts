/** The formats on offer, in the order of the page. */
import { FLOATS } from "./floats.ts";
import type { Family } from "./format.ts";
import { GGUF } from "./gguf.ts";
import { AWQ, BITSANDBYTES, COMPRESSED_TENSORS, MLX, ONNX } from "./libraries.ts";
import { MICROSCALING } from "./microscaling.ts";
import { SCALED_WEIGHTS } from "./scaled-weights.ts";

export const FAMILIES: readonly Family[] = [
  FLOATS,
  MICROSCALING,
  GGUF,
  BITSANDBYTES,
  SCALED_WEIGHTS,
  COMPRESSED_TENSORS,
  AWQ,
  MLX,
  ONNX,
];
