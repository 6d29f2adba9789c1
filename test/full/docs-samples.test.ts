import { join } from "node:path";
import { expect, test } from "vitest";
import { generate } from "../../generator/index.ts";
import { compileForDevice } from "../../templates/golden/support/builds.ts";
import { cudaHost, nvcc } from "../../templates/golden/support/machines.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { gpuDevice } from "../../templates/golden/support/gpu.ts";
import { read, ROOT, samples } from "../cli/support.ts";
import { scratchFolder } from "../support/scratch.ts";
import { writeFiles } from "../support/specs.ts";
import { GENERATED, runCpp } from "../types/support.ts";
import { describeOnDawn } from "../webgpu/support.ts";
import { expectShownOutput, samplesIn, shownOutput } from "../docs/support.ts";

const PAGES = ["block-functions", "conversions", "cuda", "formats", "types", "typescript"].map(
  (name) => `docs/${name}.md`,
);
/** The other page's JavaScript needs a device, and is run with that of docs/webgpu.md. */
const NATIVE_PAGES = [...PAGES, "docs/readers.md"];
const folder = scratchFolder();

test.for(samplesIn(PAGES, "js"))("%s prints its comments", ([title, code]) =>
  expectShownOutput(folder, title, code),
);

describeBackend(cudaHost, "C++", () => {
  test.for(samplesIn(NATIVE_PAGES, "cpp"))("%s prints its comments", async ([, code]) => {
    expect((await runCpp(GENERATED, code)).trimEnd().split("\n")).toEqual(shownOutput(code));
  });
});

describeBackend(nvcc, "CUDA", () => {
  test.for(samplesIn(NATIVE_PAGES, "cuda"))("%s compiles", ([, code]) =>
    expect(compileForDevice(GENERATED, code)).resolves.toBeUndefined(),
  );
});

describeOnDawn("WGSL", () => {
  test.for(samplesIn(["docs/types.md"], "wgsl"))("%s compiles", async ([, sample]) => {
    const code = read(join(GENERATED, "wgsl/types.wgsl")) + sample;
    const module = (await gpuDevice()).createShaderModule({ code });
    expect((await module.getCompilationInfo()).messages.map(({ message }) => message)).toEqual([]);
  });
});

test("the README's spec gives the output that it shows", async () => {
  const page = read(join(ROOT, "README.md"));
  const [text] = samples(page, "yaml");
  const files = await generate([{ path: "specs/mine.yaml", text }], { tests: false });
  const [shown] = samples(page, "wgsl");
  expect(files.get("wgsl/mine.wgsl")).toContain(shown);

  writeFiles(join(folder, "generated"), files);
  const [code] = samples(page, "js");
  await expectShownOutput(folder, "README", code, folder);
});
