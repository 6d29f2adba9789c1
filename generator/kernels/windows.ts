/** The bytes in which a run has one of its fields, where every run has them laid out alike. */
import type { Kernel } from "../ir/kernel/builder.ts";
import { linear, type Linear } from "../ir/linear.ts";
import { WORD_BITS } from "../ir/node.ts";
import { dependenceOn } from "../ir/program.ts";
import { RUN, type Formula } from "../model/formula/formula.ts";
import { needsData, readsOf, type Read } from "../model/formula/term.ts";
import { mayStray, type Evaluator } from "./evaluate.ts";

/** Fewer fields than this, such as a run's two scales, are loaded one by one. */
const FEWEST_FIELDS = 3;

export interface Window {
  readonly read: Read;
  /** Its first byte's place in the tensor. */
  readonly start: Linear;
  readonly bytes: number;
  /** How far each of its words must be shifted down, for the offsets to hold. */
  readonly phase: Linear;
  /** The distance of each lane's field from the window's start, in bits. */
  readonly offsets: readonly number[];
  offsetAt(lane: Linear): Linear;
}

function windowOf(kernel: Kernel, at: (lane: Linear) => Evaluator, read: Read): Window | undefined {
  const first = at(linear(kernel.graph, 0)).address(read);
  const distanceAt = (lane: Linear): Linear => at(lane).address(read).minus(first);
  const anyLane = kernel.unknown(RUN);
  const dependsOnRun = dependenceOn((node) => node.op === "input" && !anyLane.multiples.has(node));
  if ([...distanceAt(anyLane).multiples.keys()].some(dependsOnRun)) return undefined;
  const distances = Array.from(
    { length: RUN },
    (_, lane) => distanceAt(linear(kernel.graph, lane)).value!,
  );
  if (distances.some((distance) => distance === undefined)) return undefined;

  const least = Math.min(...distances);
  const { quotient: start, remainder } = first.plus(least).divide(8);
  const lead = remainder.value ?? 0;
  const phase = remainder.minus(lead);
  const offsets = distances.map((distance) => distance - least + lead);
  const [fewest, bytes] = [phase.lo, phase.hi].map((shift) =>
    Math.ceil((Math.max(...offsets) + shift + read.width) / 8),
  ) as [number, number];
  const fields = new Set(offsets).size;
  const staysInWord = (offset: number): boolean =>
    phase.hi === 0 || (offset % WORD_BITS) + phase.hi + read.width <= WORD_BITS;
  const isDense = bytes <= 2 * fields * Math.ceil(read.width / 8);
  if (fields < FEWEST_FIELDS || fewest !== bytes || !isDense || !offsets.every(staysInWord))
    return undefined;
  const offsetAt = (lane: Linear): Linear =>
    distanceAt(lane)
      .plus(lead - least)
      .within(lead, Math.max(...offsets));
  return { read, start, bytes, phase, offsets, offsetAt };
}

/** `at` evaluates at a lane of the run. */
export function windowsOf(
  kernel: Kernel,
  formula: Formula,
  at: (lane: Linear) => Evaluator,
): Map<Read, Window> {
  const regular = readsOf([formula.value]).filter(
    (read) => !needsData(read.args) && !mayStray(formula, read),
  );
  const windows = regular.flatMap((read) => windowOf(kernel, at, read) ?? []);
  return new Map(windows.map((window) => [window.read, window]));
}
