/** The WebGPU kernels' bandwidth, beside a shader that copies. The golden tests check their results. */
import { join } from "node:path";
import type { Conversion } from "../../generator/index.ts";
import { asksFor } from "../../generator/model/conversion.ts";
import { camelCase } from "../../generator/model/names.ts";
import { byteLength } from "../../generator/model/storage.ts";
import { emptyTensors } from "../../generator/reference/tensors.ts";
import { compileShader, gpuDevice, storageBuffer } from "../../templates/golden/support/gpu.ts";
import { bytesOf } from "../../templates/golden/support/modules.ts";
import { adapterName, isSoftware, secondsOf } from "../harness/adapter.ts";
import { blockTasks } from "../harness/blocks.ts";
import type { Task } from "../harness/contest.ts";
import { sidesOf } from "../harness/conversions.ts";
import { table } from "../harness/report.ts";
import { sourceOf } from "../harness/sources.ts";
import { narrowed, SHIPPED, shippedSpecs, subjectsOf, type Subject } from "../harness/subjects.ts";
import type { Suite } from "../harness/suite.ts";
import type { Direction } from "../workers/block-calls.ts";

/** Its f32s fill the largest binding that every device allows, and exceed a GPU's cache. */
const COUNT = 2 ** 25;
const COLS = 4096;
const [ROUNDS, REPEATS] = [3, 32];
/** A kernel that takes this long is repeated only once. */
const SLOW_SECONDS = 0.01;

type Recorder = (device: GPUDevice, encoder: GPUCommandEncoder, ...rest: unknown[]) => void;

interface Case {
  readonly kind: string;
  readonly name: string;
  readonly stem: string;
  /** Each buffer repeats a pattern. */
  readonly buffers: readonly (readonly [size: number, pattern?: Uint8Array])[];
  readonly argumentsOf: (buffers: GPUBuffer[]) => unknown[];
}

function conversionCase(conversion: Conversion, stem: string): Case {
  const { from, to } = sidesOf(conversion);
  return {
    kind: "conversions",
    name: conversion.name,
    stem,
    buffers: [[byteLength(from, COUNT), bytesOf(sourceOf(conversion))], [byteLength(to, COUNT)]],
    argumentsOf: (buffers) => [...buffers, COUNT],
  };
}

function blockCase(subject: Subject, direction: Direction, { src }: Task): Case {
  const { formula, layout } = subject;
  const cols = layout.matrix && subject.shape.cols >= 1024 ? COLS : subject.shape.cols;
  const shape = { rows: Math.floor(COUNT / cols), cols };
  const isRead = direction === "dequantize";
  const stored = emptyTensors(formula, shape).tensors.map(({ length }, at) => {
    const { start, end } = layout.tensors[at]!;
    return [length, isRead ? src.subarray(start, end) : undefined] as const;
  });
  const options = layout.hasTensorScale ? { tensorScale: 1 } : {};
  return {
    kind: `${layout.matrix ? "matrices" : "records"}, ${direction}`,
    name: `${layout.name}_${direction}`,
    stem: layout.stem,
    buffers: [[4 * shape.rows * cols, isRead ? undefined : src], ...stored],
    argumentsOf([values, ...rest]) {
      const named = Object.fromEntries(layout.tensors.map(({ key }, at) => [key, rest[at]]));
      const tensors = layout.matrix ? [named] : rest;
      const sizes = layout.matrix ? [{ ...shape, ...options }] : [shape.rows * cols, options];
      return [...(isRead ? [...tensors, values] : [values, ...tensors]), ...sizes];
    },
  };
}

function repeating(device: GPUDevice, size: number, pattern?: Uint8Array): GPUBuffer {
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: 4 * Math.ceil(size / 4), usage });
  if (!pattern) return buffer;
  const period = storageBuffer(
    device,
    Buffer.alloc(4 * pattern.length * Math.ceil(4096 / pattern.length), pattern),
  );
  const encoder = device.createCommandEncoder();
  for (let at = 0; at < buffer.size; at += period.size)
    encoder.copyBufferToBuffer(period, 0, buffer, at, Math.min(period.size, buffer.size - at));
  device.queue.submit([encoder.finish()]);
  period.destroy();
  return buffer;
}

