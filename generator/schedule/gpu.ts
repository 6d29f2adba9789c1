/** The GPU schedules in which a thread works alone, or in a team on a tile. share.ts has those that move whole pieces. */
import { Kernel } from "../ir/kernel/builder.ts";
import type { KernelFunction } from "../ir/kernel/function.ts";
import { divideWords, leastCommonMultiple, linear, type Linear } from "../ir/linear.ts";
import type { Natural } from "../ir/natural.ts";
import { WORD_BITS } from "../ir/node.ts";
import { readBits } from "../kernels/bits.ts";
import { BlockKernel, type Dialect } from "../kernels/frame.ts";
import { acrossThreads, finiteKey, largestOf } from "../kernels/reduce.ts";
import { divisorsOf } from "../kernels/runs.ts";
import { encodeTile } from "../kernels/tiles.ts";
import type { Format } from "../model/format.ts";
import {
  isRecord,
  recordBytes,
  type Formula,
  type MatrixFormula,
  type RecordFormula,
} from "../model/formula/formula.ts";
import { camelCase } from "../model/names.ts";
import { storageOf } from "../model/storage.ts";
import { encodeRecord } from "./serial.ts";

/** The most values of one dispatch or launch. */
const MOST_VALUES = 2 ** 31;
const MOST_PER_THREAD = 32;
export const WIDEST_ACCESS_BITS = 128;
export const WARP = 32;

/** The fewest records that fill whole words of every tensor, and of f16 values. */
export function recordsFillingWords({ tensors, extent }: RecordFormula): number {
  return [2 * extent, ...tensors.map(recordBytes)].reduce(
    (count, bytes) => leastCommonMultiple(count, leastCommonMultiple(bytes, 4) / bytes),
    1,
  );
}

/** How many neighbouring values a thread decodes. It is even, since two f16 values share a word. */
export function decodedPerThread(formula: Formula): number {
  const lengths = isRecord(formula) ? divisorsOf(formula.extent) : [];
  return lengths.findLast((length) => length % 2 === 0 && length <= MOST_PER_THREAD) ?? 2;
}

/**
 * Takes `thread`, and for a matrix then `start` and `count`: the place in the whole matrix of the
 * buffer's first value, and how many it takes. It may store one value more than there are.
 */
export function threadDecoder(formula: Formula, dialect: Dialect): KernelFunction {
  const kernel = new BlockKernel(formula, "dequantize", dialect);
  const length = decodedPerThread(formula);
  const thread = kernel.number(kernel.parameter("thread", Math.floor(MOST_VALUES / length) - 1));
  const [start, count] = isRecord(formula)
    ? []
    : ["start", "count"].map((name) => kernel.number(kernel.parameter(name, MOST_VALUES)));
  kernel.loop("lane", length, (lane) => {
    const index = thread.times(length).plus(lane);
    const last = count?.within(1, MOST_VALUES).minus(1).word();
    const flat = last && start!.plus(index.word().min(last)).within(0, MOST_VALUES - 1);
    const { quotient, remainder } = flat
      ? divideWords(flat, kernel.shape!.cols)
      : index.divide(formula.extent as number);
    kernel.store(
      kernel.values,
      index,
      kernel.at({ outer: quotient, inner: remainder, flat }).value(),
    );
  });
  return kernel.finish();
}

/** Takes `thread`, which builds the words of `recordsFillingWords` records before it stores them. */
export function threadEncoder(formula: RecordFormula, dialect: Dialect): KernelFunction {
  const kernel = new BlockKernel(formula, "quantize", dialect);
  const records = recordsFillingWords(formula);
  const thread = kernel.number(
    kernel.parameter("thread", Math.floor(MOST_VALUES / records / formula.extent) - 1),
  );
  const built = new Map(
    formula.tensors.map((tensor) => [
      tensor,
      kernel.array(camelCase(`new_${tensor.name}`), (records * recordBytes(tensor)) / 4),
    ]),
  );
  kernel.loop("record", records, (record) =>
    encodeRecord(kernel, record, thread.times(records).plus(record).times(formula.extent), built),
  );
  for (const [tensor, words] of built) {
    kernel.loop("word", words.length!, (word) =>
      kernel.store(
        kernel.tensors.get(tensor)!,
        thread.times(words.length!).plus(word),
        kernel.load(words, word),
      ),
    );
  }
  return kernel.finish();
}

