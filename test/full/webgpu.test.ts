/** Arrays beyond a real device's limits, against the TypeScript that the golden tests vouch for. */
import { beforeAll, expect, test } from "vitest";
import { gpuDevice, readAfter, storageBuffer } from "../../templates/golden/support/gpu.ts";
import { bytesOf, importFresh } from "../../templates/golden/support/modules.ts";
import { noise } from "../../templates/golden/support/random.ts";
import { scratchSuite } from "../support/scratch.ts";
import { castBetween, named } from "../support/specs.ts";
import { describeOnDawn, importKernels, limitedDevice } from "../webgpu/support.ts";

const OPTIONS = { seed: 11, startIndex: 2 ** 32 - 20_000_000 };

describeOnDawn("WebGPU kernels", () => {
  const suite = scratchSuite(
    [
      named("halve", castBetween("bf16", "e4m3", { rounding: "stochastic" })),
      named("pack", castBetween("f32", "e3m2", { rounding: "stochastic" })),
      named("unpack", castBetween("e2m1", "f32")),
    ],
    { targets: ["ts", "wgsl"] },
  );
  let real, kernels, cpu;
  beforeAll(async () => {
    [real, kernels, cpu] = [
      await gpuDevice(),
      await importKernels(suite),
      await importFresh(suite),
    ];
  });

  /** Records one conversion into a dirty buffer, checks it, and gives its dispatches' sizes. */
  async function checkRecorded(name, src, count) {
    const expected = bytesOf(cpu[`${name}Array`](src, undefined, { count, ...OPTIONS }));
    const background = noise(4 * Math.ceil(expected.length / 4) + 4);
    const { device, seen } = limitedDevice(real);
    const buffers = [bytesOf(src), background].map((bytes) => storageBuffer(device, bytes));
    const output = await readAfter(device, buffers[1], (encoder) =>
      kernels[`${name}Record`](device, encoder, ...buffers, count, OPTIONS),
    );
    for (const buffer of buffers) buffer.destroy();
    background.set(expected);
    expect(Buffer.compare(output, background)).toBe(0);
    return seen.workgroups;
  }

  test("go beyond 65,535 workgroups", async () => {
    const count = 65_535 * 128 * 4 + 1001;
    const src = new Uint16Array(noise(2 * (count + 1)).buffer);
    expect(await checkRecorded("halve", src, count)).toEqual([65_535, 2]);
  });

  test("read beyond the largest binding", async () => {
    const count = real.limits.maxStorageBufferBindingSize / 4 + 1001;
    const src = new Float32Array(noise(4 * count).buffer);
    expect(await checkRecorded("pack", src, count)).toHaveLength(2);
  });

  test("write beyond the largest binding", async () => {
    const count = real.limits.maxStorageBufferBindingSize / 4 + 1001;
    expect(await checkRecorded("unpack", noise(4 * Math.ceil(count / 8)), count)).toHaveLength(2);
  });

  test("convert an array beyond the largest buffer", async () => {
    const src = new Float32Array(noise(real.limits.maxBufferSize + 4004).buffer);
    const expected = cpu.packArray(src, undefined, OPTIONS);
    expect(Buffer.compare(await kernels.packOnGpu(real, src, OPTIONS), expected)).toBe(0);
  });
});
