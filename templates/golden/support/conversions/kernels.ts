/** Runs the generated WebGPU kernels. It needs only a device, so any host of WebGPU will do. */
import { readAfter, storageBuffer } from "../gpu.ts";
import { arrayLayout } from "../layout.ts";
import { ARRAY_TYPES, bytesOf, entriesOf, symbol, type Exports } from "../modules.ts";
import { noise } from "../random.ts";
import { arrayBatches, type ArrayBatch } from "./batches.ts";
import type { Cases, Subject } from "./subject.ts";
import { inputBytes, outputLength, verify, type Trial } from "./trial.ts";

interface ArrayTrial extends Trial {
  readonly batch: ArrayBatch;
}

/** A trial's place in the two buffers that all trials of a conversion share. */
interface Slot {
  readonly trial: ArrayTrial;
  readonly input: Uint8Array;
  readonly srcOffset: number;
  readonly dstOffset: number;
  readonly dstEnd: number;
}

/** Bytes after each result, which must survive. */
const GUARD_BYTES = 4;

export async function checkKernel(
  device: GPUDevice,
  exports: Exports,
  subject: Subject,
  cases: Cases,
): Promise<void> {
  const lengths = subject.widths.flatMap((width) => [width - 1, width, width + 1]);
  const widened = { ...subject, lengths: [...lengths, ...(subject.lengths ?? [])] };
  const [from, to] = [arrayLayout(subject.from), arrayLayout(subject.to)];
  const label = symbol(subject, "Record");
  const trials = arrayBatches(widened, cases).map((batch) => {
    return { subject, label, batch, from, to };
  });
  await checkRecorded(device, exports, trials);
  const odd = trials.find(({ batch }) => batch.inputs.length === 131)!;
  await checkOnGpu(device, exports, { ...odd, label: symbol(subject, "OnGpu") });
}

/** All in one encoder, and at offsets that are no multiple of the binding alignment. */
async function checkRecorded(
  device: GPUDevice,
  exports: Exports,
  trials: readonly ArrayTrial[],
): Promise<void> {
  let [srcSize, dstSize] = [0, 0];
  const slots = trials.map((trial): Slot => {
    const [input, srcOffset, dstOffset] = [inputBytes(trial), srcSize, dstSize];
    srcSize += inWords(input.length);
    dstSize += inWords(outputLength(trial) + GUARD_BYTES);
    return { trial, input, srcOffset, dstOffset, dstEnd: dstSize };
  });
  const [inputs, background] = [noise(srcSize), noise(dstSize)];
  for (const { input, srcOffset } of slots) inputs.set(input, srcOffset);

  const [src, dst] = [storageBuffer(device, inputs), storageBuffer(device, background)];
  const output = await readAfter(device, dst, (encoder) => {
    // Backwards, so that a kernel that writes too far spoils a result that is already there.
    for (const { trial, srcOffset, dstOffset } of slots.toReversed()) {
      const { inputs, seed, startIndex } = trial.batch;
      const from = { buffer: src, offset: srcOffset };
      const to = { buffer: dst, offset: dstOffset };
      exports[trial.label]!(device, encoder, from, to, inputs.length, { seed, startIndex });
    }
  });
  for (const buffer of [src, dst]) buffer.destroy();

  for (const { trial, dstOffset, dstEnd } of slots) {
    const kept = background.slice(dstOffset, dstEnd).fill(0, 0, outputLength(trial));
    verify({ ...trial, background: kept }, output.subarray(dstOffset, dstEnd));
  }
}

async function checkOnGpu(device: GPUDevice, exports: Exports, trial: ArrayTrial): Promise<void> {
  const { subject, label, batch } = trial;
  const options = { count: batch.inputs.length, seed: batch.seed, startIndex: batch.startIndex };
  const src = entriesOf(inputBytes(trial), subject.from.unit);
  const dst = await exports[label]!(device, src, options);
  if (!(dst instanceof ARRAY_TYPES[subject.to.unit])) {
    throw new Error(`${label} did not return an array of ${subject.to.unit}`);
  }
  verify(trial, bytesOf(dst));
}

function inWords(bytes: number): number {
  return 4 * Math.ceil(bytes / 4);
}
