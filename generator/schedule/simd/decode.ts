/** The SIMD schedule for dequantising. */
import { leastCommonMultiple, type Linear } from "../../ir/linear.ts";
import { SIMD_UNITS } from "../../ir/simd/vector.ts";
import { mayStray } from "../../kernels/evaluate.ts";
import { BlockKernel, type Dialect, type Place } from "../../kernels/frame.ts";
import { bestRunLength, runLengths, varianceWithin, type Variance } from "../../kernels/runs.ts";
import { registersOf, SimdFrame } from "../../machines/frame.ts";
import type { InstructionSet } from "../../machines/instruction-set.ts";
import { isRecord, type Formula, type ShapeLimits } from "../../model/formula/formula.ts";
import { withPlainValue } from "../../model/formula/shorthand.ts";
import {
  memoised,
  mentions,
  needsData,
  readsOf,
  type Read,
  type Term,
} from "../../model/formula/term.ts";
import { variableName } from "../../model/names.ts";
import { recordsParameter, rowParameters } from "../serial.ts";
import { withPlainFields } from "../spelling.ts";
import { Batch, batchSize, type Layout, type SimdKernel } from "./batch.ts";
import { fieldsOf, NO_FIELDS } from "./fields.ts";
import { LaneGraph } from "./lanes.ts";
import { largestScale, mendNans, scalesToWatch } from "./nans.ts";
import { withStagedWords, type Staged, type StagedWord } from "./staging.ts";
import { periodOf } from "./strips.ts";

/** The fields and the terms of the place that differ within a run, and that lanes might take as they are. */
function ownSources(formula: Formula, varies: Variance): Term[] {
  const below = memoised((term, of): Term[] => {
    if (!varies(term)) return [];
    if (term.op === "read") return needsData(term.args) || mayStray(formula, term) ? [] : [term];
    return needsData([term]) ? [...new Set(term.args.flatMap(of))] : [term];
  });
  return below(formula.value);
}

function layoutOf(formula: Formula, frame: SimdFrame): Omit<Layout, "size"> | undefined {
  const lengths = runLengths(formula).filter((length) => length % (frame.groupSize / 4) === 0);
  if (lengths.length === 0) return undefined;
  const run = bestRunLength(formula, lengths, (term) => Number(needsData([term])));
  const varies = varianceWithin(formula, run);
  const turns = formula.extent === frame.turn ? SIMD_UNITS[frame.unit].records : 1;
  const period = periodOf(formula, ownSources(formula, varies), frame, run, undefined, turns);
  if (!period) return undefined;
  const fields = fieldsOf(formula, [formula.value], run, varies, frame);
  const sources = new Set([
    ...period.strips.keys(),
    ...period.patterns.keys(),
    ...fields.windows.keys(),
  ]);
  return { lanes: new LaneGraph(formula, frame.unit, varies, sources), period, fields, run };
}

/** Gives the stage that fills an array with a staged word, as a run of its span would share it. */
function stageOf(main: Batch, { tensor }: Read, { word, span }: StagedWord): () => void {
  const { kernel, frame } = main;
  const { formula } = kernel;
  const varies = varianceWithin(formula, span);
  const found = fieldsOf(formula, [word], span, varies, frame);
  const fields = (formula.extent as number) % found.length === 0 ? found : NO_FIELDS;
  const lanes = new LaneGraph(formula, frame.unit, varies, fields.windows);
  const batch = new Batch(kernel, frame, { ...main.layout, lanes, fields, run: span });
  const result = lanes.at.word(word).word;
  const leaves = lanes.inputsOf([result]);
  const array = kernel.array(variableName(tensor.name), batch.runSlots);
  main.staged.set(tensor, array);
  batch.arrays.set(result, array);
  batch.reserve(leaves);
  return () => {
    Object.assign(batch, { first: main.first, start: main.start, count: main.count });
    batch.gather(leaves);
    batch.share([result]);
  };
}

/** Whether scalar code would have to read a staged word, which it cannot. */
function readsByScalars({ lanes }: Pick<Layout, "lanes">, { words }: Staged): boolean {
  return lanes.inputsOf([lanes.at.value().word]).some((node) => {
    const leaf = lanes.leaves.get(node)!;
    return leaf.kind === "gathered" && readsOf([leaf.term]).some((read) => words.has(read));
  });
}

const respelled = new WeakMap<Formula, Staged[]>();

