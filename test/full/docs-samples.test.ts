import { basename, join } from "node:path";
import { runInNewContext } from "node:vm";
import { beforeAll, describe, expect, test } from "vitest";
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

describe("the README", () => {
  const page = read(join(ROOT, "README.md"));
  const [[text], [script], [shader, shown], [kernel]] = ["yaml", "ts", "wgsl", "cuda"].map(
    (language) => samples(page, language),
  );
  const generated = join(folder, "generated");
  /** The file that a line's comment names. */
  const fileOf = (line) => join(folder, /generated\/\S+/.exec(line)[0]);
  // A scale of 2, then the codes 0 to 7 four times.
  const bytes = [0, 0x40, ...Array(4).fill([0x88, 0xc6, 0xfa]).flat()];
  const values = Array.from({ length: 32 }, (_, i) => 2 * ((i % 8) - 4));

  beforeAll(async () =>
    writeFiles(generated, await generate([{ path: "specs/mine.yaml", text }], { tests: false })),
  );

  test("shows a function as it is generated", () => {
    expect(read(join(GENERATED, "wgsl/fp8.wgsl"))).toContain(shown);
  });

  test("decodes its format in TypeScript", async () => {
    const scope = { ...(await import(fileOf(script))), bytes: Uint8Array.from(bytes) };
    expect([...runInNewContext(`${script}values`, scope)]).toEqual(values);
  });

  describeBackend(cudaHost, "in C++", () => {
    test("reads it", async () => {
      const code = `#include <cstdio>
        #include "${basename(fileOf(kernel))}"
        using namespace narrowcast;
        int main() {
          alignas(16) const unsigned char blocks[16] = {${bytes}};
          const unsigned run = 0;
          ${kernel}
          for (int i = 0; i < 32; ++i) std::printf("%g ", values[i]);
        }`;
      expect((await runCpp(generated, code)).trim()).toBe(values.join(" "));
    });
  });

  describeOnDawn("in WGSL", () => {
    test("has a reader", async () => {
      const code = `@group(0) @binding(0) var<storage> blocks: array<u32>;
        ${read(fileOf(shader))}
        fn first(run: u32) -> f32 { ${shader} return values[0].x; }`;
      const module = (await gpuDevice()).createShaderModule({ code });
      expect((await module.getCompilationInfo()).messages.map(({ message }) => message)).toEqual(
        [],
      );
    });
  });
});