/** A group of fewer than `least` values is quantised by one thread, and any other by a whole team. */
export function teamSize({ quantizer }: MatrixFormula, team: number, least: number): number {
  const { group } = quantizer!;
  return ("values" in group ? group.values : group.rows * group.cols) < least ? 1 : team;
}

/** Takes `tile`, and `thread` within the team of `threads` that quantises it. The tensors must start as zeros. */
export function teamEncoder(
  formula: MatrixFormula,
  dialect: Dialect,
  threads: number,
): KernelFunction {
  const kernel = new BlockKernel(formula, "quantize", dialect);
  const tile = kernel.number(kernel.parameter("tile", MOST_VALUES - 1));
  encodeTile(kernel, tile, {
    thread: kernel.number(kernel.parameter("thread", threads - 1)),
    threads,
  });
  return kernel.finish();
}

/** Takes `src`, `dst`, `thread` and `count`. Each thread stores the largest finite magnitude of `run` codes. */
export function runAmax(format: Format, dialect: Dialect, run: number): KernelFunction {
  const kernel = new Kernel(dialect.isReserved);
  const [src, dst] = [false, true].map((isWritten) =>
    kernel.buffer(isWritten ? "dst" : "src", { unit: 32, isWritten }, true),
  );
  const thread = linear(kernel.graph, kernel.parameter("thread", MOST_VALUES / run - 1));
  const count = kernel.parameter("count", MOST_VALUES);
  const { storedBits } = storageOf(format, "padded");
  const keyAt = (at: Linear): Natural =>
    finiteKey(
      format,
      readBits(kernel, src!, at.times(storedBits), storedBits).named("code"),
      dialect.method,
    );
  const first = thread.times(run);
  kernel.store(
    dst!,
    thread,
    largestOf(kernel, "largest", first.plus(run).word().min(count), keyAt, { from: first }),
  );
  return kernel.finish();
}

/** The most codes of one call of `gridAmax`. */
export const MOST_CODES = 2 ** 29;

/** Takes `codes`, `result`, `count`, `thread` and `threads`. Raises `result` to the largest finite magnitude. */
export function gridAmax(format: Format, dialect: Dialect): KernelFunction {
  const kernel = new Kernel(dialect.isReserved);
  const codes = kernel.buffer("codes");
  const result = kernel.buffer("result", { unit: 32, isWritten: true });
  const number = (name: string, most: number): Linear =>
    linear(kernel.graph, kernel.parameter(name, most));
  const [count, thread, threads] = [
    number("count", MOST_CODES),
    number("thread", 2 ** 24),
    number("threads", 2 ** 24),
  ];
  const { storedBits } = storageOf(format, "padded");
  const lanes = WIDEST_ACCESS_BITS / storedBits;
  const largestInPiece = (first: Linear): Natural => {
    const length = count.minus(first).within(1, MOST_CODES).clamped(1, lanes);
    const piece = kernel.array("words", WIDEST_ACCESS_BITS / WORD_BITS);
    kernel.run(
      "read_piece",
      [WIDEST_ACCESS_BITS / 8],
      piece,
      codes,
      first.times(storedBits / 8),
      length.times(storedBits),
    );
    const keyAt = (at: Linear): Natural => {
      const key = finiteKey(
        format,
        readBits(kernel, piece, at.times(storedBits), storedBits),
        dialect.method,
      );
      // The codes that do not exist are 0, whose value is 0 in most formats.
      return format.kind === "float" && !format.hasZero ? at.isUnder(length).select(key, 0) : key;
    };
    return largestOf(kernel, "inPiece", lanes, keyAt, { isUnrolled: true });
  };
  const own = largestOf(kernel, "largestHere", count, largestInPiece, {
    from: thread.times(lanes),
    step: threads.times(lanes),
  });
  const largest = acrossThreads(kernel, "largest", own, WARP);
  kernel.when(thread.modulo(WARP).equals(0), () =>
    kernel.store(result, 0, largest, WORD_BITS, "atomicMax"),
  );
  return kernel.finish();
}
