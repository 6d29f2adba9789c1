/** The tensors of the formats that have hand-written peers. */
import { noise } from "../../templates/golden/support/random.ts";

/** A unit of values and bytes, and the bytes of it that are set to keep the scales ordinary. */
interface Tensor {
  readonly values: number;
  readonly bytes: number;
  readonly fixed?: Record<number, number>;
}

export interface Layout {
  readonly spec: string;
  readonly keys: readonly string[];
  /** The arguments of the WGSL reader. */
  readonly call: string;
  readonly tensors: readonly Tensor[];
}

/** Each of `tops` is the upper byte of an f16. */
function gguf(values: number, bytes: number, ...tops: number[]): Layout {
  const fixed = Object.fromEntries(tops.map((at) => [at, 0x20]));
  return { spec: "gguf", keys: ["blocks"], call: "number", tensors: [{ values, bytes, fixed }] };
}

function fp4(values: number, scale: number, call: string): Layout {
  const tensors = [
    { values, bytes: 1, fixed: { 0: scale } },
    { values: 2, bytes: 1 },
  ];
  return { spec: "blocks", keys: ["scales", "elements"], call, tensors };
}

export const LAYOUTS: Record<string, Layout> = {
  gguf_q4_0: gguf(32, 18, 1),
  gguf_q8_0: gguf(32, 34, 1),
  gguf_q4_k: gguf(256, 144, 1, 3),
  gguf_q6_k: gguf(256, 210, 209),
  mxfp4: fp4(32, 125, "number"),
  nvfp4: fp4(16, 0x35, "number, TENSOR_SCALE"),
  bnb_nf4: {
    spec: "bitsandbytes",
    keys: ["weight", "absmax"],
    call: "row, run, arrayLength(&ys) / LANES, 4u * arrayLength(&xs)",
    tensors: [
      { values: 2, bytes: 1 },
      { values: 64, bytes: 4, fixed: { 3: 0x3e } },
    ],
  },
};

export function seededTensor(
  { values, bytes, fixed = {} }: Tensor,
  count: number,
  spare = 0,
): Uint8Array {
  return noise((count / values) * bytes + spare).map((byte, at) => fixed[at % bytes] ?? byte);
}
