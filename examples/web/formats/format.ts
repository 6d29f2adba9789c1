/** What the page needs of a format, and how the generated converters supply it. */
import { hasOverlongRows, type Band, type Shape } from "../bands.ts";

export interface Input extends Band {
  /** The largest magnitude of the whole tensor. */
  readonly largest: number;
}

/** Values as a format stores them, and as they come back. */
export interface Trip {
  readonly stored: readonly ArrayBufferView[];
  readonly decoded: Float32Array;
}

export interface Converter {
  onCpu(input: Input): Trip;
  onGpu(device: GPUDevice, input: Input): Promise<Trip>;
}

/** Says why a shape does not suit a format, if it does not. */
export type ShapeRule = (shape: Shape) => string | undefined;

export interface Format extends Converter {
  readonly name: string;
  /** For each value, with its share of a block's scale. */
  readonly bits: number;
  readonly misfit?: ShapeRule;
  /** Stored once for a tensor, and so not part of a trip. */
  readonly tensorBytes?: number;
  /** For a format whose range is so small that tensors are scaled to it: the same without that. */
  readonly unscaled?: Format;
}

export interface Family {
  readonly title: string;
  /** The start of every name, which the title makes needless in a list. */
  readonly prefix?: string;
  readonly formats: readonly Format[];
}

export const F32_BYTES = 4;

/** The four generated functions of a format. */
export type Functions<Stored, Options> = readonly [
  quantize: (values: Float32Array, options: Options) => Stored,
  dequantize: (stored: NoInfer<Stored>, options: Options) => Float32Array,
  quantizeOnGpu: (device: GPUDevice, values: Float32Array, options: Options) => Promise<Stored>,
  dequantizeOnGpu: (
    device: GPUDevice,
    stored: NoInfer<Stored>,
    options: Options,
  ) => Promise<Float32Array>,
];

export function converter<Stored extends object, Options>(
  [quantize, dequantize, quantizeOnGpu, dequantizeOnGpu]: Functions<Stored, Options>,
  optionsFor: (input: Input) => Options,
): Converter {
  const arraysOf = (stored: Stored): ArrayBufferView[] =>
    ArrayBuffer.isView(stored) ? [stored] : Object.values(stored).filter(ArrayBuffer.isView);
  return {
    onCpu(input) {
      const options = optionsFor(input);
      const stored = quantize(input.values, options);
      return { stored: arraysOf(stored), decoded: dequantize(stored, options) };
    },
    async onGpu(device, input) {
      const options = optionsFor(input);
      const stored = await quantizeOnGpu(device, input.values, options);
      return { stored: arraysOf(stored), decoded: await dequantizeOnGpu(device, stored, options) };
    },
  };
}

/** Changes what goes into a converter, and undoes that on what comes out. */
export function adapted(
  inner: Converter,
  before: (input: Input) => Input,
  after: (trip: Trip, input: Input) => Trip,
): Converter {
  return {
    onCpu: (input) => after(inner.onCpu(before(input)), input),
    onGpu: async (device, input) => after(await inner.onGpu(device, before(input)), input),
  };
}

/** Loaders take scales by row, so a block must not run from one row into the next. */
export function wholeBlocks(size: number): ShapeRule {
  return ({ cols }) =>
    cols % size === 0 ? undefined : `rows of ${cols} do not divide into blocks of ${size}`;
}

export const wholeRows: ShapeRule = (shape) =>
  hasOverlongRows(shape) ? `rows of ${shape.cols} are too long for this page to hold` : undefined;

export function recordFormat<Stored extends object>(
  name: string,
  { bits, block }: { bits: number; block: number },
  functions: Functions<Stored, undefined>,
): Format {
  return { name, bits, misfit: wholeBlocks(block), ...converter(functions, () => undefined) };
}

export function matrixFormat<Stored extends object>(
  name: string,
  facts: Pick<Format, "bits" | "misfit">,
  functions: Functions<Stored, Shape>,
): Format {
  return { name, ...facts, ...converter(functions, ({ rows, cols }) => ({ rows, cols })) };
}
