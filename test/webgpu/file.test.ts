/** The text of a WebGPU file, its names, and the golden tests' power over it. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { generate } from "../../generator/index.ts";
import { checkKernel } from "../../templates/golden/support/conversions/kernels.ts";
import { wgsl } from "../../templates/golden/support/conversions/wgsl.ts";
import { compileShader, gpuDevice } from "../../templates/golden/support/gpu.ts";
import { scratchFolder, scratchSuite } from "../support/scratch.ts";
import { castBetween, named, specText, writeFiles } from "../support/specs.ts";
import { describeOnDawn, importKernels } from "./support.ts";

const shrinking = (name) => named(name, castBetween("f32", "e2m1", { rounding: "stochastic" }));

test.for([
  [["a_1", "a1"], '"a1Wgsl" clashes with that of a_1'],
  [["run_kernel"], '"run_kernel" clashes with that of a helper'],
  [["load_src"], '"load_src" clashes with that of a helper'],
])("the names %j are a spec error even without the ts target", async ([names, message]) => {
  const source = { path: "clash.json", text: specText(names.map(shrinking)) };
  await expect(generate([source], { targets: ["wgsl"], tests: false })).rejects.toThrow(message);
});

describeOnDawn("conversions named as a kernel's variables and the file's helpers", () => {
  const names = ["first", "codes", "lane", "key", "src", "job", "record", "run", "pipeline_for"];
  const suite = scratchSuite(names.map(shrinking), { targets: ["wgsl"] });

  test("still convert", async () => {
    const [device, kernels] = [await gpuDevice(), await importKernels(suite)];
    const converters = Object.keys(kernels).filter((name) => name.endsWith("OnGpu"));
    expect(converters).toHaveLength(names.length);
    for (const name of converters) {
      expect(await kernels[name](device, Float32Array.of(1, -6))).toEqual(Uint8Array.of(0xf2));
    }
  });
});

describeOnDawn("a WebGPU file", () => {
  const conversions = [shrinking("shrink"), named("grow", castBetween("e2m1", "f32"))];
  const suite = scratchSuite(conversions, { targets: ["wgsl"], wgslPrefix: "nc_" });
  const read = (path) => readFileSync(join(suite.folder, path), "utf8");

  test("has the functions of the WGSL file as strings that can be joined", async () => {
    const { shrinkWgsl, growWgsl } = await importKernels(suite);
    expect(read("wgsl/scratch.wgsl").endsWith(shrinkWgsl + growWgsl)).toBe(true);
    await compileShader(`${shrinkWgsl + growWgsl} fn f() { _ = nc_grow(nc_shrink(1.0, 0u)); }`);
  });

  const scratch = scratchFolder();
  test.for([
    ["the last word's other bytes lost", "span.kept", "0u", /wrong bits beside/],
    ["spare bits left dirty", "word & span.used", "word", /wrong bits beside/],
    ["a word too many", "at < span.last", "at <= span.last", /wrong bits beside/],
    ["an offset ignored", "this_job.src.start + ", "", /shrinkRecord: input/],
    ["no carry in the index", " + u32(index_low < element)", "", /shrinkRecord: input/],
    ["a seed ignored", "parameters: [key]", "parameters: [0]", /shrinkRecord: input/],
    ["a part not read back", "copy.getMappedRange(), 0", "new ArrayBuffer(99), 0", /shrinkOnGpu/],
  ])("fails its golden test with %s", async ([fault, right, wrong, message]) => {
    const text = read("webgpu/scratch.ts");
    expect(text).toContain(right);
    const planted = { ...suite, folder: join(scratch, fault.replace(/\W/g, "-")) };
    writeFiles(planted.folder, new Map([["webgpu/scratch.ts", text.replaceAll(right, wrong)]]));
    const [subject] = suite.subjects;
    const check = checkKernel(
      await gpuDevice(),
      await importKernels(planted),
      subject,
      subject.cases(),
    );
    await expect(check).rejects.toThrow(message);
  });

  test("is run by the golden tests' wgsl backend", async () => {
    const planted = { ...suite, folder: join(scratch, "backend") };
    const files = new Map([
      ["wgsl/scratch.wgsl", read("wgsl/scratch.wgsl")],
      ["webgpu/scratch.ts", read("webgpu/scratch.ts").replaceAll("word >> 28u", "word >> 27u")],
    ]);
    writeFiles(planted.folder, files);
    const session = await wgsl.open(planted);
    await expect(session.check(suite.subjects[1])).rejects.toThrow("growRecord: input");
  });
});
