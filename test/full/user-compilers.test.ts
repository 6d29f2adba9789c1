/** Whatever lands in a user's source folder passes their tsc as it is set up. */
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import ts6 from "typescript";
import ts5 from "typescript-5";
import { beforeAll, describe, expect, test } from "vitest";
import { generate } from "../../generator/index.ts";
import { drawBlocks } from "../blocks/draw.ts";
import { drawFormulas, formulaSpec } from "../blocks/draw-formulas.ts";
import { ROOT } from "../cli/support.ts";
import { Dice, drawConversion } from "../support/draw.ts";
import { scratchFolder } from "../support/scratch.ts";
import { specText, writeFiles } from "../support/specs.ts";
import { ES2017, NEXT, NODE, VITE_8, VITE_9 } from "../support/tsconfigs.ts";
import { EACH_KIND } from "../support/user-tests.ts";
import { drawTypeSpec, GENERATED, seedOr } from "../types/support.ts";
import { runDeno } from "../webgpu/deno.ts";

const FORMS = `
conversions:
  - { name: shrink, from: f32, to: e4m3, rounding: stochastic, scaled: [multiply, divide] }
  - { name: once, from: f64, to: f16 }
  - { name: widen, from: bf16, to: f64 }
blocks:
  - { name: tiled, extends: fp8_block128, params: { group: 4 } }
  - { name: inner, extends: gguf_iq4_nl, only: reader }
`;

/** Each of these has a file to itself, so that it must bring all that it needs and no more. */
const PARTS = [
  ...["scalar", "vector", "array", "kernel"].map(
    (only) => `conversions: [{ name: only_${only}, from: f64, to: e2m1, only: ${only} }]`,
  ),
  ...["quantize", "dequantize"].map(
    (only) => `blocks: [{ name: only_${only}, extends: nvfp4, only: ${only} }]`,
  ),
];

const WIDE = "conversions: [{ from: [i64, u64], to: f32 }, { from: f64, to: [i64, u64] }]";

const holds64BitIntegers = ({ from, to }) =>
  [from, to].some(({ kind, bits }) => kind === "integer" && bits > 32);

function drawSpecs(seed) {
  const dice = new Dice(seed);
  const conversions = Array.from({ length: 4 }, (_, at) => drawConversion(dice, `cast${at}`));
  return [
    specText(conversions.filter((each) => !holds64BitIntegers(each))),
    JSON.stringify(drawTypeSpec(dice, "number_type")),
    formulaSpec(drawFormulas(dice, 2)),
    drawBlocks(seed, 1).text,
  ];
}

/** It compiles only if a wrong device is refused, which `any` would not do. */
const WRONG_CALL = `import { shrinkOnGpu } from "./src/forms/webgpu/spec.js";
// @ts-expect-error
void shrinkOnGpu({ queue: {} }, new Float32Array(1));`;

const REAL_CALLS = `import { shrinkOnGpu, shrinkRecord } from "./src/forms/webgpu/spec.ts";
export function run(device: GPUDevice, src: GPUBuffer, buffer: GPUBuffer): Promise<Uint8Array> {
  shrinkRecord(device, device.createCommandEncoder(), src, { buffer, offset: 4 }, 1);
  return shrinkOnGpu(device, new Float32Array(1));
}`;

const REAL_PLACE = `import type { BufferPlace } from "./src/forms/webgpu/spec.ts";
export const bufferOf = (place: BufferPlace): GPUBuffer => ("buffer" in place ? place.buffer : place);`;

const project = scratchFolder();

/** Only the packages that a config names in `types` count, since none is in node_modules/@types. */
beforeAll(async () => {
  const add = async (folder, text, options) =>
    writeFiles(join(project, folder), await generate([{ path: "spec.yaml", text }], options));
  const scripts = { targets: ["ts", "wgsl"], tests: false };
  await add("src/forms", `${FORMS}types: [{ format: e2m1 }]`, scripts);
  await add("src/plain", FORMS, { ...scripts, wasm: false, wgslF16: true });
  await add("src/untyped", EACH_KIND, { targets: ["js", "wgsl"] });
  for (const [at, text] of [...PARTS, ...drawSpecs(seedOr(3))].entries())
    await add(`src/spec${at}`, text, scripts);
  await add("wide", WIDE, scripts);

  for (const folder of ["ts", "webgpu", "test"])
    cpSync(join(GENERATED, folder), join(project, "shipped", folder), { recursive: true });
  const own = {
    "package.json": '{ "type": "module" }',
    "wrong.ts": WRONG_CALL,
    "real.ts": REAL_CALLS,
    "place.ts": REAL_PLACE,
  };
  writeFiles(project, new Map(Object.entries(own)));
  for (const name of ["vite", "@webgpu/types"]) install(name, project);
});

