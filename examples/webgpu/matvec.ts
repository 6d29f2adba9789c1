/** Multiplies a matrix of Q4_K weights by a vector. For another GGUF type, change the name below. */
import * as shaders from "../../generated/webgpu/gguf.ts";

const FORMAT = "ggufQ4K";

// WebGPU's flags, which not every host makes global.
const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [0x1, 0x4, 0x8, 0x80];

const [ROWS, COLS] = [256, 2048];
const WORKGROUP_SIZE = 64;

const reader = shaders[`${FORMAT}ReaderWgsl`]({ blocks: "weights" });
const [read] = /\w+_read_x32/.exec(reader)!;

/** A workgroup takes a row, and each of its threads 32 weights at a time. */
const SHADER = /* wgsl */ `
@group(0) @binding(0) var<storage, read> weights: array<u32>;
@group(0) @binding(1) var<storage, read> x: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;
var<workgroup> sums: array<f32, ${WORKGROUP_SIZE}>;
${reader}
@compute @workgroup_size(${WORKGROUP_SIZE})
fn matvec(@builtin(workgroup_id) row: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
  let runs = arrayLength(&x) / 8u;
  var sum = 0f;
  for (var run = thread; run < runs; run += ${WORKGROUP_SIZE}u) {
    let quads = ${read}(row.x * runs + run);
    for (var i = 0u; i < 8u; i++) { sum += dot(quads[i], x[8u * run + i]); }
  }
  sums[thread] = sum;
  for (var step = ${WORKGROUP_SIZE / 2}u; step > 0u; step /= 2u) {
    workgroupBarrier();
    if (thread < step) { sums[thread] += sums[thread + step]; }
  }
  if (thread == 0u) { y[row.x] = sums[0]; }
}`;

function upload(device: GPUDevice, data: Uint8Array | Float32Array): GPUBuffer {
  const usage = STORAGE | COPY_SRC | COPY_DST;
  const buffer = device.createBuffer({ size: data.byteLength, usage });
  device.queue.writeBuffer(buffer, 0, data.buffer);
  return buffer;
}

/** Runs what `record` records into a new buffer of `count` floats, and reads them back. */
async function compute(
  device: GPUDevice,
  count: number,
  record: (encoder: GPUCommandEncoder, dst: GPUBuffer) => void,
): Promise<Float32Array> {
  const dst = upload(device, new Float32Array(count));
  const copy = device.createBuffer({ size: dst.size, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  record(encoder, dst);
  encoder.copyBufferToBuffer(dst, 0, copy, 0, dst.size);
  device.queue.submit([encoder.finish()]);
  await copy.mapAsync(MAP_READ);
  return new Float32Array(copy.getMappedRange().slice(0));
}

function matvec(device: GPUDevice, blocks: GPUBuffer, x: GPUBuffer): Promise<Float32Array> {
  const module = device.createShaderModule({ code: SHADER });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
  return compute(device, ROWS, (encoder, y) => {
    const entries = [blocks, x, y].map((buffer, binding) => ({ binding, resource: { buffer } }));
    const layout = pipeline.getBindGroupLayout(0);
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
    pass.dispatchWorkgroups(ROWS);
    pass.end();
  });
}

/** Whether the shader agrees with the product of the weights that the bulk converter gives. */
export async function agreesOn(device: GPUDevice): Promise<boolean> {
  // Any bytes are weights. With bit 6 clear in each, every scale is finite. No type takes two a weight.
  const bytes = Uint8Array.from(
    { length: 2 * ROWS * COLS },
    (_, at) => (Math.imul(Math.imul(at, at), 0x9e3779b1) >>> 24) & 0xbf,
  );
  const blocks = upload(device, bytes);
  const x = Float32Array.from({ length: COLS }, (_, at) => Math.sin(at) / 1024);
  const weights = await compute(device, ROWS * COLS, (encoder, dst) =>
    shaders[`${FORMAT}DequantizeRecord`](device, encoder, blocks, dst, ROWS * COLS),
  );
  return (await matvec(device, blocks, upload(device, x))).every((given, row) => {
    const products = Array.from(x, (each, at) => each * weights[row * COLS + at]!);
    const [exact, size] = [products, products.map(Math.abs)].map((all) =>
      all.reduce((a, b) => a + b),
    );
    return size! > 0 && Math.abs(given - exact!) <= 1e-6 * size!;
  });
}
