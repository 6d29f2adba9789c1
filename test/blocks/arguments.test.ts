// What the TypeScript functions of a block refuse, and what they make of odd arrays.
import { beforeAll, describe, expect, test } from "vitest";
import { loadSpecs } from "../../generator/spec/index.ts";
import { importFresh } from "../../templates/golden/support/modules.ts";
import { blockSuite } from "./scratch.ts";

describe("block functions", () => {
  const suite = blockSuite("blocks: [mxfp4, nvfp4, gguf_q4_0]", undefined, { targets: ["ts"] });
  const values = Float32Array.from({ length: 200 }, (_, at) => Math.sin(at));
  const bytes = (length) => new Uint8Array(length);
  let code;
  beforeAll(async () => void (code = await importFresh(suite)));

  test("return exactly the documented fields", () => {
    expect(Object.keys(code.mxfp4Quantize(values.subarray(0, 64)))).toEqual(["scales", "elements"]);
    expect(code.nvfp4Quantize(Float32Array.of(-2688 * 3, 1)).tensorScale).toBe(3);
    expect(code.ggufQ40Quantize(values)).toHaveLength(7 * 18);
  });

  test("give back as many values as went in", () => {
    expect(code.mxfp4Dequantize(code.mxfp4Quantize(values))).toHaveLength(200);
    expect(code.nvfp4Dequantize(code.nvfp4Quantize(values))).toHaveLength(200);
    expect(code.ggufQ40Dequantize(code.ggufQ40Quantize(values), { count: 200 })).toHaveLength(200);
  });

  test("read views at an offset, and shared memory", () => {
    const view = new Float32Array(new SharedArrayBuffer(1000), 12, 200);
    view.set(values);
    const stored = code.ggufQ40Quantize(view);
    expect(stored).toEqual(code.ggufQ40Quantize(values));
    const shifted = Buffer.concat([bytes(1), stored]).subarray(1);
    expect(code.ggufQ40Dequantize(shifted)).toEqual(code.ggufQ40Dequantize(stored));
  });

  test.for([
    [() => code.mxfp4Quantize([1, 2]), /must be of type Float32Array, not Array/],
    [() => code.mxfp4Quantize(new Uint16Array(32)), /as f32, must be of type Float32Array/],
    [() => code.mxfp4Quantize(values, { format: "f8" }), /format must be f32, f16 or bf16/],
    [
      () => code.mxfp4Quantize(values, { count: 201 }),
      /count must be a whole number from 0 to 200/,
    ],
    [() => code.mxfp4Quantize(values, { tensorScale: 2 }), /has no tensor scale/],
    [
      () => code.ggufQ40Quantize(values, { dst: bytes(18) }),
      /dst holds 1 blocks, but 200 values make 7/,
    ],
    [
      () => code.ggufQ40Quantize(values, { dst: new Uint8Array(values.buffer, 0, 126) }),
      /overlaps/,
    ],
    [() => code.nvfp4Quantize(values, { tensorScale: 0 }), /tensorScale must be positive/],
    [
      () => code.nvfp4Dequantize({ scales: bytes(1), elements: bytes(8) }),
      /tensorScale must be positive/,
    ],
    [
      () => code.mxfp4Dequantize({ scales: bytes(1), elements: bytes(32) }),
      /scales needs 2 bytes, not 1/,
    ],
    [
      () => code.mxfp4Dequantize({ scales: bytes(1), elements: bytes(17) }),
      /not a whole number of blocks/,
    ],
    [() => code.mxfp4Dequantize(bytes(17)), /elements must be of type Uint8Array/],
    [
      () => code.mxfp4Dequantize({ scales: bytes(2), elements: bytes(32), count: 32 }),
      /count must be a whole number from 33 to 64/,
    ],
    [
      () => code.ggufQ40Dequantize(bytes(36), { count: 65 }),
      /count must be a whole number from 0 to 64/,
    ],
    [() => code.ggufQ40Dequantize(bytes(36), { dst: new Float32Array(63) }), /dst has length 63/],
  ])("refuse case %#", ([call, message]) => {
    expect(call).toThrow(message);
  });
});

describe("a block that extends another with a new element", () => {
  const packingOf = (entry) => {
    const text = `{ formats: { i5: { integerBits: 5 } }, blocks: [{ name: top, element: i4, packing: high-first }, { name: b, ${entry} }] }`;
    return loadSpecs([{ path: "a.yaml", text }])[0].blocks[1].packing;
  };

  test.for([
    ["extends: gguf_q4_0, element: i5", /halves packing is for codes of 4 bits, and i5 has 5/],
    ["extends: gguf_mxfp4, element: e3m2", /halves packing is for codes of 4 bits/],
    ["extends: top, element: i5", /high-first packing is for codes of 2 or 4 bits/],
  ])("does not drop its order in silence: %s", ([entry, message]) =>
    expect(() => packingOf(entry)).toThrow(message),
  );

  test.for([
    ["extends: gguf_q4_0, element: i5, packing: padded", "padded"],
    ["extends: gguf_q4_0, element: i8", "padded"],
    ["extends: mxfp8_e4m3, element: e2m1", "dense"],
  ])("%s is %s", ([entry, packing]) => expect(packingOf(entry)).toBe(packing));
});
