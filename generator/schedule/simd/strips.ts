/**
 * Finds how a field's codes lie in memory, 16 values at a time. Such a strip fills one part of a
 * register. A loop's step is a period of the layout for each part, so that all parts move alike.
 */
import { unpackAt } from "../../algorithms/simd/packing.ts";
import { make, named, shift } from "../../ir/simd/vector.ts";
import type { Evaluator } from "../../kernels/evaluate.ts";
import type { Place } from "../../kernels/frame.ts";
import { Probe } from "../../kernels/runs.ts";
import type { Lanes, SimdFrame } from "../../machines/frame.ts";
import { PART_BYTES, type Address } from "../../machines/instruction-set.ts";
import { BYTE } from "../../model/format.ts";
import { boundsOf } from "../../model/formula/bounds.ts";
import type { Formula } from "../../model/formula/formula.ts";
import type { Read, Term } from "../../model/formula/term.ts";
import { variableName } from "../../model/names.ts";
import { bitOffset, PACKINGS, storageOf, type Storage } from "../../model/storage.ts";
import { loadGroup } from "./memory.ts";

export const STRIP = PART_BYTES;
const LONGEST_PERIOD = 256;

export interface Strip {
  /** Its first byte's distance from that of the step's first value, and its length. */
  readonly byte: number;
  readonly bytes: number;
  /** Each code's distance from that byte, in bits. */
  readonly starts: readonly number[];
  /** Where the codes lie as in an array, how; and where each lies in its own byte, at which bit. */
  readonly storage: Storage | undefined;
  readonly phase: number | undefined;
}

/** Where codes of up to a byte lie as in an array but for their order, that array and each entry's lane. */
export function asSorted(
  { starts }: Strip,
  width: number,
): { storage: Storage; lanes: number[] } | undefined {
  const lanes = [...starts.keys()].sort((a, b) => starts[a]! - starts[b]!);
  const storage =
    width <= 8
      ? stripOf(
          lanes.map((lane) => starts[lane]!),
          width,
        )?.storage
      : undefined;
  return storage && { storage, lanes };
}

/** The place of a step's value. A step is part of a record or a row, or else some whole records. */
export function placeInStep({ extent }: Formula, first: Place, distance: number): Place {
  if (typeof extent !== "number") return { outer: first.outer, inner: first.inner.plus(distance) };
  return {
    outer: first.outer.plus(Math.floor(distance / extent)),
    inner: first.inner.plus(distance % extent),
  };
}

/** What is taken from a term so that lanes can hold it unsigned. */
export function leastOf(formula: Formula, term: Term): number {
  return term.type === "float" ? 0 : Math.min(boundsOf(formula)(term).lo, 0);
}

function stripOf(addresses: readonly number[], width: number): Strip | undefined {
  const byte = Math.floor(Math.min(...addresses) / 8);
  const starts = addresses.map((address) => address - 8 * byte);
  const bytes = Math.ceil((Math.max(...starts) + width) / 8);
  const storage = PACKINGS.map((packing) => storageOf({ ...BYTE, bits: width }, packing)).find(
    (each) =>
      each.storedBits === width &&
      (width <= 16 || !each.isPacked) &&
      starts.every((start, lane) => start === bitOffset(each, lane)),
  );
  const isSpread =
    starts[0]! + width <= 8 && starts.every((start, lane) => start === starts[0]! + 8 * lane);
  const strip = { byte, bytes, starts, storage, phase: isSpread ? starts[0] : undefined };
  return storage || (width <= 8 && bytes <= PART_BYTES) ? strip : undefined;
}

/** The strips of one step, or nothing if SIMD code cannot move them. */
function stripsOf(
  read: Read,
  evaluators: readonly Evaluator[],
  period: number,
): Strip[] | undefined {
  const first = evaluators[0]!.address(read);
  const phase = first.modulo(8).value;
  const strips: Strip[] = [];
  for (let start = 0; start < evaluators.length; start += STRIP) {
    const distances = evaluators
      .slice(start, start + STRIP)
      .map((at) => at.address(read).minus(first).value);
    const strip =
      phase === undefined || distances.includes(undefined)
        ? undefined
        : stripOf(
            distances.map((distance) => distance! + phase),
            read.width,
          );
    const twin = strips[(start % period) / STRIP];
    if (!strip || (twin && twin.starts.join() !== strip.starts.join())) return undefined;
    strips.push(strip);
  }
  return strips;
}

