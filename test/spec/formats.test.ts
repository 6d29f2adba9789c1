import { readFileSync, readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BINARY32, BINARY64, dyadicToNumber, extent } from "../../generator/model/format.ts";
import { builtInFormats, loadSpecs } from "../../generator/spec/index.ts";
import { expand, refusal } from "./support.ts";

const defined = (fields) => expand("from: f32, to: mine", `mine: { ${fields} }`)[0].to;
const float = (exponent, mantissa, nan, more = "") =>
  `exponentBits: ${exponent}, mantissaBits: ${mantissa}, nanEncoding: ${nan}, ${more}`;

describe("built-in formats", () => {
  test("have their published largest values", () => {
    const largest = [...builtInFormats()].map(([name, format]) => [
      name,
      dyadicToNumber(extent(format, false)),
    ]);
    const integers = [2, 4, 8, 16, 32, 64].flatMap((bits) => [
      [`i${bits}`, 2 ** (bits - 1) - 1],
      [`u${bits}`, 2 ** bits - 1],
    ]);
    expect(Object.fromEntries(largest)).toEqual({
      ...Object.fromEntries(integers),
      ...{ f64: Number.MAX_VALUE, f32: 2 ** 128 - 2 ** 104, tf32: 2 ** 128 - 2 ** 117 },
      ...{ f16: 65504, bf16: 2 ** 128 - 2 ** 120, e4m3: 448, e5m2: 57344, e3m4: 15.5 },
      ...{ e4m3fnuz: 240, e5m2fnuz: 57344, e4m3b11fnuz: 30, e4m3ieee: 240 },
      ...{ e3m2: 28, e2m3: 7.5, e2m1: 6, ue8m0: 2 ** 127, ue4m3: 448 },
    });
    expect(builtInFormats().get("f32")).toEqual(BINARY32);
    expect(builtInFormats().get("f64")).toEqual(BINARY64);
  });

  test.each([
    ["float8_e4m3fn", "e4m3"],
    ["F8_E4M3", "e4m3"],
    ["float8_e4m3", "e4m3ieee"],
    ["FLOAT8E5M2FNUZ", "e5m2fnuz"],
    ["torch.bfloat16", "bf16"],
    ["Half", "f16"],
    ["ml_dtypes.float8_e8m0fnu", "ue8m0"],
    ["FLOAT4E2M1", "e2m1"],
    ["uint4", "u4"],
  ])("%s is %s, in default names too", (alias, name) => {
    expect(expand(`from: f32, to: ${alias}`)[0].name).toBe(`f32_to_${name}`);
  });

  test("load once when their own files are among the sources", () => {
    const sources = readdirSync("specs/formats").map((name) => ({
      path: `copy/${name}`,
      text: readFileSync(`specs/formats/${name}`, "utf8").replaceAll("\n", "\r\n"),
    }));
    expect(loadSpecs(sources).flatMap((spec) => spec.conversions)).toEqual([]);
  });

  test.each(["e4m3", "E4M3", "half"])("%s cannot be redefined", (name) => {
    const { message } = refusal(() => expand("from: f32, to: f16", `${name}: { integerBits: 3 }`));
    expect(message).toContain("already the built-in format");
  });
});

describe("a spec's own formats", () => {
  test("take their defaults", () => {
    const defaults = { bias: 3, signed: true, hasZero: true, paddingBits: 0 };
    expect(defined(float(3, 3, "all-ones"))).toMatchObject(defaults);
    expect(defined(float(0, 7, "none"))).toMatchObject({ bias: -6 });
    expect(defined("integerBits: 6")).toMatchObject({ kind: "integer", bits: 6, signed: true });
  });

  test.each([
    [float(11, 52, "ieee")],
    [float(11, 20, "ieee", "bias: 1055")],
    [float(11, 20, "none", "bias: 1024")],
    [float(1, 0, "none", "signed: false")],
    [float(1, 0, "all-ones", "hasZero: false")],
    [float(8, 24, "ieee", "signed: false")],
  ])("accepts the edge case %s", (fields) => {
    expect(defined(fields).name).toBe("mine");
  });

  test.each([
    [float(0, 0, "none"), "both 0"],
    [float(4, 0, "ieee"), "ieee needs"],
    [float(0, 4, "ieee"), "ieee needs"],
    [float(4, 3, "negative-zero", "signed: false"), "no negative-zero code"],
    [float(4, 3, "negative-zero", "hasZero: false"), "needs a zero"],
    [float(4, 3, "p3109", "hasZero: false"), "needs a zero"],
    [float(0, 3, "none", "hasZero: false"), "needs an exponent bit"],
    [float(1, 0, "all-ones"), "no code for a finite nonzero value"],
    [float(1, 1, "p3109", "signed: false, bias: 2000"), "too small"],
    [float(8, 24, "ieee"), "add up to 33 bits"],
    [float(8, 10, "ieee", "paddingBits: 14"), "add up to 33 bits"],
    [float(11, 52, "ieee", "bias: 1022"), "add up to 64 bits"],
    [float(11, 20, "ieee", "bias: 1056"), "Use a bias from 1023 to 1055"],
    [float(11, 20, "none"), "too large"],
    [float(12, 3, "ieee"), "from 0 to 11"],
    ["exponentBits: 3, mantissaBits: 3", "nanEncoding: a value is missing"],
    ["integerBits: 48", "1 to 32, or 64"],
    ["integerBits: 4, bias: 1", 'unknown key "bias"'],
  ])("refuses %s", (fields, reason) => {
    const { message, problems } = refusal(() => defined(fields));
    expect(message).toContain(reason);
    expect(problems).toHaveLength(1);
  });

  test("serve every file of the run, whatever the order, and no later run", () => {
    const user = { path: "a.yaml", text: "conversions: [{ from: f32, to: SIX }]" };
    const definer = { path: "b.yaml", text: "formats: { i6: { integerBits: 6, aliases: six } }" };
    expect(loadSpecs([user, definer])[0].conversions[0].name).toBe("f32_to_i6");
    expect(refusal(() => loadSpecs([user])).message).toContain('unknown format "SIX"');
    const twice = refusal(() => loadSpecs([definer, { ...definer, path: "c.yaml" }]));
    expect(twice.message).toContain("already defined at b.yaml:1");
  });
});
