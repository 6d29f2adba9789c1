import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { gpuDevice } from "../../templates/golden/support/gpu.ts";
import { read, ROOT } from "../cli/support.ts";
import { expectShownOutput, samplesIn } from "../docs/support.ts";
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

  test.for(samplesIn(["docs/webgpu.md", "docs/readers.md"], "js"))(
    "%s prints its comment",
    async ([title, code]) => {
      vi.stubGlobal("device", await gpuDevice());
      await expectShownOutput(folder, title, code);
    },
  );
});