export interface Period {
  /** The values that one part takes in a step. */
  readonly length: number;
  readonly strips: ReadonlyMap<Read, readonly Strip[]>;
  /** Terms of the place alone that are the same in every step, with their words for each of its values. */
  readonly patterns: ReadonlyMap<Term, readonly number[]>;
}

/** An integer's words are counted from its lowest value, if that is negative. */
function patternOf(
  term: Term,
  evaluators: readonly Evaluator[],
  least: number,
): number[] | undefined {
  const words = evaluators.map((at) =>
    term.type === "float" ? at.word(term) : at.integer(term).minus(least).word(),
  );
  return words.every(({ isConstant }) => isConstant)
    ? words.map(({ lo }) => Number(lo))
    : undefined;
}

/** The shortest period in which the most fields and terms of the place pass `accept`. Steps and runs must nest. */
export function periodOf(
  formula: Formula,
  terms: readonly Term[],
  { parts, turn }: SimdFrame,
  run: number,
  accept: (period: Period) => Period = (period) => period,
  turns = 1,
): Period | undefined {
  const nests = (a: number, b: number): boolean => a % b === 0 || b % a === 0;
  const reads = terms.filter((term) => term.op === "read");
  const served = (period?: Period): number =>
    period ? period.strips.size + period.patterns.size : -1;
  const fillsTurn =
    typeof formula.extent === "number" && formula.extent % turn === 0 && run % turn === 0;
  let best: Period | undefined;
  for (
    let length = fillsTurn ? (turns * turn) / parts : STRIP;
    length <= LONGEST_PERIOD && served(best) !== terms.length;
    length += STRIP
  ) {
    const step = length * parts;
    if (
      !nests(step, run) ||
      (typeof formula.extent === "number"
        ? !nests(step, formula.extent)
        : !Number.isInteger(Math.log2(step)) && step % run !== 0)
    )
      continue;
    const probe = new Probe(formula);
    const first = probe.anyRun(step);
    const evaluators = Array.from({ length: step }, (_, distance) =>
      probe.at(placeInStep(formula, first, distance)),
    );
    const strips = new Map(
      reads.flatMap((read) =>
        [stripsOf(read, evaluators, length)].flatMap((found) =>
          found ? [[read, found] as const] : [],
        ),
      ),
    );
    const patterns = new Map<Term, number[]>();
    for (const term of terms.filter(({ op }) => op !== "read")) {
      const words = patternOf(term, evaluators, leastOf(formula, term));
      if (words) patterns.set(term, words);
    }
    const period = accept({ length, strips, patterns });
    if (served(period) > served(best)) best = period;
  }
  return best;
}

/** `addresses` has the first byte of each part's strip. */
export function locatorOf(
  addresses: readonly Address[],
  storedBits: number,
): (element: number) => Address {
  return (element) => {
    const { pointer, offset } = addresses[Math.floor(element / STRIP)]!;
    return { pointer, offset: offset + ((element % STRIP) * storedBits) / 8 };
  };
}

export const BYTES = storageOf(BYTE, "padded");

export function loadStrips(
  frame: SimdFrame,
  read: Read,
  { bytes, starts, storage, phase }: Strip,
  addresses: readonly Address[],
): Lanes {
  const name = variableName(read.name ?? "code");
  const { width } = read;
  if (storage) return loadGroup(frame, storage, locatorOf(addresses, width), name)[0]!;
  if (phase !== undefined) {
    const whole = loadGroup(frame, BYTES, locatorOf(addresses, 8), "bytes");
    return frame.printBuilt(whole, ([all]) => [
      named(name, make("and", shift("shr", all!, phase), 2 ** width - 1)),
    ])[0]!;
  }
  const packed = frame.bound("packed", 8, () => frame.machine.load(addresses, bytes));
  return frame.reordered(
    frame.printBuilt([packed], ([run]) => [named(name, unpackAt(starts, width, run!))])[0]!,
    false,
  );
}
