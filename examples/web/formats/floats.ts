/** Formats that store each value by itself. */
import * as float16 from "../../../generated/ts/float16.ts";
import * as narrow from "../../../generated/ts/fp6-fp4.ts";
import * as fp8 from "../../../generated/ts/fp8.ts";
import * as float16Gpu from "../../../generated/webgpu/float16.ts";
import * as narrowGpu from "../../../generated/webgpu/fp6-fp4.ts";
import * as fp8Gpu from "../../../generated/webgpu/fp8.ts";
import { scaled, scaleFor } from "../../common/scaling.ts";
import {
  adapted,
  converter,
  F32_BYTES,
  type Family,
  type Format,
  type Functions,
} from "./format.ts";

/** Packed codes may end in spare bits, which the count tells from elements. */
interface Counted {
  readonly count: number;
}

type Conversions<Codes> = readonly [
  encode: (values: Float32Array) => Codes,
  decode: (codes: Codes, dst: undefined, options: Counted) => Float32Array,
  encodeOnGpu: (device: GPUDevice, values: Float32Array) => Promise<Codes>,
  decodeOnGpu: (device: GPUDevice, codes: Codes, options: Counted) => Promise<Float32Array>,
];

function floatFormat<Codes extends ArrayBufferView>(
  name: string,
  bits: number,
  [encode, decode, encodeOnGpu, decodeOnGpu]: Conversions<Codes>,
): Format {
  const functions: Functions<Codes, Counted> = [
    (values) => encode(values),
    (codes, options) => decode(codes, undefined, options),
    (device, values) => encodeOnGpu(device, values),
    decodeOnGpu,
  ];
  return { name, bits, ...converter(functions, ({ values }) => ({ count: values.length })) };
}

/** Stretches each tensor over a format's range, which ends at `reach`. */
function scaledTo(reach: number, unscaled: Format): Format {
  const stretched = adapted(
    unscaled,
    (input) => ({ ...input, values: scaled(input.values, 1 / scaleFor(input.largest, reach)) }),
    (trip, { largest }) => ({ ...trip, decoded: scaled(trip.decoded, scaleFor(largest, reach)) }),
  );
  return { ...unscaled, ...stretched, tensorBytes: F32_BYTES, unscaled };
}

export const FLOATS: Family = {
  title: "Floats",
  formats: [
    floatFormat("f16", 16, [
      float16.f32ToF16Array,
      float16.f16ToF32Array,
      float16Gpu.f32ToF16OnGpu,
      float16Gpu.f16ToF32OnGpu,
    ]),
    floatFormat("bf16", 16, [
      float16.f32ToBf16Array,
      float16.bf16ToF32Array,
      float16Gpu.f32ToBf16OnGpu,
      float16Gpu.bf16ToF32OnGpu,
    ]),
    scaledTo(
      448,
      floatFormat("e4m3", 8, [
        fp8.f32ToE4m3Array,
        fp8.e4m3ToF32Array,
        fp8Gpu.f32ToE4m3OnGpu,
        fp8Gpu.e4m3ToF32OnGpu,
      ]),
    ),
    scaledTo(
      57344,
      floatFormat("e5m2", 8, [
        fp8.f32ToE5m2SatArray,
        fp8.e5m2ToF32Array,
        fp8Gpu.f32ToE5m2SatOnGpu,
        fp8Gpu.e5m2ToF32OnGpu,
      ]),
    ),
    scaledTo(
      240,
      floatFormat("e4m3fnuz", 8, [
        fp8.f32ToE4m3fnuzArray,
        fp8.e4m3fnuzToF32Array,
        fp8Gpu.f32ToE4m3fnuzOnGpu,
        fp8Gpu.e4m3fnuzToF32OnGpu,
      ]),
    ),
    scaledTo(
      57344,
      floatFormat("e5m2fnuz", 8, [
        fp8.f32ToE5m2fnuzArray,
        fp8.e5m2fnuzToF32Array,
        fp8Gpu.f32ToE5m2fnuzOnGpu,
        fp8Gpu.e5m2fnuzToF32OnGpu,
      ]),
    ),
    scaledTo(
      28,
      floatFormat("e3m2", 6, [
        narrow.f32ToE3m2Array,
        narrow.e3m2ToF32Array,
        narrowGpu.f32ToE3m2OnGpu,
        narrowGpu.e3m2ToF32OnGpu,
      ]),
    ),
    scaledTo(
      7.5,
      floatFormat("e2m3", 6, [
        narrow.f32ToE2m3Array,
        narrow.e2m3ToF32Array,
        narrowGpu.f32ToE2m3OnGpu,
        narrowGpu.e2m3ToF32OnGpu,
      ]),
    ),
    scaledTo(
      6,
      floatFormat("e2m1", 4, [
        narrow.f32ToE2m1Array,
        narrow.e2m1ToF32Array,
        narrowGpu.f32ToE2m1OnGpu,
        narrowGpu.e2m1ToF32OnGpu,
      ]),
    ),
  ],
};
