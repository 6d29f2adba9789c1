/** The SIMD schedule for quantising records, and what matrices share with it. */
import { leastCommonMultiple } from "../../ir/linear.ts";
import { isShared } from "../../kernels/encode.ts";
import { BlockKernel, type Dialect } from "../../kernels/frame.ts";
import { writersOf } from "../../kernels/layout.ts";
import { varianceWithin, type Variance } from "../../kernels/runs.ts";
import { SimdFrame } from "../../machines/frame.ts";
import type { InstructionSet } from "../../machines/instruction-set.ts";
import {
  isRecord,
  type Formula,
  type RecordFormula,
  type Store,
} from "../../model/formula/formula.ts";
import { needsData, reductionsOf, type Read } from "../../model/formula/term.ts";
import { clearRecords, isSetWhole, recordsParameter } from "../serial.ts";
import { Batch, batchSize, type Layout, type SimdKernel } from "./batch.ts";
import { Encoder, gatheredTerms } from "./encoder.ts";
import { NO_FIELDS } from "./fields.ts";
import { LaneGraph } from "./lanes.ts";
import { searchRuns } from "./search.ts";
import { asSorted, periodOf, STRIP, type Period, type Strip } from "./strips.ts";
import { storesWithNarrowWholes } from "./wholes.ts";

/** Whether no byte of a record's field has a writer in another step, or in another part. */
function isExclusive(formula: RecordFormula, read: Read, length: number): boolean {
  const inOnePart = (a: number, b: number): boolean =>
    length % formula.extent === 0 || Math.floor(a / length) === Math.floor(b / length);
  return [...writersOf(formula).values()]
    .flat()
    .every(
      (all) =>
        all.every(({ store }) => store.place !== read) ||
        all.every(({ store, i }) => store.place === read && inOnePart(i, all[0]!.i)),
    );
}

/** No bit is stored twice, so bytes that one part's codes fill have no other writer. */
function fillsBytes({ width }: Read, part: readonly Strip[]): boolean {
  return part.every(
    (strip) =>
      strip.storage ??
      asSorted(strip, width) ??
      width * part.filter(({ byte }) => byte === strip.byte).length === 8,
  );
}

/** Keeps the fields whose strips a step can store whole. */
function storable(formula: Formula, period: Period): Period {
  const { length, strips } = period;
  const kept = [...strips].filter(([read, all]) => {
    const areApart = all.every((a) =>
      all.every(
        (b) =>
          a === b ||
          a.byte + a.bytes <= b.byte ||
          b.byte + b.bytes <= a.byte ||
          (a.byte === b.byte && !a.storage && !b.storage),
      ),
    );
    return (
      areApart &&
      all.every(
        (strip) => strip.storage ?? asSorted(strip, read.width) ?? strip.phase !== undefined,
      ) &&
      (isRecord(formula)
        ? isExclusive(formula, read, length)
        : fillsBytes(read, all.slice(0, length / STRIP)))
    );
  });
  return { ...period, strips: new Map(kept) };
}

export interface Encoding extends Omit<Layout, "size"> {
  readonly stores: readonly Store[];
}

/** Gives nothing where runs do not fill registers, a reduction is of more than `x`, or lanes would wait for scalar code. */
export function encodingOf(
  formula: Formula,
  frame: SimdFrame,
  run: number,
  varies: Variance,
): Encoding | undefined {
  const stores = storesWithNarrowWholes(formula);
  const hasOperand = reductionsOf(stores.map(({ code }) => code)).some(({ operand }) => operand);
  if (hasOperand || run % (frame.groupSize / 4) !== 0) return undefined;
  const places = stores.filter((store) => !isShared(store, varies)).map(({ place }) => place);
  const period = periodOf(formula, places, frame, run, (found) => storable(formula, found));
  const lanes = new LaneGraph(formula, frame.unit, varies);
  if (!period || needsData(gatheredTerms(lanes, stores))) return undefined;
  return { stores, lanes, period, fields: NO_FIELDS, run };
}

/** Takes what the serial kernel does. */
export function recordEncoder(
  formula: RecordFormula,
  dialect: Dialect,
  machine: InstructionSet,
): SimdKernel | undefined {
  const kernel = new BlockKernel(formula, "quantize", dialect);
  const frame = new SimdFrame(machine);
  const { values: run } = formula.quantizer!.group as { values: number };
  const varies = varianceWithin(formula, run);
  const encoding = encodingOf(formula, frame, run, varies);
  if (!encoding) return undefined;
  const { period, stores } = encoding;
  const step = period.length * frame.parts;
  const unit = leastCommonMultiple(step, formula.extent);
  const batch = new Batch(kernel, frame, {
    ...encoding,
    size: batchSize(frame, "quantize", run, unit),
  });
  const encoder = new Encoder(batch, stores, varies);
  const isWhole = isSetWhole(kernel);
  const zero = kernel.number(0);
  const count = recordsParameter(kernel).times(formula.extent);
  batch.through({ outer: zero, inner: zero }, zero, count, () => {
    clearRecords(
      kernel,
      batch.first.outer,
      batch.count.over(formula.extent),
      (store) => period.strips.has(store.place as Read) || isWhole(store),
    );
    searchRuns(batch, encoder.searches);
    encoder.share();
    encoder.storeCodes();
  });
  return { function: kernel.finish(), frame, step, records: unit / formula.extent };
}