/** The same format in the words that suit lanes, best first. */
function spellingsOf(given: Formula): Staged[] {
  if (!respelled.has(given)) {
    const plain = withPlainFields(withPlainValue(given));
    const isOneLine = mentions([plain.value], "n") && !mentions([plain.value], "r", "c");
    const formula = isOneLine ? { ...plain, isOneLine } : plain;
    respelled.set(given, [withStagedWords(formula), { formula, words: new Map() }]);
  }
  return respelled.get(given)!;
}

/** Takes what the serial kernel does. Gives nothing where runs are too short for a register. */
export function simdDecoder(
  given: Formula,
  dialect: Dialect,
  machine: InstructionSet,
): SimdKernel | undefined {
  const frame = new SimdFrame(machine);
  for (const staged of spellingsOf(given)) {
    const layout = layoutOf(staged.formula, frame);
    if (layout && !readsByScalars(layout, staged)) return decoderOf(staged, layout, dialect, frame);
  }
  return undefined;
}

function decoderOf(
  { formula, words }: Staged,
  layout: Omit<Layout, "size">,
  dialect: Dialect,
  frame: SimdFrame,
): SimdKernel | undefined {
  const kernel = new BlockKernel(formula, "dequantize", dialect);
  const { lanes, period, fields, run } = layout;
  const step = period.length * frame.parts;
  if (kernel.shape && !formula.isOneLine && kernel.shape.cols.hi < step) return undefined;
  const unit = [step, fields.length, isRecord(formula) ? formula.extent : run].reduce(
    leastCommonMultiple,
  );
  const batch = new Batch(kernel, frame, {
    ...layout,
    size: batchSize(frame, "dequantize", run, unit),
  });

  const scales = scalesToWatch(formula, varianceWithin(formula, run));
  const result = (scales ? lanes.at.word(formula.value) : lanes.at.value()).word;
  const watched = scales?.length ? [largestScale(lanes.at, scales).word] : [];
  const [leaves, shared] = [lanes.inputsOf([result, ...watched]), lanes.sharedBy([result])];
  const staging = [...words].map(([read, word]) => stageOf(batch, read, word));
  batch.reserve(leaves, shared);
  const largest = watched.map((node) => batch.watch(node));
  const decode = batch.compile([result], shared, 32);
  const stages = (): void => {
    for (const stage of staging) stage();
    batch.gather(leaves);
    batch.share(shared);
    batch.steps((group) => {
      const [values] = decode(group);
      for (let at = 0; at < registersOf(values!); at++)
        group.body.store(kernel.values, batch.start.plus(group.distance(at)), values!.vector(at));
    });
  };
  const finish = (count: Linear, records: number): SimdKernel => {
    for (const array of largest) mendNans(kernel, array, count);
    return { function: kernel.finish(), frame, step, records };
  };

  const zero = kernel.number(0);
  if (isRecord(formula)) {
    const count = recordsParameter(kernel).times(formula.extent);
    batch.through({ outer: zero, inner: zero }, zero, count, stages);
    return finish(count, unit / formula.extent);
  }
  const { firstRow, rowCount } = rowParameters(kernel);
  const { cols } = kernel.shape!;
  const { values: most } = formula.extent as ShapeLimits;
  const count = rowCount.times(cols).within(0, most);
  /** Scalar code takes the values before the place `aligned`, and those after the last whole step. */
  const line = ({ outer, inner }: Place, start: Linear, length: Linear, aligned: Linear): void => {
    const head = kernel.number(
      aligned
        .minus(inner)
        .within(0, unit - 1)
        .word()
        .min(length.word()),
    );
    const inSteps = length.minus(head).within(0, length.hi).over(step).times(step);
    batch.through({ outer, inner: aligned }, start.plus(head), inSteps, stages);
    kernel.loop("left", length.minus(inSteps).within(0, length.hi), (left) => {
      const skipped = left.isUnder(head).select(0, inSteps.word());
      const distance = left.plus(skipped).within(0, length.hi - 1);
      kernel.store(
        kernel.values,
        start.plus(distance),
        kernel.at({ outer, inner: inner.plus(distance) }).value(),
      );
    });
  };
  if (formula.isOneLine) {
    const inner = firstRow.times(cols).within(0, most - 1);
    line(
      { outer: zero, inner },
      zero,
      count,
      inner
        .plus(unit - 1)
        .over(unit)
        .times(unit),
    );
  } else {
    kernel.loop("row", rowCount, (row) =>
      line({ outer: firstRow.plus(row), inner: zero }, row.times(cols), cols, zero),
    );
  }
  return finish(count, 1);
}
