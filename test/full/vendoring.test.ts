/** Generated TypeScript in other people's toolchains. test/full/browser.test.ts has the browser. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { Dice, drawConversion } from "../support/draw.ts";
import { scratchSuite } from "../support/scratch.ts";
import { castBetween, named } from "../support/specs.ts";
import { checkInDeno, runDeno } from "../webgpu/deno.ts";

const GENERATED = fileURLToPath(new URL("../../generated", import.meta.url));
const manifest = JSON.parse(readFileSync(join(GENERATED, "manifest.json"), "utf8"));

/** Treats the file as one of the user's own, which no package.json calls free of side effects. */
async function bundled(folder, contents) {
  const stdin = { contents, resolveDir: folder };
  const options = { bundle: true, minify: true, format: "esm", write: false };
  return (await build({ stdin, ...options })).outputFiles[0].text;
}

describe("a bundler", () => {
  const withConversions = manifest.specs.filter(({ conversions }) => conversions.length > 0);

  test.for(withConversions)("makes under 1 KB of any scalar converter of $stem", async (spec) => {
    const symbols = spec.conversions.flatMap(({ symbols }) => {
      const exact = symbols.ts.find((name) => name.endsWith("Bits"));
      return symbols.ts.filter((name) => name === exact || `${name}Bits` === exact);
    });
    for (const name of symbols) {
      const code = await bundled(GENERATED, `export { ${name} } from "./ts/${spec.stem}.ts";`);
      expect(code).toContain(name);
      expect.soft(Buffer.byteLength(code), name).toBeLessThan(1000);
    }
  });

  test.for(["ts", "webgpu"])("finds nothing that runs at import in %s/", async (folder) => {
    const imports = readdirSync(join(GENERATED, folder)).map((file) => `import "./${file}";`);
    expect(imports.length).toBeGreaterThan(0);
    expect(await bundled(join(GENERATED, folder), imports.join(""))).toBe("");
  });

  test("keeps only the WGSL of the kernel in use", async () => {
    const code = await bundled(GENERATED, `export { f32ToE4m3Record } from "./webgpu/fp8.ts";`);
    expect(code.match(/fn \w+_to_\w+_bits(?<!_x\d+_bits)/g)).toEqual(["fn f32_to_e4m3_bits"]);
    expect(code).not.toMatch(/random_word|mapAsync/);
  });
});

describe("files of random conversions", () => {
  const dice = new Dice(Number(process.env["NARROWCAST_SEED"] ?? 9));
  const drawn = Array.from({ length: 8 }, (_, index) => drawConversion(dice, `drawn${index}`));
  const conversions = [named("shrink", castBetween("f32", "e4m3")), ...drawn];
  const suite = scratchSuite(conversions, { targets: ["ts", "wgsl"] });
  const files = ["ts", "webgpu"].map((folder) => join(suite.folder, folder, "scratch.ts"));

  test("pass the strictest compiler options, with only the DOM's types", () => {
    const path = join(GENERATED, "../tsconfig.generated.json");
    const { options } = ts.getParsedCommandLineOfConfigFile(path, {}, ts.sys);
    const own = { types: [], module: ts.ModuleKind.Preserve, isolatedDeclarations: true };
    const program = ts.createProgram(files, { ...options, ...own, declaration: true });
    const errors = ts.getPreEmitDiagnostics(program);
    expect(ts.formatDiagnostics(errors, ts.createCompilerHost({}))).toBe("");
  });

  test("run in plain Node once their types are removed", () => {
    const compilerOptions = { target: "es2020", module: "es2020" };
    const { outputText } = ts.transpileModule(readFileSync(files[0], "utf8"), { compilerOptions });
    const path = join(suite.folder, "plain.mjs");
    const use = "console.log(shrink(-3), shrinkArray(new Float32Array(500).fill(1e9))[250]);";
    writeFileSync(path, outputText + use);
    expect(execFileSync(process.execPath, [path], { env: {} }).toString()).toBe("196 126\n");
  });

  test("pass Deno's type check", () => runDeno(suite.folder, ["check", ...files]));
  test.for(["js", "wasm"])("pass the golden tests in Deno (%s)", (name) =>
    checkInDeno(suite, name),
  );
});