async function bandwidth(
  device: GPUDevice,
  contents: Case["buffers"],
  record: (encoder: GPUCommandEncoder, buffers: GPUBuffer[]) => void,
): Promise<number> {
  const buffers = contents.map(([size, pattern]) => repeating(device, size, pattern));
  const timed = (repeats: number): Promise<number> =>
    secondsOf(device, (encoder) => {
      for (let repeat = 0; repeat < repeats; repeat++) record(encoder, buffers);
    });
  const best = async (repeats: number): Promise<number> => {
    const times: number[] = [];
    while (times.length < ROUNDS) times.push(await timed(repeats));
    return Math.min(...times);
  };
  // A submission itself takes milliseconds, so only the time of further runs counts.
  const once = await best(1);
  const more = once < SLOW_SECONDS ? REPEATS : 1;
  const seconds = ((await best(1 + more)) - once) / more;
  for (const buffer of buffers) buffer.destroy();
  return contents.reduce((sum, [size]) => sum + size, 0) / seconds / 1e9;
}

async function copyBandwidth(device: GPUDevice): Promise<number> {
  const module = await compileShader(`
    @group(0) @binding(0) var<storage, read> src: array<vec4<u32>>;
    @group(0) @binding(1) var<storage, read_write> dst: array<vec4<u32>>;
    @compute @workgroup_size(256)
    fn main(@builtin(global_invocation_id) id: vec3<u32>) { dst[id.x] = src[id.x]; }`);
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  return bandwidth(
    device,
    [[4 * COUNT, Uint8Array.of(1, 2, 3)], [4 * COUNT]],
    (encoder, buffers) => {
      const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(
        0,
        device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
      );
      pass.dispatchWorkgroups(COUNT / 4 / 256);
      pass.end();
    },
  );
}

export const suite: Suite = async (context) => {
  const specs = shippedSpecs();
  const subjects = narrowed(subjectsOf(specs), context.wantsCase);
  const converting = specs.flatMap(({ conversions, stem }) =>
    conversions
      .filter((each) => asksFor(each, "kernel") && context.wantsCase(each.name))
      .map((each) => [each, stem] as const),
  );
  if (subjects.length + converting.length === 0) return [];
  const device = await gpuDevice();
  if (isSoftware(device)) return [{ text: "Skipped the WebGPU kernels, which need a GPU." }];

  const tasks = new Map((await blockTasks(SHIPPED, subjects)).map((task) => [task.name, task]));
  const cases = [
    ...converting.map(([conversion, stem]) => conversionCase(conversion, stem)),
    ...subjects.flatMap((subject) =>
      subject.directions.map((way) =>
        blockCase(subject, way, tasks.get(`${subject.layout.name}_${way}`)!),
      ),
    ),
  ];
  const copy = await copyBandwidth(device);
  const measured: { kind: string; name: string; speed: number }[] = [];
  for (const { kind, name, stem, buffers, argumentsOf } of cases) {
    const module = (await import(join(SHIPPED, `webgpu/${stem}.ts`))) as Record<string, Recorder>;
    const record = module[`${camelCase(name)}Record`]!;
    const speed = await bandwidth(device, buffers, (encoder, made) =>
      record(device, encoder, ...argumentsOf(made)),
    );
    context.log(`${name}, ${speed.toFixed(0)} GB/s`);
    measured.push({ kind, name, speed });
  }

  const share = ({ speed }: { speed: number }): string => (speed / copy).toFixed(2);
  const kinds = [...new Set(measured.map(({ kind }) => kind))].map((kind) => {
    const own = measured.filter((each) => each.kind === kind).sort((a, b) => a.speed - b.speed);
    const [median, slowest] = [own[own.length >> 1]!, own[0]!];
    return [
      `${own.length} ${kind}`,
      median.speed.toFixed(0),
      `${slowest.speed.toFixed(0)}, \`${slowest.name}\``,
    ];
  });
  const heading = `On ${adapterName(device)}, in GB/s, where a shader that copies reached ${copy.toFixed(0)}:`;
  return [
    {
      text: table(
        ["Kernel", "GB/s", "Of a copy"],
        measured.map((each) => [each.name, each.speed.toFixed(0), share(each)]),
      ),
    },
    { name: "shaders", text: `${heading}\n\n${table(["Kernels", "Median", "Slowest"], kinds)}` },
  ];
};
