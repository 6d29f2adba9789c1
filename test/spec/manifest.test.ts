import { format } from "prettier";
import { expect, test } from "vitest";
import { generate } from "../../generator/index.ts";

const widths = Array.from({ length: 40 }, (_, index) => index + 1);
const text = `conversions:
  - { from: i4, to: i8, width: [${widths}] }
  - { from: f64, via: f32, to: e4m3, rounding: stochastic, nan: { positive: 1, negative: 0xff } }
blocks:
  - { extends: gguf_iq4_nl, only: [dequantize, reader] }
  - { extends: awq_int4, name: mine, params: { group: 32 } }`;
const files = await generate([{ path: "a.yaml", text }], { targets: ["wgsl"], tests: false });
const manifest = files.get("manifest.json");

test("lists every other file, and each conversion's resolved options", () => {
  const [spec] = JSON.parse(manifest).specs;
  expect([...spec.files, "manifest.json"].sort()).toEqual([...files.keys()].sort());
  expect(spec.formats.map(({ name }) => name)).toEqual(["i4", "i8", "f64", "f32", "e4m3", "f16"]);
  expect(spec.conversions).toMatchObject([
    { name: "i4_to_i8", packing: { from: "dense", to: "padded" }, widths },
    { via: "f32", randomBits: 16, nan: { positive: "0x1", negative: "0xff" }, widths: [4] },
  ]);
});

test("gives a formula in the spec's words, with its record or its limits", () => {
  expect(JSON.parse(manifest).specs[0].blocks).toMatchObject([
    {
      record: { values: 32, bytes: 18 },
      value: "d * levels[q]",
      only: ["dequantize", "reader"],
      symbols: { wgsl: expect.arrayContaining([expect.stringMatching(/^gguf_iq4_nl_/)]) },
    },
    { name: "mine", params: { group: "32", scale: "f16" }, limits: { values: 2 ** 31 } },
  ]);
});

test("is laid out as prettier would", async () => {
  expect(manifest).toBe(await format(manifest, { parser: "json", printWidth: 100 }));
});
