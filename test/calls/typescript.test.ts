// A plausible wrong call is honoured or refused, and never does something else.
import { describe, expect, test } from "vitest";
import * as blocks from "../../generated/ts/blocks.ts";
import * as half from "../../generated/ts/float16.ts";
import * as fp8 from "../../generated/ts/fp8.ts";
import { E2m1Array, F16Array } from "../../generated/ts/types.ts";

const values = Float32Array.from({ length: 200 }, (_, at) => Math.sin(at));
const [mx, nv, q4] = [blocks.mxfp4Quantize, blocks.nvfp4Quantize, blocks.ggufQ40Quantize].map(
  (quantize) => quantize(values),
);
const bytes = (length) => new Uint8Array(length);

test.for([
  [
    () => blocks.mxfp4Dequantize(mx, new Float32Array(200)),
    /options must be an object, not Float32Array/,
  ],
  [() => blocks.mxfp4Dequantize(mx, "f16"), /options must be an object, not String/],
  [() => blocks.mxfp4Dequantize(mx, { tensorScale: 0.25 }), /has no tensor scale/],
  [() => blocks.mxfp4Dequantize({ ...mx, tensorScale: 0.25 }), /has no tensor scale/],
  [() => blocks.nvfp4Dequantize(nv, 0.25), /options must be an object, not Number/],
  [() => blocks.nvfp4Quantize(values, { tensor_scale: 2 }), /tensor_scale is not among/],
  [() => blocks.ggufQ40Quantize(values, bytes(126)), /options must be an object, not Uint8Array/],
  [() => blocks.mxfp4Quantize(values, mx), /scales is not among/],
  [() => fp8.f32ToE4m3Array(values, bytes(200), 3), /options must be an object, not Number/],
  [() => fp8.f32ToE4m3Array(values, undefined, { dst: bytes(200) }), /dst is not among/],
  [
    () => fp8.f32ToE4m3Array(values, undefined, { rounding: "toward-zero" }),
    /rounding is not among/,
  ],
  [() => fp8.f32ToE4m3ScaledArray(values, 2, undefined, { scale: 3 }), /scale is not among/],
  [() => fp8.f32ToE4m3RsArray(values, undefined, 7), /options must be an object, not Number/],
  [() => fp8.f32ToE4m3Amax(values, { count: 3 }), /takes no options/],
  [() => fp8.f32ToE4m3ScaledBits(0x3f800000, 0.5), /scale must be the bits of an f32, not 0.5/],
  [() => half.f32ToBf16Rs(1.001), /random must be a 32-bit word, not undefined/],
  [() => half.f32ToBf16RsBits(0x3f801000, 0.73), /random must be a 32-bit word, not 0.73/],
  [() => fp8.f32ToE4m3RsX4(values, 0, bytes(4), 0, bytes(4)), /random must be of type Uint32Array/],
  [
    () => blocks.ggufQ40Dequantize(q4, { startIndex: 32, count: 4 }),
    /startIndex does not skip values/,
  ],
  [
    () => half.f32ToF16X2(values, 0, bytes(4), 0),
    /dst must be of type Uint16Array, not Uint8Array/,
  ],
  [() => half.f16ToF32X2(values, 0, new Float32Array(2), 0), /src must be of type Uint16Array/],
  [() => new E2m1Array("8"), /not a string/],
  [() => new E2m1Array(8).set("0", 1), /set takes an index or values first/],
])("%s is refused", ([call, message]) => {
  expect(call).toThrow(message);
  expect(call).toThrow(TypeError);
});

test("a tensor scale among the options is used", () => {
  const expected = blocks.nvfp4Dequantize({ ...nv, tensorScale: 0.25 });
  expect(expected).not.toEqual(blocks.nvfp4Dequantize(nv));
  expect(blocks.nvfp4Dequantize(nv, { tensorScale: 0.25 })).toEqual(expected);
});

test("an earlier result that serves as dst reads as the new values", () => {
  const dst = blocks.nvfp4Quantize(values.map((value) => value / 100).subarray(0, 195));
  blocks.nvfp4Quantize(values, { dst });
  expect(dst).toEqual(nv);
});

test.for([0, 1, 32, 128, 150])("a count of %i gives the first values", (count) => {
  for (const [dequantize, stored] of [
    [blocks.ggufQ40Dequantize, q4],
    [blocks.nvfp4Dequantize, nv],
  ]) {
    expect(dequantize(stored, { count })).toEqual(dequantize(stored).slice(0, count));
  }
});

describe("a packed array, like a typed one,", () => {
  const facts = (array) => [array.length, array.byteLength, array.byteOffset, array[0]];

  test("is empty once its memory has grown", () => {
    const memory = new WebAssembly.Memory({ initial: 1 });
    const arrays = [
      new Uint8Array(memory.buffer, 8, 9),
      new F16Array(memory.buffer, 8, 9),
      new E2m1Array(memory.buffer).subarray(5),
    ];
    memory.grow(1);
    expect(arrays.map(facts)).toEqual(Array(3).fill([0, 0, 0, undefined]));
  });

  test.for([undefined, 3])("follows a resizable buffer, given the length %s", (length) => {
    const buffer = new ArrayBuffer(16, { maxByteLength: 64 });
    const [typed, packed] = [Uint16Array, F16Array].map((Class) => new Class(buffer, 4, length));
    for (const size of [32, 8, 2, 16]) {
      buffer.resize(size);
      expect(facts(packed)).toEqual(facts(typed));
    }
    const part = packed.subarray(1, 3);
    buffer.resize(8);
    expect(part.length).toBe(0);
  });

  test("reads and writes with brackets", () => {
    const array = E2m1Array.of(1, 2);
    array[1] = 2.6;
    array[2] = 6;
    expect([array[0], array.get(1), array[2], array[-1]]).toEqual([1, 3, undefined, undefined]);
    const floats = new Float32Array(2);
    floats.set(array);
    expect([...floats]).toEqual([1, 3]);
  });

  test("passes thisArg on", () => {
    const seen = [];
    E2m1Array.from(
      [1],
      function (item) {
        return item * this.factor;
      },
      { factor: 3 },
    ).forEach(function (value) {
      this.push(value);
    }, seen);
    expect(seen).toEqual([3]);
  });
});
