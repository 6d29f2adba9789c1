/** Runs a suite's golden checks in Deno, whose WebGPU compiles WGSL with naga, as Firefox does. */
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { serialize } from "node:v8";
import { expect } from "vitest";
import { provideDriver } from "../../templates/golden/support/driver.ts";

const DENO = createRequire(import.meta.url).resolve("deno/bin.cjs");
const MAIN = fileURLToPath(new URL("deno-main.ts", import.meta.url));
const FLAGS = ["--allow-read", "--allow-env", "--unstable-webgpu"];

async function softwareDriver() {
  if (process.platform !== "linux") return {};
  const { loader, manifest } = await provideDriver();
  const folders = [dirname(loader), process.env["LD_LIBRARY_PATH"]].filter(Boolean);
  return { LD_LIBRARY_PATH: folders.join(delimiter), VK_ICD_FILENAMES: manifest };
}

/** Gives the standard output, or rejects with the errors. Deno's cache goes into `folder`. */
export async function runDeno(folder, [command, ...args], extraEnv = {}) {
  const own = { DENO_DIR: join(folder, "deno"), DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" };
  const options = { cwd: folder, env: { ...process.env, ...own, ...extraEnv } };
  const line = [DENO, command, "--no-config", "--no-remote", ...args];
  return (await promisify(execFile)(process.execPath, line, options)).stdout;
}

export async function checkInDeno(suite, backend) {
  const path = join(suite.folder, `${suite.stem}.suite`);
  const subjects = suite.subjects.map((subject) => ({ ...subject, cases: subject.cases() }));
  writeFileSync(path, serialize({ ...suite, subjects }));
  const env = backend === "wgsl" ? await softwareDriver() : {};
  const output = await runDeno(suite.folder, ["run", ...FLAGS, MAIN, path, backend], env);
  const outcomes = (output.match(/.+/g) ?? []).map((line) => JSON.parse(line));
  expect(outcomes).toEqual(subjects.map(({ name }) => ({ name })));
}

const COMPILE = `const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const errors = [];
for (const code of JSON.parse(Deno.readTextFileSync("shaders.json"))) {
  device.pushErrorScope("validation");
  device.createShaderModule({ code });
  errors.push((await device.popErrorScope())?.message);
}
console.log(JSON.stringify(errors));`;

/** Gives each shader's error, or null. */
export async function compileInDeno(folder, shaders) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "shaders.json"), JSON.stringify(shaders));
  writeFileSync(join(folder, "compile.js"), COMPILE);
  return JSON.parse(await runDeno(folder, ["run", ...FLAGS, "compile.js"], await softwareDriver()));
}