function install(name, folder) {
  const link = join(folder, "node_modules", name);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(join(ROOT, "node_modules", name), link);
}

function errorsOf(ts, config, folder = project) {
  const path = join(folder, "tsconfig.json");
  const { fileNames, options, errors } = ts.parseJsonConfigFileContent(
    config,
    ts.sys,
    folder,
    {},
    path,
  );
  const found = [...errors, ...ts.getPreEmitDiagnostics(ts.createProgram(fileNames, options))];
  return ts.formatDiagnostics(found, ts.createCompilerHost({}));
}

const ALL = ["src", "wide", "wrong.ts"];
/** For options that bear on how files meet, and not on what their code may do. */
const SAMPLE = ["src/forms", "src/untyped", "shipped/test", "wide", "wrong.ts"];
const WITH_REAL_DEVICE = ["real.ts", "place.ts", "wrong.ts"];

describe("Vite's templates", () => {
  test("with TypeScript 6, whose own GPUDevice fits", () => {
    // `npm run typecheck` holds the rest of generated/ to this compiler, with stricter options.
    const include = [...ALL, ...WITH_REAL_DEVICE, "shipped/test"];
    expect(errorsOf(ts6, { compilerOptions: VITE_9, include })).toBe("");
  });

  test("with TypeScript 5, which knows no WebGPU", () => {
    const errors = errorsOf(ts5, { compilerOptions: VITE_8, include: [...ALL, "place.ts"] });
    expect(errors).toMatch(/^.*place\.ts.*Cannot find name 'GPUBuffer'.*\n$/);
  });

  test.for([
    ["5", ts5, VITE_8],
    ["6", ts6, VITE_9],
  ])("with TypeScript %s and @webgpu/types", ([, ts, options]) => {
    const compilerOptions = { ...options, types: ["vite/client", "@webgpu/types"] };
    expect(errorsOf(ts, { compilerOptions, include: WITH_REAL_DEVICE })).toBe("");
  });
});

test("Deno's GPUDevice fits", () => runDeno(project, ["check", "real.ts"]));

describe("ES2017", () => {
  test("takes any spec without 64-bit integers", () => {
    const exclude = ["shipped/*/integers.ts"];
    const include = ["src", "shipped", "wrong.ts"];
    expect(errorsOf(ts5, { compilerOptions: ES2017, include, exclude })).toBe("");
  });

  test("lacks only the arrays of those", () => {
    const errors = errorsOf(ts6, { compilerOptions: ES2017, include: ["wide"] }).match(/.+/g);
    expect(errors.filter((error) => !/'Big(Int|Uint)64Array'/.test(error))).toEqual([]);
  });

  test("needs BigInt at run time only for the codes of f64", () => {
    const users = ["ts", "webgpu"].flatMap((folder) =>
      readFileSync(join(project, "src/forms", folder, "spec.ts"), "utf8")
        .split("\n\n/**")
        .filter((section) => /\bBigInt[(.]/.test(section))
        .map((section) => /function (\w+)/.exec(section)[1]),
    );
    expect(users).toEqual(["onceBits", "widenBits", "e2m1FromF64Bits", "e2m1AsF64Bits"]);
  });
});

test("a project in the style of Next.js", () => {
  expect(errorsOf(ts5, { compilerOptions: NEXT, include: SAMPLE })).toBe("");
});

test("the options of `tsc --init`", () => {
  const folder = join(project, "init");
  mkdirSync(folder);
  const tsc = createRequire(import.meta.url).resolve("typescript/lib/tsc.js");
  execFileSync(process.execPath, [tsc, "--init"], { cwd: folder });
  const config = { extends: "./init/tsconfig.json", include: SAMPLE };
  expect(errorsOf(ts6, config)).toBe("");
});

const NODE_TYPES = { typeRoots: [join(ROOT, "node_modules/@types")] };

test("a Node project with no DOM", () => {
  expect(errorsOf(ts6, { compilerOptions: { ...NODE, ...NODE_TYPES }, include: SAMPLE })).toBe("");
});

test("the golden tests pass unexcused where Node, vitest and WebGPU have types", async () => {
  const folder = join(project, "checked");
  const tests = ts6.sys.readDirectory(project, [".ts"], [], ["src/*/test", "shipped/test"]);
  const unmarked = tests.map((path) => {
    const text = readFileSync(path, "utf8");
    expect(text, path).toContain("// @ts-nocheck");
    return [path.slice(project.length), text.replace("// @ts-nocheck", "//")];
  });
  writeFiles(folder, new Map(unmarked));
  for (const name of ["vitest", "webgpu"]) install(name, folder);
  const compilerOptions = { ...VITE_9, ...NODE_TYPES, types: ["node"] };
  expect(errorsOf(ts6, { compilerOptions }, folder)).toBe("");
});
