/** Readers in C++: plain loops over a run's lanes, and for a device those that widen its codes together first. */
import { floatBits } from "../../algorithms/binary32.ts";
import type { KernelFunction } from "../../ir/kernel/function.ts";
import type { Linear } from "../../ir/linear.ts";
import { natural, type Natural } from "../../ir/natural.ts";
import type { Dialect } from "../../kernels/frame.ts";
import { bestRunLength, varianceWithin } from "../../kernels/runs.ts";
import { BINARY32, unitExponent } from "../../model/format.ts";
import { boundsOf } from "../../model/formula/bounds.ts";
import { isRecord, RUN, type Formula } from "../../model/formula/formula.ts";
import {
  asFloat,
  binary,
  memoised,
  termsOf,
  type Read,
  type Term,
} from "../../model/formula/term.ts";
import { weightOf } from "../serial.ts";
import { loadWindows, UNROLLED, type Loaded } from "./codes.ts";
import { onFloats, Reader, type Shortcuts } from "./frame.ts";
import { cheapestStaging, levelsOf, type Packer } from "./levels.ts";

const PART_LENGTHS = [2, 4, 8, 16, RUN];
const GAINS = [1, 2, 4, 8, 16, 32, 64, 128];
/** Integers up to this size, and their sums, are exact as f32. */
const EXACT_INTEGER = 2 ** 23;

/** How many neighbouring lanes share their scales. */
export function partLength({ formula }: Reader): number {
  // A part that crossed from one record into the next would have to find each lane's record anew.
  const mayCross = isRecord(formula) && RUN % formula.extent !== 0;
  const lengths = PART_LENGTHS.filter((length) => !mayCross || formula.extent % length === 0);
  return bestRunLength(formula, lengths.length > 0 ? lengths : PART_LENGTHS, weightOf);
}

/** Returns what `wordAt` gives for every `step`th lane. What a part shares is computed once. */
export function returningLanes(
  reader: Reader,
  step: number,
  wordAt: (lane: Linear) => Natural,
): KernelFunction {
  const words = reader.array(step === 1 ? "values" : "pairs", RUN / step);
  const length = partLength(reader) / step;
  const store = (at: Linear): void => reader.store(words, at, wordAt(at.times(step)));
  const part = (number: Linear): void =>
    reader.loop("at", length, (at) => store(number.times(length).plus(at)), UNROLLED);
  reader.loop("part", RUN / step / length, part, UNROLLED);
  reader.return(words);
  return reader.finish();
}

export function fieldsAt(loaded: Map<Read, Loaded>, lane: Linear): Shortcuts {
  return { field: (read) => loaded.get(read)?.field(lane) };
}

export function plainReader(formula: Formula, dialect: Dialect): KernelFunction {
  const reader = new Reader(formula, dialect, "whole");
  const loaded = loadWindows(reader);
  return returningLanes(reader, 1, (lane) =>
    reader.atLane(lane, fieldsAt(loaded, lane)).word(reader.formula.value),
  );
}

/** Small, and in registers alone, since it is inlined beside the fast one. */
export function raggedReader(formula: Formula, dialect: Dialect): KernelFunction {
  const reader = new Reader(formula, dialect, "ragged");
  const values = reader.array("values", RUN);
  const append = (lane: Linear): void =>
    reader.run("shift_in", [], values, reader.raggedValue(lane));
  reader.loop("lane", RUN, append, { isUnrolled: false });
  reader.return(values);
  return reader.finish();
}

/** The value, with a zero point taken from its code after both have become floats. */
export function withFloatZeroPoints(reader: Reader): Term {
  const { formula } = reader;
  const varies = varianceWithin(formula, partLength(reader));
  const isSmall = (term: Term): boolean => {
    const { lo, hi } = boundsOf(formula)(term);
    return Math.max(-lo, hi) <= EXACT_INTEGER;
  };
  return memoised((term, of): Term => {
    const [sum] = term.args;
    if (term.op === "float" && (sum!.op === "+" || sum!.op === "-")) {
      const shared = sum!.args.filter((arg) => !varies(arg) && arg.op !== "constant");
      if (shared.length === 1 && sum!.args.every(isSmall))
        return binary(asFloat(sum!.args[0]!), sum!.op, asFloat(sum!.args[1]!));
    }
    const args = term.args.map((arg) => (arg.type === "float" ? of(arg) : arg));
    return args.every((arg, at) => arg === term.args[at]) ? term : { ...term, args };
  })(formula.value);
}

/** Gives nothing if no part of the value gains by being widened together. */
export function stagedReader(
  formula: Formula,
  dialect: Dialect,
  pack: Packer,
): KernelFunction | undefined {
  const reader = new Reader(formula, dialect, "whole");
  const loaded = loadWindows(reader);
  const value = withFloatZeroPoints(reader);
  const varies = varianceWithin(reader.formula, partLength(reader));

  for (const level of levelsOf(reader, loaded, value)) {
    // A level may come out too large by a power of two, if its only use is to meet a shared factor.
    const [user, ...others] = termsOf([value]).filter(({ args }) => args.includes(level.term));
    const factor = user?.op === "*" && others.length === 0 && user.args.find((arg) => !varies(arg));
    const isTakenOut = (gain: number): boolean =>
      gain === 1 ||
      (!!factor && reader.exactness(factor).unit - Math.log2(gain) >= unitExponent(BINARY32));
    const staging = cheapestStaging(reader, level, BINARY32, pack, GAINS.filter(isTakenOut));
    if (!staging) continue;

    const levelAt = staging.build();
    const gained = { ...(factor as Term) };
    const rewritten = memoised((term, of): Term => {
      if (term === user && staging.gain > 1)
        return { ...term, args: term.args.map((arg) => (arg === factor ? gained : arg)) };
      const isAbove = term !== level.term && termsOf([term]).includes(level.term);
      return isAbove ? { ...term, args: term.args.map(of) } : term;
    })(value);
    return returningLanes(reader, 1, (lane) => {
      const given: Shortcuts["given"] = (term, at) => {
        if (term === level.term) return levelAt(lane);
        if (term !== gained) return undefined;
        const inverse = natural(reader.graph, floatBits(1 / staging.gain));
        return onFloats("times", at.word(factor as Term), inverse).named("step");
      };
      return reader.atLane(lane, { ...fieldsAt(loaded, lane), given }).word(rewritten);
    });
  }
  return undefined;
}
