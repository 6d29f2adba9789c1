/** Runs the generated TypeScript of block formats, with WebAssembly and without. */
import { verifyBlocks, type BlockBackend, type BlockCase, type BlockFormat } from "./cases.ts";
import { noise } from "../random.ts";
import { bytesOf, entriesOf, importFresh, symbol, type Exports } from "../typescript.ts";
import { watchWebAssembly, withWebAssembly } from "../webassembly.ts";

/** Arrays this long and longer go through WebAssembly. */
const WASM_FROM_COUNT = 128;

type Stored = Uint8Array | Partial<Record<"scales" | "elements" | "blocks", Uint8Array>>;

export const blocksInPlainJs: BlockBackend = {
  name: "js",
  title: "TypeScript without WebAssembly",
  async open(suite) {
    const exports = await importFresh(suite);
    return { check: async (...args) => withWebAssembly(undefined, () => check(exports, ...args)) };
  },
};

export const blocksInWasm: BlockBackend = {
  name: "wasm",
  title: "TypeScript with WebAssembly",
  async open(suite) {
    const exports = await importFresh(suite);
    const watch = watchWebAssembly();
    return {
      async check(format, trial) {
        const callsBefore = watch.calls;
        withWebAssembly(watch.api, () => check(exports, format, trial));
        if (format.wasm && trial.count >= WASM_FROM_COUNT && watch.calls === callsBefore) {
          throw new Error(`${format.name} ran without its WebAssembly`, { cause: watch.failure });
        }
      },
    };
  },
};

function check(exports: Exports, format: BlockFormat, trial: BlockCase): void {
  const isQuantize = trial.direction === "quantize";
  const label = symbol(format, isQuantize ? "Quantize" : "Dequantize");
  const [input, options] = argumentsOf(format, trial);
  verifyResult(format, trial, label, exports[label]!(input, options));

  const used = trial.stored.map(({ length }) => noise(length));
  const dst = isQuantize
    ? storedOf(used)
    : valuesOf({ ...trial, values: noise(trial.values.length) });
  exports[label]!(input, { ...options, dst });
  verifyBlocks(
    format,
    trial,
    `${label} into dst`,
    isQuantize ? used : [bytesOf(dst as Uint8Array)],
  );
}

function valuesOf({ values, format }: BlockCase): ArrayBufferView {
  return entriesOf(values.slice(), format === "f32" ? "f32" : "u16");
}

function storedOf([first, second]: readonly Uint8Array[]): Stored {
  return second ? { scales: first!, elements: second } : first!;
}

/** The input and the options, which the WebGPU functions take too. */
export function argumentsOf(format: BlockFormat, trial: BlockCase): [unknown, object] {
  const { count, tensorScale, seed, startIndex } = trial;
  const options = { format: trial.format, count, seed, startIndex };
  if (trial.direction === "quantize") {
    return [valuesOf(trial), trial.findsScale ? options : { ...options, tensorScale }];
  }
  const stored = storedOf(trial.stored);
  if (!format.hasTensorScale) return [stored, options];
  return [{ ...(format.interleaved ? { blocks: stored } : stored), tensorScale }, options];
}

export function verifyResult(
  format: BlockFormat,
  trial: BlockCase,
  label: string,
  result: unknown,
): void {
  if (ArrayBuffer.isView(result)) return verifyBlocks(format, trial, label, [bytesOf(result)]);
  const { scales, elements, blocks, tensorScale } = result as Exclude<Stored, Uint8Array> &
    BlockCase;
  if (tensorScale !== trial.tensorScale) {
    throw new Error(`${label} gave the tensor scale ${tensorScale}, expected ${trial.tensorScale}`);
  }
  verifyBlocks(format, trial, label, blocks ? [blocks] : [scales!, elements!]);
}
