/** The serial schedule: plain loops, with what a run shares computed once. */
import { Kernel } from "../ir/kernel/builder.ts";
import type { KernelFunction } from "../ir/kernel/function.ts";
import { linear, type Linear } from "../ir/linear.ts";
import type { Natural } from "../ir/natural.ts";
import { WORD_BITS, type Buffer } from "../ir/node.ts";
import { fillsUnits, readBits, writeBits } from "../kernels/bits.ts";
import { encodeGroup, type Member } from "../kernels/encode.ts";
import { BlockKernel, type Dialect, type Direction } from "../kernels/frame.ts";
import { writersOf } from "../kernels/layout.ts";
import { finiteKey, largestOf } from "../kernels/reduce.ts";
import { bestRunLength, divisorsOf, runLengths, varianceWithin } from "../kernels/runs.ts";
import { encodeTile, tileCount } from "../kernels/tiles.ts";
import type { Format } from "../model/format.ts";
import {
  isRecord,
  recordBytes,
  takesTensorScale,
  type Formula,
  type MatrixFormula,
  type RecordFormula,
} from "../model/formula/formula.ts";
import type { Tensor, Term } from "../model/formula/term.ts";
import { storageOf } from "../model/storage.ts";

/** Callers split longer arrays, so that every index and address fits a word. */
export const MOST_VALUES = 2 ** 24;

export function weightOf({ type, op }: Term): number {
  return type === "float" || op === "step" ? 8 : 1;
}

export function runLength(formula: Formula): number {
  return bestRunLength(formula, runLengths(formula), weightOf);
}

/** Calls `put` on each value of a record or a row. */
function decodeLine(
  kernel: BlockKernel,
  outer: Linear,
  put: (inner: Linear, bits: Natural) => void,
): void {
  const { formula } = kernel;
  const line = kernel.shape?.cols ?? kernel.number(formula.extent as number);
  const length = runLength(formula);
  kernel.loop("run", line.minus(1).over(length).plus(1), (run) => {
    const start = run.times(length);
    const count = isRecord(formula)
      ? length
      : line.minus(start).within(1, line.hi).clamped(1, length);
    kernel.loop("lane", count, (lane) =>
      put(start.plus(lane), kernel.at({ outer, inner: start.plus(lane) }).value()),
    );
  });
}

export function recordsParameter(kernel: BlockKernel): Linear {
  const { extent, tensors } = kernel.formula as RecordFormula;
  return kernel.number(
    kernel.parameter(
      "records",
      Math.floor(MOST_VALUES / Math.max(extent, ...tensors.map(recordBytes))),
    ),
  );
}

export function rowParameters(kernel: BlockKernel): { firstRow: Linear; rowCount: Linear } {
  const { side } = (kernel.formula as MatrixFormula).extent;
  return {
    firstRow: kernel.number(kernel.parameter("firstRow", side - 1)),
    rowCount: kernel.number(kernel.parameter("rowCount", side)),
  };
}

/** `first` is the distance of the record's first value from the kernel's. */
export function encodeRecord(
  kernel: BlockKernel,
  record: Linear,
  first: Linear,
  sinks: ReadonlyMap<Tensor, Buffer> = kernel.tensors,
): void {
  const formula = kernel.formula as RecordFormula;
  const { values: size } = formula.quantizer!.group as { values: number };
  const varies = varianceWithin(formula, size);
  kernel.loop("group", formula.extent / size, (group) => {
    const member = (position: Linear): Member => {
      const inner = group.times(size).plus(position);
      const distance = first.plus(inner);
      return {
        place: { outer: record, inner },
        position,
        distance,
        bits: () => kernel.load(kernel.values, distance),
      };
    };
    encodeGroup(kernel, {
      size,
      count: size,
      threads: 1,
      varies,
      member,
      write: ({ place, code }, at) =>
        writeBits(kernel, sinks.get(place.tensor)!, at.address(place), place.width, at.word(code)),
      // Compilers vectorise the codes, but not their packing.
      storeEach(stores, at) {
        const codes = stores.map(({ place }) =>
          kernel.array(stores.length > 1 ? `${place.name ?? "piece"}Codes` : "codes", size),
        );
        kernel.loop("at", stores.length > 0 ? size : 0, (counter) => {
          const value = at(member(counter));
          stores.forEach(({ code }, index) =>
            kernel.store(codes[index]!, counter, value.word(code)),
          );
        });
        for (const [index, { place }] of stores.entries()) {
          const length = bestRunLength(formula, divisorsOf(size), () => 1, place);
          kernel.loop("run", size / length, (run) =>
            kernel.loop("lane", length, (lane) => {
              const position = run.times(length).plus(lane);
              const code = kernel
                .load(codes[index]!, position)
                .atMost(2n ** BigInt(place.width) - 1n);
              writeBits(
                kernel,
                sinks.get(place.tensor)!,
                kernel.at(member(position).place).address(place),
                place.width,
                code,
              );
            }),
          );
        }
      },
    });
  });
}

