/** The target js, as a project without a compiler meets it. Golden tests check its results. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { inScratchFolder, narrowcast, read, ROOT, tree, write } from "../cli/support.ts";

inScratchFolder();

const SPEC = `conversions: [{ from: f32, to: e4m3, scaled: true }, { from: f64, to: i64 }]
types: [{ format: e2m1 }]
blocks: [gguf_q4_0, awq_int4]
`;
const node = (...args) => execFileSync(process.execPath, args, { encoding: "utf8" });
const scripts = () =>
  Object.keys(tree("generated"))
    .filter((path) => /\.[jt]s$/.test(path))
    .sort();

test("stands in for the TypeScript, with its exports, contracts and types", async () => {
  write("package.json", '{ "type": "module" }');
  write("specs/a.yaml", SPEC);
  await narrowcast("generate --target ts,js,wgsl --no-tests");
  for (const [source, built] of [
    ["ts/a", "js/a"],
    ["webgpu/a", "webgpu/a"],
  ]) {
    const typescript = read(`generated/${source}.ts`);
    const exported = [
      ...typescript.matchAll(
        /^(\/\*\*(?:(?!\*\/)[^])*\*\/\n)export (?:async )?(?:function|const|class) (\w+)/gm,
      ),
    ];
    expect(exported.length).toBeGreaterThan(10);
    const names = node(
      "-e",
      `import("./generated/${built}.js").then((all) => console.log(...Object.keys(all)))`,
    );
    expect(names.trim().split(" ")).toEqual(
      expect.arrayContaining(exported.map(([, , name]) => name)),
    );
    const [code, types] = ["js", "d.ts"].map((ending) => read(`generated/${built}.${ending}`));
    expect(
      exported.filter(([, contract]) => !code.includes(contract) || !types.includes(contract)),
    ).toEqual([]);
  }

  await narrowcast("generate --target js,wgsl --no-tests");
  expect(scripts()).toEqual(["js/a.d.ts", "js/a.js", "webgpu/a.d.ts", "webgpu/a.js"]);
  write(
    "use.ts",
    `import { f32ToE4m3Array } from "./generated/js/a.js";
    export * as gpu from "./generated/webgpu/a.js";
    export const codes: Uint8Array = f32ToE4m3Array(new Float32Array(1));
    // @ts-expect-error: the wrong kind of array
    f32ToE4m3Array(new Int8Array(1));`,
  );
  const flags = "--strict --noEmit --module nodenext --skipLibCheck false use.ts".split(" ");
  expect(node(`${ROOT}node_modules/typescript/bin/tsc`, ...flags)).toBe("");
});

test.each(['{ "type": "commonjs" }', "{}"])("loads in the package %s", async (manifest) => {
  write("package.json", manifest);
  await narrowcast("add f32:e4m3 --out v --target js --no-tests");
  write(
    "main.mjs",
    'import { f32ToE4m3 } from "./v/js/narrowcast.js"; console.log(f32ToE4m3(448));',
  );
  write("main.js", 'console.log(require("./v/js/narrowcast.js").f32ToE4m3(448));');
  expect([node("main.mjs"), node("main.js")]).toEqual(["126\n", "126\n"]);

  write("package.json", '{ "type": "module" }');
  await narrowcast("generate");
  expect(existsSync("v/js/package.json")).toBe(false);
});

test("refuses to make modules of the user's own CommonJS", async () => {
  write("package.json", "{}");
  write("src/js/app.js", 'require("node:fs");');
  const before = tree();
  expect(await narrowcast("add f32:e4m3 --out src --target js --no-tests")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("ES module of your src/js/app.js"),
  });
  expect(tree()).toEqual(before);
});

test("is what prove reads, in the spec's own folder", async () => {
  await narrowcast("add f32:e4m3 --out v --target js --no-tests");
  expect(await narrowcast("prove")).toMatchObject({ status: 0, stderr: "" });
  write("v/js/narrowcast.js", read("v/js/narrowcast.js").replace("0x7e)", "0x7d)"));
  expect(await narrowcast("prove")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("v/js/narrowcast.js"),
  });
});
