/** The ways to store a tensor: as narrow elements, and the scales that multiply them. */
import { mxfp4Dequantize, mxfp4Quantize } from "../../generated/ts/blocks.ts";
import * as fp8 from "../../generated/ts/fp8.ts";
import { hasFloats, valuesOf, type ByteSource, type Tensor } from "../common/safetensors.ts";
import { largestMagnitude, scaled, scaleFor } from "../common/scaling.ts";
import type { Part } from "./layout.ts";

export interface Chunk {
  readonly values: Float32Array;
  /** The bytes to append to the elements and to the scales. */
  readonly stored: readonly Uint8Array[];
  readonly restored: Float32Array;
}

export interface Scheme {
  /** The elements and the scales; nothing for a tensor that stays as it is. */
  partsOf(tensor: Tensor): [Part, Part] | undefined;
  quantize(source: ByteSource, tensor: Tensor): AsyncIterable<Chunk>;
}

const BLOCK_SIZE = 32;

/** Biases and norms are small, and a model suffers most from errors in them. */
function isMatrix(tensor: Tensor): boolean {
  return hasFloats(tensor) && tensor.shape.length >= 2;
}

function perTensor(
  dtype: string,
  formatLargest: number,
  encode: (values: Float32Array) => Uint8Array,
  decode: (codes: Uint8Array) => Float32Array,
): Scheme {
  return {
    partsOf(tensor) {
      if (!isMatrix(tensor)) return undefined;
      const { name, shape, count } = tensor;
      return [
        { name, dtype, shape, byteLength: count },
        { name: `${name}_scale`, dtype: "F32", shape: [], byteLength: 4 },
      ];
    },
    async *quantize(source, tensor) {
      let largest = 0;
      for await (const values of valuesOf(source, tensor)) {
        largest = largestMagnitude(values, largest);
      }
      const scale = scaleFor(largest, formatLargest);
      const once = [new Uint8Array(Float32Array.of(scale).buffer)];
      for await (const values of valuesOf(source, tensor)) {
        const codes = encode(scaled(values, 1 / scale));
        const restored = scaled(decode(codes), scale);
        yield { values, stored: [codes, ...once.splice(0)], restored };
      }
    },
  };
}

const mxfp4: Scheme = {
  partsOf(tensor) {
    const { name, shape, count } = tensor;
    if (!isMatrix(tensor) || count % BLOCK_SIZE !== 0) return undefined;
    const [blocks, perRow] = [count / BLOCK_SIZE, shape.at(-1)! / BLOCK_SIZE];
    const scaleShape = Number.isInteger(perRow) ? shape.with(-1, perRow) : [blocks];
    return [
      { name, dtype: "F4", shape, byteLength: count / 2 },
      { name: `${name}_scale`, dtype: "F8_E8M0", shape: scaleShape, byteLength: blocks },
    ];
  },
  async *quantize(source, tensor) {
    for await (const values of valuesOf(source, tensor)) {
      const blocks = mxfp4Quantize(values);
      yield { values, stored: [blocks.elements, blocks.scales], restored: mxfp4Dequantize(blocks) };
    }
  },
};

export const SCHEMES: ReadonlyMap<string, Scheme> = new Map([
  ["e4m3", perTensor("F8_E4M3", 448, fp8.f32ToE4m3Array, fp8.e4m3ToF32Array)],
  ["e5m2", perTensor("F8_E5M2", 57344, fp8.f32ToE5m2SatArray, fp8.e5m2ToF32Array)],
  ["mxfp4", mxfp4],
]);
