/** A WebGPU device: the host's own, else Dawn's on a GPU, else Dawn's on a software driver. */
import { createRequire } from "node:module";
import { constants } from "node:os";
import { join } from "node:path";
import { isMainThread } from "node:worker_threads";
import { provideDriver } from "./driver.ts";

type Dawn = typeof import("webgpu");

/** Node crashes if Dawn's entry object is collected while one of its devices lives. */
const keptAlive: GPU[] = [];
let device: Promise<GPUDevice> | undefined;

/** A process has one device, so the first call decides which software driver it gets. */
export async function gpuDevice(needsF16 = false): Promise<GPUDevice> {
  const opened = await (device ??= openDevice(needsF16));
  if (!needsF16 || opened.features.has("shader-f16")) return opened;
  throw new Error(
    "This WebGPU adapter lacks shader-f16. To leave WGSL out, set NARROWCAST_SKIP=wgsl.",
  );
}

/** Rejects with the compiler's errors, each beside the line that it is about. */
export async function compileShader(code: string): Promise<GPUShaderModule> {
  const device = await gpuDevice();
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  const { messages } = await module.getCompilationInfo();
  if ((await device.popErrorScope()) === null) return module;
  const lines = code.split("\n");
  const report = messages.map(({ lineNum, message }) => `${message}\n${lines[lineNum - 1] ?? ""}`);
  throw new Error(`The WGSL does not compile:\n${report.join("\n")}`);
}

/** A caller that passes the same stage again is spared compiling it again. */
const pipelines = new WeakMap<GPUProgrammableStage, GPUComputePipeline>();

/** Runs an entry point that has `inputs` and then its output as storage buffers of group 0. */
export async function dispatch(
  compute: GPUProgrammableStage,
  inputs: readonly ArrayBufferView[],
  outputBytes: number,
  workgroups: number,
): Promise<Uint8Array<ArrayBuffer>> {
  const device = await gpuDevice();
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const pipeline =
    pipelines.get(compute) ??
    (await device.createComputePipelineAsync({ layout: "auto", compute }));
  pipelines.set(compute, pipeline);

  device.pushErrorScope("validation");
  const sources = inputs.map(({ buffer: data, byteOffset, byteLength: size }) => {
    const buffer = device.createBuffer({ size, usage: STORAGE | COPY_DST });
    device.queue.writeBuffer(buffer, 0, data, byteOffset, size);
    return buffer;
  });
  const output = device.createBuffer({ size: outputBytes, usage: STORAGE | COPY_SRC });
  const readback = device.createBuffer({ size: outputBytes, usage: MAP_READ | COPY_DST });
  const entries = [...sources, output].map((buffer, binding) => ({
    binding,
    resource: { buffer },
  }));

  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(workgroups);
  pass.end();
  encoder.copyBufferToBuffer(output, 0, readback, 0, outputBytes);
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);

  await readback.mapAsync(GPUMapMode.READ);
  const bytes = new Uint8Array(readback.getMappedRange()).slice();
  for (const buffer of [...sources, output, readback]) buffer.destroy();
  return bytes;
}

export function storageBuffer(device: GPUDevice, bytes: Uint8Array): GPUBuffer {
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
  const buffer = device.createBuffer({ size: bytes.length, usage, mappedAtCreation: true });
  new Uint8Array(buffer.getMappedRange()).set(bytes);
  buffer.unmap();
  return buffer;
}

/** Submits what `record` records, and gives the buffer's bytes, or rejects with WebGPU's error. */
export async function readAfter(
  device: GPUDevice,
  buffer: GPUBuffer,
  record: (encoder: GPUCommandEncoder) => void,
): Promise<Uint8Array<ArrayBuffer>> {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const copy = device.createBuffer({ size: buffer.size, usage });
  let report: Promise<GPUError | null>;
  device.pushErrorScope("validation");
  try {
    const encoder = device.createCommandEncoder();
    record(encoder);
    encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
    device.queue.submit([encoder.finish()]);
  } finally {
    report = device.popErrorScope();
  }
  const error = await report;
  if (error) throw new Error(error.message);

  await copy.mapAsync(GPUMapMode.READ);
  const bytes = new Uint8Array(copy.getMappedRange()).slice();
  copy.destroy();
  return bytes;
}

async function openDevice(needsF16: boolean): Promise<GPUDevice> {
  const deviceOf = (adapter: GPUAdapter): Promise<GPUDevice> =>
    adapter.requestDevice({
      requiredFeatures: needsF16 && adapter.features.has("shader-f16") ? ["shader-f16"] : [],
    });
  const own = await globalThis.navigator?.gpu?.requestAdapter();
  if (own) return deviceOf(own);

  const dawn = await importDawn();
  Object.assign(globalThis, dawn.globals);
  try {
    const adapter = (await requestAdapter(dawn)) ?? (await softwareAdapter(dawn, needsF16));
    return await deviceOf(adapter);
  } catch (error) {
    throw new Error(
      "WGSL tests need a WebGPU adapter: a GPU with its driver, or a software driver. " +
        `To leave WGSL out, set NARROWCAST_SKIP=wgsl.\n${(error as Error).message}`,
      { cause: error },
    );
  }
}

/** The tests may lie outside the project that runs them, so its packages count too. */
async function importDawn(): Promise<Dawn> {
  let cause: unknown;
  for (const base of [import.meta.url, join(process.cwd(), "package.json")]) {
    try {
      return await import(/* @vite-ignore */ createRequire(base).resolve("webgpu"));
    } catch (error) {
      // A package that is there but does not load has more to tell than one that is missing.
      if (cause === undefined || (error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND")
        cause = error;
    }
  }
  throw new Error(
    "WGSL tests need Dawn: npm install --save-dev webgpu. " +
      "To leave WGSL out, set NARROWCAST_SKIP=wgsl.",
    { cause },
  );
}

function requestAdapter(dawn: Dawn): Promise<GPUAdapter | null> {
  // Dawn otherwise withholds shader-f16 from NVIDIA's Vulkan driver.
  const gpu = dawn.create(["enable-dawn-features=vulkan_enable_f16_on_nvidia"]);
  keptAlive.push(gpu);
  return gpu.requestAdapter();
}

async function softwareAdapter(dawn: Dawn, needsF16: boolean): Promise<GPUAdapter> {
  if (process.platform !== "linux") throw new Error("A software driver is provided only on Linux.");
  if (!isMainThread) throw new Error('A software driver needs vitest\'s pool to be "forks".');
  const { loader, manifest } = await provideDriver(needsF16);
  process.env["VK_DRIVER_FILES"] = process.env["VK_ICD_FILENAMES"] = manifest;

  // The library path is fixed when a process starts, but Dawn finds a loader that is already in
  // memory. Node refuses it as an addon after loading it; RTLD_NODELETE keeps it there.
  const RTLD_NODELETE = 0x1000;
  let refusal: unknown;
  try {
    process.dlopen({ exports: {} }, loader, constants.dlopen.RTLD_NOW | RTLD_NODELETE);
  } catch (error) {
    refusal = error;
  }
  const adapter = await requestAdapter(dawn);
  if (adapter === null) throw new Error(`Dawn cannot use ${manifest}.`, { cause: refusal });
  return adapter;
}
