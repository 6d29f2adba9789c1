import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { nvcc } from "../../templates/golden/support/machines.ts";
import { read, ROOT } from "../cli/support.ts";
import { runDocumented, standalone } from "../examples/support.ts";
import { edited } from "../proof/support.ts";

const folder = standalone("cuda/gguf.cuh", "webgpu/gguf.ts", "test/support");
beforeAll(() => symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules")));

function testExample(backend, example, source, names, sum, agreement) {
  const run = (place, edit) => {
    const text = read(join(ROOT, "examples", source));
    writeFileSync(join(folder, "examples", source), place ? edited(text, place, edit) : text);
    return runDocumented(folder, example);
  };
  describeBackend(backend, source, () => {
    test("runs as the README says", () => expect(run()).toMatch(agreement));
    test("takes another format by one name", () => expect(run(...names)).toMatch(agreement));
    test("fails if its sum is wrong", () => {
      const stdout = expect.stringContaining("differs from");
      expect(() => run(sum, "$& + 1")).toThrow(expect.objectContaining({ stdout }));
    });
  });
}

testExample(
  nvcc,
  "cuda/matvec.cu",
  "cuda/matvec.cu",
  ["gguf_q4_k_", "gguf_iq4_xs_"],
  "float sum = 0",
  /^host: agrees.*\nGPU: (skipped|agrees)/,
);
testExample(
  { name: "wgsl" },
  "webgpu/main.ts",
  "webgpu/matvec.ts",
  ['"ggufQ4K"', '"ggufQ6K"'],
  "var sum = 0f",
  "WebGPU: agrees",
);
