/** A kernel with several buffers and a parameter, as block formats need. */
import { expect, test } from "vitest";
import { openWebGpu, writeWebGpu } from "../../generator/emit/webgpu/file.ts";
import { declareCompute } from "../../generator/emit/webgpu/kernel.ts";
import { refer } from "../../generator/link/reference.ts";
import { DEFAULT_EMIT_OPTIONS } from "../../generator/model/spec.ts";
import { gpuDevice } from "../../templates/golden/support/gpu.ts";
import { randomWords } from "../../templates/golden/support/random.ts";
import { scratchFolder } from "../support/scratch.ts";
import { writeFiles } from "../support/specs.ts";
import { describeOnDawn, importKernels, limitedDevice } from "./support.ts";

// Keeps the low byte of every third element, and adds a parameter to each element.
const PLAN = {
  name: "split",
  inputs: [{ name: "src", bits: 32 }],
  outputs: [
    { name: "heads", bits: 8, per: 3 },
    { name: "sums", bits: 32 },
  ],
  groupSize: 12,
  parameters: ["addend"],
  body: () => `
    var heads = 0u;
    for (var lane = 0u; lane < 12u; lane++) {
      let word = load_src(first + lane);
      store_sums(first + lane, word + this_job.addend);
      heads |= select(0u, (word & 0xffu) << (lane / 3u * 8u), lane % 3u == 0u);
    }
    store_heads(id.x, heads);`,
};

const wrapperOf = (kernel) => `
  export function split(device: GPUDevice, src: Uint32Array, addend: number) {
    return ${refer("runKernel")}(device, ${kernel}, [src], { count: src.length, parameters: [addend] });
  }`;

const openFile = () => openWebGpu({ stem: "split", fileName: "split.yaml" }, DEFAULT_EMIT_OPTIONS);

test("a kernel whose invocations would share a word is refused", () => {
  expect(() => declareCompute(openFile(), { ...PLAN, groupSize: 6 })).toThrow(
    "would share words of heads",
  );
});

describeOnDawn("a kernel with two outputs", () => {
  const place = { folder: scratchFolder(), stem: "split" };

  test("fills both, across dispatches and uploads", async () => {
    const file = openFile();
    const kernel = declareCompute(file, PLAN);
    file.module.declare({ names: ["split"], visibility: "public", code: () => wrapperOf(kernel) });
    writeFiles(place.folder, await writeWebGpu(file, () => {}));
    const { split } = await importKernels(place);
    const limits = { maxStorageBufferBindingSize: 900, maxBufferSize: 2000 };
    const { device } = limitedDevice(await gpuDevice(), limits);

    for (const count of [0, 1, 11, 12, 13, 1234]) {
      const src = randomWords(count, 0, count);
      const [heads, sums] = await split(device, src, 5);
      expect(new Uint8Array(heads)).toEqual(Uint8Array.from(src.filter((_, at) => at % 3 === 0)));
      expect(new Uint32Array(sums)).toEqual(src.map((word) => word + 5));
    }
  });
});
