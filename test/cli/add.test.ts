import { expect, test } from "vitest";
import { inScratchFolder, narrowcast, read, tree, write } from "./support.ts";

inScratchFolder();

const add = (args) => narrowcast(`add ${args} --out vendor --target wgsl --no-tests`);

test("writes a spec and its output, then extends both with the same flags", async () => {
  expect((await add("float32:F8_E4M3")).stdout).toContain("added f32_to_e4m3");
  const files = Object.keys(tree("vendor"));
  await narrowcast("add e4m3:f32 f32:f16 --rounding toward-zero --width 4,2 --out vendor");
  expect(Object.keys(tree("vendor"))).toEqual(files);
  for (const name of ["f32_to_e4m3_bits", "e4m3_to_f32_rz_x2", "f32_to_f16_rz_x4"]) {
    expect(read("vendor/wgsl/narrowcast.wgsl")).toContain(`fn ${name}(`);
  }
  const check = await narrowcast("generate vendor --out vendor --target wgsl --no-tests --check");
  expect(check.status, check.stderr).toBe(0);
});

test("adds nothing twice", async () => {
  await add("f32:e4m3 f32:e4m3 --width 2");
  const before = tree();
  expect(await add("fp32:e4m3")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("nothing new"),
  });
  expect(tree()).toEqual(before);
});

test("keeps a spec's own formats, codes, comments and line ends", async () => {
  const text = `# Ours.
formats:
  i6: { integerBits: 6 } # for the codec
conversions:
  - from: f32
    to: f16
    width: [2, 4]
    nan: { positive: 0x7e00, negative: 0xfe00 }
`.replaceAll("\n", "\r\n");
  write("mine.yaml", text);
  await add("f32:i6 --name pack --spec mine.yaml");
  expect(read("mine.yaml")).toBe(`${text}  - { from: f32, to: i6, name: pack }\r\n`);
  expect(read("vendor/wgsl/mine.wgsl")).toContain("fn pack_bits(");
});

test.each([
  "",
  "# Only a comment.",
  "conversions: []\n",
  "conversions:\nformats:\n",
  "conversions: # none yet\n",
  "conversions:\n- {from: f32, to: f16}",
  "conversions: [{ from: f32, to: f16 }]\nversion: 1\n",
  "conversions:\n    -   from: f32\n        to: f16 # half\n\n# Formats.\nformats:\n",
])("extends %j", async (text) => {
  write("mine.yaml", text);
  const { status, stderr } = await add("f32:e4m3 f32:e5m2 --spec mine.yaml");
  expect(status, stderr).toBe(0);
  const { conversions } = JSON.parse(read("vendor/manifest.json")).specs[0];
  const earlier = text.includes("f16") ? ["f16"] : [];
  expect(conversions.map(({ to }) => to)).toEqual([...earlier, "e4m3", "e5m2"]);
  for (const [comment] of text.matchAll(/#.*/g)) expect(read("mine.yaml")).toContain(comment);
});

test("adds blocks, once, beside conversions", async () => {
  expect((await add("GGUF_Q4_K")).stdout).toContain("added gguf_q4_k");
  expect((await add("awq_int4 f32:e4m3 gguf_q4_k")).stdout).toContain(
    "added f32_to_e4m3, awq_int4.",
  );
  expect(read("vendor/narrowcast.yaml").replace(/^(#.*\n)+/, "")).toBe(
    "output: { dir: ., targets: [wgsl], tests: false }\nblocks:\n  - gguf_q4_k\n  - awq_int4\nconversions:\n  - { from: f32, to: e4m3 }\n",
  );
  expect(read("vendor/webgpu/narrowcast.ts")).toContain("function awqInt4DequantizeRecord(");
});

test("keeps a spec's formulas, and what it leaves out with only", async () => {
  const text = `conversions: [{ from: f32, to: f16, only: scalar }]
blocks:
  - name: mine
    record: { values: 2, bytes: 1 }
    value: >
      bits(0, 4*i, 4)
      - 8
`;
  write("mine.yaml", text);
  expect((await add("f32:f16 mine gguf_iq4_nl --spec mine.yaml")).stderr).toBe("");
  expect(read("mine.yaml")).toBe(`${text}  - gguf_iq4_nl\n`);
});

test.each([
  ["gguf_q4k", 'Did you mean "gguf_q4_k"?'],
  ["mxfp4 --rounding stochastic", "--rounding is for conversions"],
  ["f32", "not a pair of formats"],
  ["f32:e4_m3", 'Did you mean "e4m3"?'],
  ["f32:e2m1 --overflow ieee", "neither infinity nor NaN"],
  ["f32:f16 f32:bf16 --name both", "taken by a different conversion"],
  ["f32:f16 --name min", "reserved word or a built-in of WGSL"],
  ["f32:f16 --spec mine.json", "by hand"],
])("refuses %s and writes nothing", async (args, reason) => {
  expect(await add(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(reason) });
  expect(tree()).toEqual({});
});
