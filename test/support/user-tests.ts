/** Runs generated golden tests as a user does: in a folder of their own, with no configuration. */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { writeFiles } from "./specs.ts";

const VITEST = fileURLToPath(new URL("../../node_modules/vitest/vitest.mjs", import.meta.url));

export const TITLES = {
  js: "TypeScript without WebAssembly",
  wasm: "TypeScript with WebAssembly",
  wgsl: "WGSL",
  cuda: "CUDA header on the host",
  sanitizers: "CUDA header under sanitizers",
  nvcc: "CUDA header for the device",
};
export const allBut = (name) =>
  Object.keys(TITLES)
    .filter((other) => other !== name)
    .join();

/** A small spec with every kind of golden test. */
export const EACH_KIND = `
conversions: [{ name: many, from: f16, to: e5m2, only: array, scaled: true }]
types: [{ name: number, format: u2 }]
blocks:
  - { name: record, extends: gguf_q8_0, only: dequantize }
  - { name: matrix, extends: fp8_block128, params: { group: 4 }, only: dequantize }
`;

/** Each test's outcome, by its backend's title. The packages of `cwd` count as installed. */
export function runAsUser(root, files, env, cwd = process.cwd()) {
  writeFiles(root, files);
  const report = join(root, "report.json");
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile=${report}`];
  const { status, stderr } = spawnSync(
    process.execPath,
    [VITEST, "run", "--root", root, ...reporters],
    {
      cwd,
      env: { ...process.env, NARROWCAST_NO_SKIPS: "", ...env },
      encoding: "utf8",
    },
  );
  const tests = JSON.parse(readFileSync(report, "utf8")).testResults.flatMap(
    ({ assertionResults }) => assertionResults,
  );
  const titled = (wanted) =>
    tests.filter((each) => each.status === wanted).map((each) => each.fullName);
  return {
    status,
    stderr,
    passed: titled("passed"),
    failed: titled("failed"),
    skipped: titled("skipped"),
  };
}
