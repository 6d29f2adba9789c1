import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { gpuDevice } from "../../templates/golden/support/gpu.ts";
import { read, ROOT, samples, write } from "../cli/support.ts";
import { scratchFolder } from "../support/scratch.ts";
import { describeOnDawn } from "./support.ts";

const page = read(join(ROOT, "docs/webgpu.md"));

test("docs/webgpu.md shows signatures that the shipped files have", () => {
  const files = ["fp8", "float16", "fp6-fp4"].map((stem) => `generated/wgsl/${stem}.wgsl`);
  const code = files.map((path) => read(join(ROOT, path))).join("");
  const shown = page.match(/(?<=`)\w+\(.*\) -> [^`]+/g);
  expect(shown.length).toBeGreaterThan(5);
  expect(shown.filter((signature) => !code.includes(`fn ${signature} {`))).toEqual([]);
});

describeOnDawn("docs/webgpu.md", () => {
  const folder = scratchFolder();

  test.for([...samples(page, "js").entries()])(
    "sample %i prints its comment",
    async ([at, code]) => {
      const path = join(folder, `sample${at}.js`);
      write(path, code.replaceAll('"./generated/', `"${ROOT}generated/`));
      vi.stubGlobal("device", await gpuDevice());
      const log = vi.spyOn(console, "log").mockImplementation(() => {});
      onTestFinished(() => log.mockRestore());
      await import(/* @vite-ignore */ path);
      expect(log.mock.calls.map((args) => args.join(" "))).toEqual(code.match(/(?<=; \/\/ ).*/g));
    },
  );
});
