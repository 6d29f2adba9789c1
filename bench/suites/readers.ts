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
import { noise } from "../../templates/golden/support/random.ts";
import { rounded, table } from "../harness/report.ts";
import type { Suite } from "../harness/suite.ts";
import { byHand, byReader, MATVEC_FORMATS } from "../peers/matvecs.ts";

const [ROWS, COLS] = [256, 4096];
const WORKGROUP_SIZE = 64;
const TENSOR_SCALE = 0.25;
const ROUNDS = 201;

interface Layout {
  readonly spec: string;
  readonly keys: readonly string[];
  readonly call: string;
  /** Each tensor's unit of values and bytes, and the bytes of it that are set to keep the scales ordinary. */
  readonly tensors: readonly { values: number; bytes: number; fixed?: Record<number, number> }[];
}

/** Each of `tops` is the upper byte of an f16. */
function gguf(values: number, bytes: number, ...tops: number[]): Layout {
  const fixed = Object.fromEntries(tops.map((at) => [at, 0x20]));
  return { spec: "gguf", keys: ["blocks"], call: "number", tensors: [{ values, bytes, fixed }] };
}

function fp4(values: number, scale: number, call: string): Layout {
  const tensors = [
    { values, bytes: 1, fixed: { 0: scale } },
    { values: 2, bytes: 1 },
  ];
  return { spec: "blocks", keys: ["scales", "elements"], call, tensors };
}

const LAYOUTS: Record<string, Layout> = {
  gguf_q4_0: gguf(32, 18, 1),
  gguf_q8_0: gguf(32, 34, 1),
  gguf_q4_k: gguf(256, 144, 1, 3),
  gguf_q6_k: gguf(256, 210, 209),
  mxfp4: fp4(32, 125, "number"),
  nvfp4: fp4(16, 0x35, "number, TENSOR_SCALE"),
  bnb_nf4: {
    spec: "bitsandbytes",
    keys: ["weight", "absmax"],
    call: "row, run, arrayLength(&ys), 4u * arrayLength(&xs)",
    tensors: [
      { values: 2, bytes: 1 },
      { values: 64, bytes: 4, fixed: { 3: 0x3e } },
    ],
  },
};

/** An invocation takes a row. Reading the shape from the buffers keeps it from being a constant. */
function shader(runDot: string): string {
  return /* wgsl */ `
@group(0) @binding(0) var<storage, read> first: array<u32>;
@group(0) @binding(1) var<storage, read> second: array<u32>;
@group(0) @binding(2) var<storage, read> xs: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read_write> ys: array<f32>;
const TENSOR_SCALE = ${TENSOR_SCALE}f;
${runDot}
@compute @workgroup_size(${WORKGROUP_SIZE})
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
  _ = &second;
  let runs = arrayLength(&xs) / 8u;
  var total = 0f;
  for (var run = 0u; run < runs; run++) { total += run_dot(id.x, run, id.x * runs + run, 8u * run); }
  ys[id.x] = total;
}`;
}

function buffersOf(device: GPUDevice, { tensors }: Layout): GPUBuffer[] {
  const stored = tensors.map(({ values, bytes, fixed = {} }) =>
    // A word to spare, since a hand-written shader may load one too many.
    noise(((ROWS * COLS) / values) * bytes + 4).map((byte, at) => fixed[at % bytes] ?? byte),
  );
  const xs = Float32Array.from({ length: COLS }, (_, at) => Math.sin(at));
  const rest = [new Uint8Array(xs.buffer), new Uint8Array(4 * ROWS)];
  return [stored[0]!, stored.at(-1)!, ...rest].map((bytes) => storageBuffer(device, bytes));
}

async function matvec(
  buffers: readonly GPUBuffer[],
  runDot: string,
): Promise<() => Promise<Float32Array>> {
  const device = await gpuDevice();
  const compute = { module: await compileShader(shader(runDot)) };
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute });
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const bindings = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const record = (encoder: GPUCommandEncoder): void => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindings);
    pass.dispatchWorkgroups(ROWS / WORKGROUP_SIZE);
    pass.end();
  };
  return async () => new Float32Array((await readAfter(device, buffers.at(-1)!, record)).buffer);
}

/** Nanoseconds a weight: ours, and by hand, in the round whose ratio is the median. */
async function timesOf(format: string): Promise<number[]> {
  const layout = LAYOUTS[format]!;
  const path = join(ownRoot(), "generated/webgpu", `${layout.spec}.ts`);
  const readers = (await import(path)) as Record<string, (variables: object) => string>;
  const variables = Object.fromEntries(
    layout.keys.map((key, at) => [key, at ? "second" : "first"]),
  );
  const reader = readers[`${camelCase(format)}ReaderWgsl`]!(variables);
  const buffers = buffersOf(await gpuDevice(), layout);
  const ours = await matvec(buffers, byReader(reader, `${format}_read_x32(${layout.call})`));
  const theirs = await matvec(buffers, byHand(format));

  const [given, wanted] = [await ours(), await theirs()];
  const size = Math.max(...wanted.map(Math.abs));
  if (!(size > 0) || !given.every((y, row) => Math.abs(y - wanted[row]!) < 1e-4 * size))
    throw new Error(`the two shaders of ${format} disagree`);

  const timed = async (run: () => Promise<unknown>): Promise<number> => {
    const start = performance.now();
    await run();
    return ((performance.now() - start) * 1e6) / (ROWS * COLS);
  };
  const rounds: [number, number][] = [];
  while (rounds.length < ROUNDS) rounds.push([await timed(ours), await timed(theirs)]);
  for (const buffer of buffers) buffer.destroy();
  // A machine's speed drifts, so the two are compared within a round.
  return rounds.sort((a, b) => a[0] / a[1] - b[0] / b[1])[ROUNDS >> 1]!;
}

export const suite: Suite = async (context) => {
  const rows: string[][] = [];
  for (const format of MATVEC_FORMATS.filter((each) => context.wantsCase(each))) {
    context.log(format);
    const [ours, theirs] = (await timesOf(format)) as [number, number];
    rows.push([`\`${format}\``, rounded(ours), rounded(theirs), (ours / theirs).toFixed(2)]);
  }
  if (rows.length === 0) return [];
  const { adapterInfo } = await gpuDevice();
  const figures = table(["Format", "Reader", "By hand", "Ratio"], rows);
  const ratios = rows.map(([format, , , ratio]) => `${format} ${ratio}`).join(", ");
  return [
    { text: figures },
    { name: "readers", text: `On ${adapterInfo.description}: ${ratios}.` },
  ];
};
