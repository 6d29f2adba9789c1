import { describe, expect, test } from "vitest";
import { SpecError, generate } from "../../generator/index.ts";

/** Generates one spec for each list of names, and gives the problems. */
async function problemsOf(files, options = {}) {
  const sources = files.map((names, index) => ({
    path: `s${index}.yaml`,
    text: `conversions:\n${names.map((name) => `  - { from: f32, to: e4m3, name: "${name}" }\n`).join("")}`,
  }));
  try {
    await generate(sources, { tests: false, wasm: false, ...options });
    return [];
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    return error.problems.map(({ file, line, cause }) => `${file}:${line} ${cause}`);
  }
}

test.each([
  ["delete", "ts", "TypeScript"],
  ["then", "ts", "TypeScript"],
  ["type_of", "wgsl", undefined],
  ["global_this", "ts", "TypeScript"],
  ["min", "wgsl", "WGSL"],
  ["filter", "wgsl", "WGSL"],
  ["vec4f", "wgsl", "WGSL"],
  ["filter", "cuda", undefined],
  ["register", "cuda", "CUDA"],
  ["float4", "cuda", "CUDA"],
  ["vec", "cuda", "CUDA"],
])("%s is judged by the rules of %s", async (name, target, language) => {
  const expected = language ? [expect.stringMatching(`^s0.yaml:2 .* ${language}`)] : [];
  expect(await problemsOf([[name]], { targets: [target] })).toEqual(expected);
});

test("a WGSL prefix frees reserved words, and can make one", async () => {
  expect(await problemsOf([["min"]], { targets: ["wgsl"], wgslPrefix: "nc_" })).toEqual([]);
  expect(await problemsOf([["in"]], { targets: ["wgsl"], wgslPrefix: "m" })).toHaveLength(1);
});

test.each([
  [[["shrink", "shrink_bits"]], "s0.yaml:3", "shrink at s0.yaml:2"],
  [[["shrink"], ["shrink_x4"]], "s1.yaml:2", "shrink at s0.yaml:2"],
  [[["shrink_array"], ["shrink"]], "s1.yaml:2", "shrink_array at s0.yaml:2"],
  [[["to_8"], ["to8"]], "s1.yaml:2", 'TypeScript name "to8'],
])("the symbols of %j clash, and that is told once", async (files, place, rival) => {
  expect(await problemsOf(files)).toEqual([expect.stringMatching(`^${place} .*${rival}`)]);
});

describe("a function that types gained after the first release", () => {
  const conversion = (name) => `{ from: f32, to: e4m3, name: ${name}, only: [scalar] }`;
  async function exportsOf(format, other) {
    const sources = [
      { path: "own.yaml", text: `types: [{ format: ${format} }]` },
      { path: "other.yaml", text: other },
    ];
    const files = await generate(sources, { targets: ["ts"], tests: false, wasm: false });
    return ["own", "other"].map((stem) =>
      Array.from(
        files.get(`ts/${stem}.ts`).matchAll(/^export function (\w+)/gm),
        ([, name]) => name,
      ),
    );
  }

  test.each([
    ["f16", ["f16_fma"], "f16Fma", "f16Fma2"],
    ["tf32", ["tf32_div"], "tf32Div", "tf32Div2"],
    ["i4", ["i4_neg", "i4_neg2"], "i4Neg", "i4Neg3"],
  ])("of %s gives way to the conversions %j", async (format, names, kept, renamed) => {
    const [own, other] = await exportsOf(format, `conversions: [${names.map(conversion)}]`);
    expect(other).toContain(kept);
    expect(own).not.toContain(kept);
    expect(own).toContain(renamed);
  });

  test.each([
    "types: [{ format: u4, name: i4_add }]",
    "blocks: [{ extends: mxfp4, name: i4_add }]",
  ])("keeps its name beside %s", async (other) =>
    expect((await exportsOf("i4", other))[0]).toContain("i4Add"),
  );

  test("is the only kind that gives way", async () => {
    await expect(exportsOf("f16", `conversions: [${conversion("f16_add")}]`)).rejects.toThrow(
      /clashes/,
    );
  });
});

test("clashes are told along with other errors", async () => {
  expect(await problemsOf([["a b", "class"]])).toHaveLength(2);
});

test("progress rises to 1 over the run", async () => {
  const shares = [];
  const onProgress = ({ share }) => shares.push(share);
  await problemsOf([["a", "b", "c"], ["d"]], { targets: ["wgsl"], onProgress });
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
  expect(shares).toEqual(expect.arrayContaining([0, 0.75, 1]));
});

test.each([
  "blocks: [{ extends: nvfp4, name: mine }]",
  "conversions: [{ from: f32, to: e4m3, scaled: true, name: mine }]",
])("an entry may have the name of its file: %s", async (text) => {
  const files = await generate([{ path: "mine.yaml", text }], { targets: ["wgsl"], tests: false });
  expect(files.get("wgsl/mine.wgsl")).toContain("fn mine_mul_f32(");
});
