/** The functions that record kernels: limits, caching and bad arguments. */
import { beforeAll, describe, expect, test } from "vitest";
import { checkKernel } from "../../templates/golden/support/conversions/kernels.ts";
import { gpuDevice, readAfter, storageBuffer } from "../../templates/golden/support/gpu.ts";
import { bytesOf, importFresh } from "../../templates/golden/support/modules.ts";
import { noise } from "../../templates/golden/support/random.ts";
import { scratchSuite } from "../support/scratch.ts";
import { castBetween, named } from "../support/specs.ts";
import { describeOnDawn, importKernels, limitedDevice } from "./support.ts";

const CONVERSIONS = [
  named("shrink", castBetween("f32", "e4m3")),
  named("dither", castBetween("f64", "e3m2", { rounding: "stochastic" })),
  named("widen", castBetween("e2m1", "f64")),
  {
    ...named("nibbles", castBetween("e3m2", "i2", { rounding: "stochastic" })),
    packing: { from: "dense", to: "high-first" },
  },
];

describeOnDawn("WebGPU dispatch", () => {
  const suite = scratchSuite(CONVERSIONS, { targets: ["ts", "wgsl"], wasm: false });
  let real, kernels, cpu;
  beforeAll(async () => {
    [real, kernels, cpu] = [
      await gpuDevice(),
      await importKernels(suite),
      await importFresh(suite),
    ];
  });

  describe.for(suite.subjects)("$name on a device with low limits", (subject) => {
    test.for([
      ["maxComputeWorkgroupsPerDimension", 3, "workgroups"],
      ["maxStorageBufferBindingSize", 5000, "bindingSizes"],
    ])("stays within %s", async ([limit, value, measure]) => {
      const { device, seen } = limitedDevice(real, { [limit]: value });
      await checkKernel(device, kernels, subject, subject.cases());
      expect(Math.max(...seen[measure])).toBeLessThanOrEqual(value);
      expect(Math.max(...seen[measure])).toBeGreaterThan(value * 0.8);
    });
  });

  test("an array beyond maxBufferSize goes in parts, on one random stream", async () => {
    const { device, seen } = limitedDevice(real, { maxBufferSize: 1000 });
    const src = noise(5003).subarray(1);
    // The index wraps in mid-array.
    const options = { seed: 7, startIndex: 2n ** 64n - 3000n };
    const expected = cpu.nibblesArray(src, undefined, options);
    expect(await kernels.nibblesOnGpu(device, src, options)).toEqual(expected);
    expect(Math.max(...seen.bufferSizes)).toBeLessThanOrEqual(1000);
    expect(seen.workgroups.length).toBeGreaterThan(5);
  });

  test("calls that overlap in time keep apart", async () => {
    const arrays = [0, 1, 300, 77].map((length) => new Float32Array(noise(4 * length).buffer));
    const results = await Promise.all(arrays.map((src) => kernels.shrinkOnGpu(real, src)));
    expect(results).toEqual(arrays.map((src) => cpu.shrinkArray(src)));
  });

  test("one conversion reads what an earlier one in the encoder wrote", async () => {
    const codes = noise(52);
    const [src, middle, dst] = [codes, noise(8 * 101), noise(76)].map((bytes) =>
      storageBuffer(real, bytes),
    );
    const output = await readAfter(real, dst, (encoder) => {
      kernels.widenRecord(real, encoder, src, middle, 101);
      kernels.ditherRecord(real, encoder, middle, dst, 101);
    });
    expect(output).toEqual(
      bytesOf(cpu.ditherArray(cpu.widenArray(codes, undefined, { count: 101 }))),
    );
  });

  test("each device compiles a kernel once", async () => {
    const devices = [limitedDevice(real), limitedDevice(real)];
    for (const { device } of [...devices, ...devices]) {
      await kernels.shrinkOnGpu(device, new Float32Array(3));
    }
    expect(devices.map(({ seen }) => seen.pipelines)).toEqual([1, 1]);
  });

  describe("refuses, with nothing recorded,", () => {
    const storage = (size) => real.createBuffer({ size, usage: GPUBufferUsage.STORAGE });
    const plain = () => real.createBuffer({ size: 64, usage: GPUBufferUsage.COPY_DST });
    const at = (offset) => ({ buffer: storage(64), offset });
    const twice = (buffer) => [buffer, { buffer, offset: 512 }, 1];

    test.for([
      ["src has 16 bytes, but a count of 5 at offset 0 needs 20", () => [storage(16), at(0), 5]],
      ["dst has 5 bytes, but a count of 5 at offset 0 needs 8", () => [at(0), storage(5), 5]],
      ["dst has 64 bytes, but a count of 5 at offset 60 needs 68", () => [at(0), at(60), 5]],
      ["src was created without GPUBufferUsage.STORAGE", () => [plain(), at(0), 1]],
      ["dst was created without GPUBufferUsage.STORAGE", () => [at(0), plain(), 1]],
      ["src must be a GPUBuffer", () => [new Float32Array(4), at(0), 1]],
      ["dst must be a GPUBuffer", () => [at(0), undefined, 1]],
      ["multiple of 4 bytes, not 2", () => [at(0), at(2), 1]],
      ["multiple of 4 bytes, not -4", () => [at(-4), at(0), 1]],
      ["src and dst are one buffer", () => twice(storage(1024))],
      ["whole number of elements, not 1.5", () => [at(0), at(0), 1.5]],
      ["whole number of elements, not -1", () => [at(0), at(0), -1]],
      ["whole number of elements, not undefined", () => [at(0), at(0)]],
    ])("with: %s", ([message, args]) => {
      // An encoder without methods would fail in other words.
      expect(() => kernels.shrinkRecord(real, {}, ...args())).toThrow(message);
    });

    test("a bad seed or start", () => {
      const record = (options) => () => kernels.ditherRecord(real, {}, at(0), at(0), 1, options);
      expect(record({ seed: 2 ** 32 })).toThrow("seed must be");
      expect(record({ startIndex: -1 })).toThrow("startIndex must be");
    });
  });

  test("the array form rejects a wrong array, and a count that it lacks", async () => {
    await expect(kernels.shrinkOnGpu(real, new Float64Array(2))).rejects.toThrow(
      "src must be of type Float32Array, not Float64Array",
    );
    await expect(kernels.shrinkOnGpu(real, new Float32Array(2), { count: 3 })).rejects.toThrow(
      "src has 8 bytes, but a count of 3 needs 12",
    );
  });

  test("the array form rejects with WebGPU's own error, rather than give zeros", async () => {
    // The real device refuses the bindings that these limits allow.
    const untrue = { minStorageBufferOffsetAlignment: 4, maxStorageBufferBindingSize: 100 };
    const { device } = limitedDevice(real, untrue);
    await expect(kernels.shrinkOnGpu(device, new Float32Array(200))).rejects.toThrow(
      /^WebGPU refused the work: .*alignment/,
    );
  });
});
