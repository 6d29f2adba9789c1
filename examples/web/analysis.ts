/** Converts tensors on the GPU, checks the bits against the CPU's, and measures the damage. */
import { ErrorMeter } from "../common/error.ts";
import { valuesOf, type ByteSource, type Tensor } from "../common/safetensors.ts";
import { largestMagnitude, scaled, scaleFor } from "../common/scaling.ts";
import type { Format } from "./formats.ts";
import { Histogram } from "./histogram.ts";

export class Outcome {
  readonly error = new ErrorMeter();
  readonly histogram = new Histogram();
  bytes = 0;
  /** How many values went through the GPU, and whether the CPU ever gave other bits. */
  checked = 0;
  differs = false;

  merge(other: Outcome): this {
    this.error.merge(other.error);
    this.histogram.merge(other.histogram);
    this.bytes += other.bytes;
    this.checked += other.checked;
    this.differs ||= other.differs;
    return this;
  }
}

export interface Report {
  readonly tensor: Tensor;
  readonly original: Histogram;
  /** In the order of the formats. */
  readonly outcomes: readonly Outcome[];
}

export interface Settings {
  readonly formats: readonly Format[];
  readonly usesScales: boolean;
  readonly device: GPUDevice | undefined;
  readonly signal: AbortSignal;
  onProgress(count: number): void;
}

const SCALE_BYTES = 4;

export async function analyse(
  source: ByteSource,
  tensor: Tensor,
  settings: Settings,
): Promise<Report> {
  const { formats, usesScales, device, signal } = settings;
  const original = new Histogram();
  let largest = 0;
  for await (const values of valuesOf(source, tensor)) {
    signal.throwIfAborted();
    original.add(values);
    largest = largestMagnitude(values, largest);
  }

  const trials = formats.map((format) => {
    const range = usesScales ? format.largest : undefined;
    const outcome = new Outcome();
    if (range) outcome.bytes = SCALE_BYTES;
    return { format, outcome, scale: range ? scaleFor(largest, range) : 1 };
  });
  for await (const values of valuesOf(source, tensor)) {
    for (const { format, outcome, scale } of trials) {
      const decoded = await roundTrip(format, scaled(values, 1 / scale), device, outcome);
      signal.throwIfAborted();
      const restored = scaled(decoded, scale);
      outcome.error.add(values, restored);
      outcome.histogram.add(restored);
    }
    settings.onProgress(values.length);
  }
  return { tensor, original, outcomes: trials.map(({ outcome }) => outcome) };
}

async function roundTrip(
  format: Format,
  values: Float32Array,
  device: GPUDevice | undefined,
  outcome: Outcome,
): Promise<Float32Array> {
  const cpu = format.onCpu(values);
  for (const { byteLength } of cpu.stored) outcome.bytes += byteLength;
  if (!device) return cpu.decoded;

  const gpu = await format.onGpu(device, values);
  const storesSame = gpu.stored.every((codes, at) => sameBits(codes, cpu.stored[at]!));
  outcome.checked += values.length;
  outcome.differs ||= !storesSame || !sameBits(gpu.decoded, cpu.decoded);
  return gpu.decoded;
}

function sameBits(first: ArrayBufferView, second: ArrayBufferView): boolean {
  const [a, b] = [new Uint8Array(first.buffer), new Uint8Array(second.buffer)];
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
}
