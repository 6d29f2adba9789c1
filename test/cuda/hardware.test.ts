import { describe, expect, test } from "vitest";
import { pathsOf } from "../../generator/schedule/ptx/paths.ts";
import { planOf } from "../../generator/emit/plan.ts";
import { loadSpecs } from "../../generator/spec/index.ts";
import { Dice } from "../support/draw.ts";
import { checkPaths, drawNearHardware, opcodesOf } from "./paths.ts";

const FORMATS = `
formats:
  mine: { exponentBits: 4, mantissaBits: 3, nanEncoding: all-ones }
  shifted: { exponentBits: 4, mantissaBits: 3, nanEncoding: all-ones, bias: 8 }
  finite: { exponentBits: 4, mantissaBits: 3, nanEncoding: none }
  nibble: { integerBits: 4, signed: true }
  i6: { integerBits: 6, signed: true }
`;

function conversionOf(entry: string) {
  const text = `${FORMATS}conversions: [{ ${entry} }]`;
  return loadSpecs([{ path: "test.yaml", text }])[0]!.conversions[0]!;
}

/** The instructions of the best path, for a pair if there is one. */
function best(entry: string, level = 100) {
  const { scalar, pair } = pathsOf(planOf(conversionOf(entry)));
  const path = [...pair, ...scalar].find((each) => each.level <= level);
  return path ? opcodesOf(path).join(" ") : "";
}

describe("instructions are chosen by facts", () => {
  const E4M3 = "cvt.rn.satfinite.e4m3x2.f32";
  test.each([
    ["from: f32, to: mine", E4M3],
    ["from: f32, to: e4m3, nan: keep-sign, overflow: ieee, outside: clamp", E4M3],
    ["from: f32, to: e4m3, via: f64", E4M3],
    ["from: bf16, to: e4m3", E4M3],
    ["from: f32, to: ue4m3", E4M3],
    ["from: f32, to: e4m3, via: f16", "cvt.rn.f16x2.f32 cvt.rn.satfinite.e4m3x2.f16x2"],
    ["from: mine, to: f16, rounding: to-odd", "cvt.rn.f16x2.e4m3x2"],
    ["from: f32, to: bf16, overflow: saturate", "cvt.rn.satfinite.bf16x2.f32"],
    ["from: f32, to: f16, rounding: toward-zero, overflow: saturate-propagate", "cvt.rz.f16x2.f32"],
    ["from: f32, to: f16, rounding: toward-negative, overflow: saturate", "cvt.rm.f16.f32"],
    ["from: f32, to: tf32, rounding: half-ulp-truncate", "cvt.rna.tf32.f32"],
    ["from: f32, to: e2m1, packing: high-first", "cvt.rn.satfinite.e2m1x2.f32"],
    ["from: f32, to: ue8m0, rounding: toward-positive", "cvt.rp.satfinite.ue8m0x2.f32"],
    ["from: i32, to: nibble", "cvt.pack.sat.s4.s32.b32"],
    ["from: f32, to: i6, rounding: toward-zero", "cvt.rzi.s32.f32"],
    ["from: i64, to: f32", "cvt.rn.f32.s64"],
  ])("%s takes %s", (entry, opcodes) => {
    expect(best(entry)).toBe(opcodes);
    checkPaths(conversionOf(entry), 200);
  });

  test.each([
    "from: f32, to: shifted",
    "from: f32, to: finite",
    "from: f32, to: e4m3fnuz",
    "from: shifted, to: f32",
    "from: f32, to: e4m3, rounding: toward-zero",
    "from: f32, to: bf16, rounding: nearest-away",
    "from: f32, to: f16, rounding: stochastic",
    "from: f32, to: ue8m0",
    "from: f32, to: ue8m0, rounding: toward-zero, outside: nan",
    "from: f32, to: ue4m3, outside: clamp",
    "from: i32, to: i8, overflow: wrap",
    "from: f32, to: i32, overflow: wrap",
  ])("%s takes none", (entry) => expect(best(entry)).toBe(""));

  test("an architecture gets only what it has", () => {
    expect(best("from: f32, to: e4m3", 80)).toBe("");
    expect(best("from: f32, to: e2m1", 90)).toBe("");
    expect(best("from: f32, to: f16", 75)).toBe("cvt.rn.f16.f32");
  });

  test("a NaN code that equals the instruction's needs no fix-up", () => {
    const entry = "from: f32, to: f16, nan: { positive: 0x7fff, negative: 0x7fff }";
    const [path] = pathsOf(planOf(conversionOf(entry))).scalar;
    expect(path!.program.bindings).toEqual([]);
  });
});

describe("hardware paths give the reference's bits", () => {
  test("on random conversions", () => {
    const dice = new Dice(5);
    for (let drawn = 0; drawn < 60; drawn++) checkPaths(drawNearHardware(dice, "drawn"), 80);
  });

  test.each([
    "from: f32, to: e5m2, overflow: saturate",
    "from: f32, to: e5m2, nan: keep-sign",
    "from: f32, to: e5m2, via: f16",
  ])("and those of %s are seen not to give e5m2's", (entry) => {
    const others = pathsOf(planOf(conversionOf(entry)));
    expect(() => checkPaths(conversionOf("from: f32, to: e5m2"), 200, others)).toThrow(/expected/);
  });
});
