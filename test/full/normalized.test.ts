// Normalised and fixed-point formats against results worked out by hand, the engine's and WebGPU's.
import { describe, expect, test } from "vitest";
import { defaultCast } from "../../generator/model/conversion.ts";
import { bitsOf } from "../../generator/reference/numbers.ts";
import { referenceCast } from "../../generator/reference/index.ts";
import { generate } from "../../generator/index.ts";
import { compileShader, dispatch } from "../../templates/golden/support/gpu.ts";
import { expand } from "../spec/support.ts";
import { OWN_MACHINES } from "../support/machines.ts";
import { testEverywhere } from "../support/scratch.ts";
import { describeOnDawn } from "../webgpu/support.ts";

const FORMATS = `q15: { integerBits: 16, fractionBits: 15 }, q32: { integerBits: 64, fractionBits: 32 },
  turn: { integerBits: 8, fractionBits: 8, signed: false }`;
const conversionOf = (entry) => expand(entry, FORMATS)[0];
const upTo = (length) => Array.from({ length }, (_, at) => at);

// Each row: an entry, then "input:result" in hex.
const WORKED = [
  // 0.5 is the only tie. NaN, negative values and infinity follow it.
  ["from: f32, to: unorm8", "3f000000:80 3effffff:7f 7fc00000:00 bf800000:00 7f800000:ff"],
  // The f32 nearest to 0.5/255 lies above it, but its f32 product with 255 is the tie 0.5.
  ["from: f32, to: unorm8", "3b008081:01 3b008080:00"],
  ["from: f32, to: unorm8, rounding: toward-positive", "00000001:01 3f800000:ff 3b808081:02"],
  ["from: f32, to: snorm8", "bf800000:81 ff800000:81 bf000000:c0 80000000:00 40000000:7f"],
  ["from: f64, to: unorm32", "3fe0000000000000:80000000 3ff0000000000000:ffffffff"],
  ["from: unorm8, to: f32", "00:00000000 01:3b808081 33:3e4ccccd ff:3f800000"],
  ["from: unorm8, to: f32, rounding: toward-zero", "01:3b808080 ff:3f800000"],
  ["from: unorm32, to: f64", "00000001:3df0000000100000 55555555:3fd5555555555555"],
  ["from: snorm8, to: f32", "80:bf800000 81:bf800000 00:00000000 7f:3f800000"],
  ["from: snorm8, to: snorm8", "80:81 81:81 05:05"],
  ["from: unorm8, to: unorm16", "01:0101 ab:abab"],
  // Repeating the bits, as many decoders do, gives 18 for 03.
  ["from: unorm5, to: unorm8", "03:19 10:84 1f:ff"],
  ["from: snorm16, to: unorm10, packing: dense", "8000:000 4000:200 7fff:3ff"],
  ["from: i32, to: snorm8", "00000064:7f ffffff9c:81 00000000:00"],
  ["from: unorm8, to: u8", "7f:00 80:01 ff:01"],
  ["from: f32, to: f32, via: unorm2", "3e99999a:3eaaaaab"],
  ["from: f32, to: q15", "3f800000:7fff bf800000:8000 37800000:0000 38400000:0002"],
  ["from: q15, to: i8", "8000:ff 4000:00 4001:01"],
  ["from: i32, to: q15", "00000001:7fff ffffffff:8000"],
  ["from: q15, to: snorm16", "8000:8001 7fff:7ffe"],
  ["from: f64, to: q32", "bff8000000000000:fffffffe80000000"],
  ["from: f32, to: turn, overflow: wrap", "3fa00000:40 be800000:c0"],
  ["from: unorm8, to: turn, overflow: wrap", "ff:00 80:81"],
];

describe("worked examples", () => {
  test.for(WORKED)("the reference gives those of %s", ([entry, pairs]) => {
    for (const pair of pairs.split(" ")) {
      const [input, result] = pair.split(":").map((digits) => BigInt(`0x${digits}`));
      expect(referenceCast(conversionOf(entry), input), pair).toBe(result);
    }
  });

  const entries = [...new Set(WORKED.map(([entry]) => entry))];
  testEverywhere(
    entries.map((entry, at) => ({ ...conversionOf(entry), name: `worked${at}`, title: entry })),
    OWN_MACHINES,
  );
});

test.for([
  ["unorm8", 8, (code) => code / 255],
  ["unorm16", 16, (code) => code / 65535],
  ["snorm16", 16, (code) => Math.max(((code << 16) >> 16) / 32767, -1)],
])("every %s is the engine's quotient, and comes back from it", ([name, bits, quotient]) => {
  const widen = conversionOf(`from: ${name}, to: f32`);
  const narrow = defaultCast(widen.to, widen.from);
  const codes = upTo(2 ** bits);
  const floats = codes.map((code) => referenceCast(widen, BigInt(code)));
  expect(floats.map(Number)).toEqual(codes.map((code) => bitsOf(quotient(code))));
  const moved = codes.filter((code) => referenceCast(narrow, floats[code]) !== BigInt(code));
  expect(moved).toEqual(widen.from.signed ? [0x8000] : []);
});

test("C++'s cast to a plain integer never finds such a conversion", async () => {
  const casts = async (to) => {
    const text = `formats: { ${FORMATS} }\nconversions: [{ from: f32, to: ${to} }]`;
    const files = await generate([{ path: "a.yaml", text }], { targets: ["cuda"], tests: false });
    return files
      .get("cuda/a.cuh")
      .includes("convert(conversion<format_f32, integer_format<8, false>");
  };
  expect(await Promise.all(["u8", "unorm8", "turn"].map(casts))).toEqual([true, false, false]);
});

describeOnDawn("WGSL's built-ins", () => {
  async function run(expression, inputs) {
    const module = await compileShader(`
      @group(0) @binding(0) var<storage> src: array<u32>;
      @group(0) @binding(1) var<storage, read_write> dst: array<u32>;
      @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
        let bits = src[id.x];
        dst[id.x] = ${expression};
      }`);
    const words = Uint32Array.from(inputs);
    return [
      ...new Uint32Array(
        (await dispatch({ module }, [words], words.byteLength, words.length)).buffer,
      ),
    ];
  }

  test.for(["unorm", "snorm"])("agree on %s8, but for their own rounding", async (kind) => {
    const narrow = conversionOf(`from: f32, to: ${kind}8`);
    // Few bits, so that the built-in's f32 product is exact; WGSL and its drivers differ on ties.
    const values = upTo(4097).map((at) => at / 1024 - 2);
    const floats = values.filter((value) => Math.abs(value) !== 0.5).map(bitsOf);
    expect(await run(`pack4x8${kind}(vec4f(bitcast<f32>(bits))) & 0xffu`, floats)).toEqual(
      floats.map((bits) => Number(referenceCast(narrow, BigInt(bits)))),
    );

    // A driver may multiply by a reciprocal.
    const widen = defaultCast(narrow.to, narrow.from);
    const unpacked = await run(`bitcast<u32>(unpack4x8${kind}(bits).x)`, upTo(256));
    const gaps = unpacked.map((bits, code) =>
      Math.abs(bits - Number(referenceCast(widen, BigInt(code)))),
    );
    expect(Math.max(...gaps)).toBeLessThanOrEqual(1);
  });
});
