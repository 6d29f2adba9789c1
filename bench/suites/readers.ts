/** A WGSL matvec through each reader, beside one that is written by hand. */
import { join } from "node:path";
import { camelCase } from "../../generator/model/names.ts";
import { ownRoot } from "../../generator/package/root.ts";
import {
  compileShader,
  gpuDevice,
  readAfter,
  storageBuffer,
} from "../../templates/golden/support/gpu.ts";
import { adapterName, isSoftware, secondsOf } from "../harness/adapter.ts";
import { rounded, table } from "../harness/report.ts";
import type { Suite } from "../harness/suite.ts";
import { LAYOUTS, seededTensor, type Layout } from "../peers/layouts.ts";
import { byHand, byReader, MATVEC_FORMATS } from "../peers/matvecs.ts";

const COLS = 4096;
const WORKGROUP_SIZE = 64;
const TENSOR_SCALE = 0.25;

interface Scale {
  readonly rows: number;
  /** The invocations that share a row. */
  readonly lanes: number;
  /** Dispatches in a timed pass, which must outlast its submission. */
  readonly repeats: number;
  readonly rounds: number;
}

const ON_SOFTWARE: Scale = { rows: 256, lanes: 1, repeats: 1, rounds: 201 };
const ON_GPU: Scale = { rows: 28672, lanes: 32, repeats: 64, rounds: 15 };

/** Reading the shape from the buffers keeps it from being a constant. */
function shader(runDot: string, { lanes }: Scale): string {
  return /* wgsl */ `
@group(0) @binding(0) var<storage, read> first: array<u32>;
@group(0) @binding(1) var<storage, read> second: array<u32>;
@group(0) @binding(2) var<storage, read> xs: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read_write> ys: array<f32>;
const TENSOR_SCALE = ${TENSOR_SCALE}f;
const LANES = ${lanes}u;
${runDot}
@compute @workgroup_size(${WORKGROUP_SIZE})
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
  _ = &second;
  let runs = arrayLength(&xs) / 8u;
  var total = 0f;
  let row = id.x / LANES;
  for (var run = id.x % LANES; run < runs; run += LANES) { total += run_dot(row, run, row * runs + run, 8u * run); }
  ys[id.x] = total;
}`;
}

function buffersOf(device: GPUDevice, { tensors }: Layout, { rows, lanes }: Scale): GPUBuffer[] {
  // A word to spare, since a hand-written shader may load one too many.
  const stored = tensors.map((tensor) => seededTensor(tensor, rows * COLS, 4));
  const xs = Float32Array.from({ length: COLS }, (_, at) => Math.sin(at));
  const rest = [new Uint8Array(xs.buffer), new Uint8Array(4 * rows * lanes)];
  return [stored[0]!, stored.at(-1)!, ...rest].map((bytes) => storageBuffer(device, bytes));
}

async function matvec(
  buffers: readonly GPUBuffer[],
  runDot: string,
  scale: Scale,
): Promise<{ sums(): Promise<Float32Array>; seconds(): Promise<number> }> {
  const device = await gpuDevice();
  const compute = { module: await compileShader(shader(runDot, scale)) };
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute });
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const bindings = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const record = (encoder: GPUCommandEncoder): void => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    for (let repeat = 0; repeat < scale.repeats; repeat++)
      pass.dispatchWorkgroups((scale.rows * scale.lanes) / WORKGROUP_SIZE);
    pass.end();
  };
  return {
    sums: async () => new Float32Array((await readAfter(device, buffers.at(-1)!, record)).buffer),
    seconds: () => secondsOf(device, record),
  };
}

/** Nanoseconds a weight: ours, and by hand, in the round whose ratio is the median. */
async function timesOf(format: string, scale: Scale): Promise<number[]> {
  const layout = LAYOUTS[format]!;
  const path = join(ownRoot(), "generated/webgpu", `${layout.spec}.ts`);
  const readers = (await import(path)) as Record<string, (variables: object) => string>;
  const variables = Object.fromEntries(
    layout.keys.map((key, at) => [key, at ? "second" : "first"]),
  );
  const reader = readers[`${camelCase(format)}ReaderWgsl`]!(variables);
  const buffers = buffersOf(await gpuDevice(), layout, scale);
  const ours = await matvec(buffers, byReader(reader, `${format}_read_x32(${layout.call})`), scale);
  const theirs = await matvec(buffers, byHand(format), scale);

  const [given, wanted] = [await ours.sums(), await theirs.sums()];
  const size = wanted.reduce((most, y) => Math.max(most, Math.abs(y)), 0);
  if (!(size > 0) || !given.every((y, row) => Math.abs(y - wanted[row]!) < 1e-4 * size))
    throw new Error(`the two shaders of ${format} disagree`);

  const unit = 1e9 / (scale.rows * COLS * scale.repeats);
  const rounds: [number, number][] = [];
  while (rounds.length < scale.rounds)
    rounds.push([unit * (await ours.seconds()), unit * (await theirs.seconds())]);
  for (const buffer of buffers) buffer.destroy();
  // A machine's speed drifts, so the two are compared within a round.
  return rounds.sort((a, b) => a[0] / a[1] - b[0] / b[1])[scale.rounds >> 1]!;
}

export const suite: Suite = async (context) => {
  const rows: string[][] = [];
  for (const format of MATVEC_FORMATS.filter((each) => context.wantsCase(each))) {
    context.log(format);
    const [ours, theirs] = (await timesOf(
      format,
      isSoftware(await gpuDevice()) ? ON_SOFTWARE : ON_GPU,
    )) as [number, number];
    rows.push([
      `\`${format}\``,
      rounded(1 / ours),
      rounded(1 / theirs),
      (ours / theirs).toFixed(2),
    ]);
  }
  if (rows.length === 0) return [];
  const device = await gpuDevice();
  const figures = table(["Format", "Reader, weights a ns", "By hand", "Ratio of times"], rows);
  const ratios = rows.map(([format, , , ratio]) => `${format} ${ratio}`).join(", ");
  return [
    { text: figures },
    {
      name: isSoftware(device) ? "readers" : "readers-gpu",
      text: `On ${adapterName(device)}: ${ratios}.`,
    },
  ];
};