/** Zeros the tensors that stores merge into, or leave bytes of. */
export function clearRecords(
  kernel: BlockKernel,
  first: Linear,
  count: Linear,
  isSet: (store: { place: Term }) => boolean,
): void {
  for (const [tensor, bytes] of writersOf(kernel.formula)) {
    if (bytes.every((writers) => writers.length > 0 && writers.every(({ store }) => isSet(store))))
      continue;
    kernel.run(
      "clear",
      [],
      kernel.tensors.get(tensor)!,
      first.times(bytes.length),
      count.times(bytes.length),
    );
  }
}

/** Whether scalar code writes a field without reading its bytes. */
export function isSetWhole(kernel: BlockKernel): (store: { place: Term }) => boolean {
  const anywhere = kernel.at({
    outer: kernel.number(0),
    inner: kernel.unknown(kernel.formula.extent as number),
  });
  const known = new Map(
    kernel.formula.quantizer!.stores.map(({ place }): [Term, boolean] => [
      place,
      fillsUnits({ unit: 8 }, anywhere.address(place), place.width),
    ]),
  );
  return ({ place }) => known.get(place)!;
}

/**
 * Takes `records` after the common parameters; or to decode a matrix, `firstRow` and `rowCount`,
 * whose values come first in the buffer. A matrix's tensors must be zeros before it is quantised.
 */
export function serialKernel(
  formula: Formula,
  direction: Direction,
  dialect: Dialect,
): KernelFunction {
  // What the tensor scale alone decides can then leave the loop.
  const method = { ...dialect.method, expandsChoice: takesTensorScale(formula) };
  const kernel = new BlockKernel(formula, direction, { ...dialect, method });
  if (isRecord(formula)) {
    kernel.loop("record", recordsParameter(kernel), (record) => {
      const first = record.times(formula.extent);
      if (direction === "dequantize")
        return decodeLine(kernel, record, (i, bits) =>
          kernel.store(kernel.values, first.plus(i), bits),
        );
      clearRecords(kernel, record, kernel.number(1), isSetWhole(kernel));
      encodeRecord(kernel, record, first);
    });
  } else if (direction === "quantize") {
    kernel.loop("tile", tileCount(formula as MatrixFormula, kernel.shape!), (tile) =>
      encodeTile(kernel, tile),
    );
  } else {
    const { firstRow, rowCount } = rowParameters(kernel);
    kernel.loop("row", rowCount, (row) =>
      decodeLine(kernel, firstRow.plus(row), (c, bits) =>
        kernel.store(kernel.values, row.times(kernel.shape!.cols).plus(c), bits),
      ),
    );
  }
  return kernel.finish();
}

/** From `codes` and their `count` to the bits of the largest finite magnitude, and no less than `least`. */
export function serialAmax(format: Format, dialect: Dialect): KernelFunction {
  const kernel = new Kernel(dialect.isReserved);
  const { storedBits } = storageOf(format, "padded");
  const codes = kernel.buffer("codes", { unit: storedBits === WORD_BITS ? 32 : 8 });
  const count = linear(kernel.graph, kernel.parameter("count", MOST_VALUES));
  const least = kernel.parameter("least");
  const keyAt = (at: Linear): Natural =>
    finiteKey(
      format,
      readBits(kernel, codes, at.times(storedBits), storedBits).named("code"),
      dialect.method,
    );
  kernel.return(largestOf(kernel, "largest", count, keyAt).max(least));
  return kernel.finish();
}
