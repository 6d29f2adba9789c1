/** Encodes a value that is not NaN in an integer format. */
import { flag, natural, type Flag, type Natural } from "../ir/natural.ts";
import type { Overflow } from "../model/conversion.ts";
import {
  bitLength,
  compareDyadic,
  fractionBitsOf,
  integerRange,
  signMask,
  stepsInOne,
  type Dyadic,
  type IntegerFormat,
} from "../model/format.ts";
import { locate, type Context, type Value } from "./locate.ts";
import { ratioInSteps, sourceInSteps, type Ratio } from "./normalized.ts";
import { partsOf } from "./result.ts";
import { round, type Fraction } from "./round.ts";
import { positionOfPower, type Source } from "./unpack.ts";

/** For formats with the same step, neither of them normalised. */
export function convertInteger(
  code: Natural,
  from: IntegerFormat,
  to: IntegerFormat,
  overflow: Overflow,
): Natural {
  const [source, target] = [integerRange(from), integerRange(to)];
  const clamps = overflow !== "wrap" && (source.min < target.min || source.max > target.max);
  if (!clamps && (to.bits <= from.bits || !from.signed)) {
    return code.low(Math.min(from.bits, to.bits));
  }

  if (from.signed) code.graph.step("Flipping the sign bit counts up from the lowest value.");
  return encodeOffset(offsetOf(from, code), source.min, to, clamps);
}

/** How far a code's value lies above the format's lowest. */
export function offsetOf(format: IntegerFormat, code: Natural): Natural {
  return code.low(format.bits).xor(signMask(format)).named("offset");
}

/** The code of `origin + offset`, which wraps unless it is clamped. */
export function encodeOffset(
  offset: Natural,
  origin: bigint,
  to: IntegerFormat,
  clamps: boolean,
): Natural {
  const { min, max } = integerRange(to);
  const kept = clamps ? offset.max(min > origin ? min - origin : 0n).min(max - origin) : offset;
  return kept.named("clamped").plus(BigInt.asUintN(to.bits, origin)).low(to.bits);
}

/** Rounds the significand, then shifts it left by at most `longest`, keeping `bits` bits. */
function roundAndScale(source: Source, bits: number, longest: number, context: Context): Natural {
  const { position, grid } = source;
  const { graph } = position;
  const precision = grid.mantissaBits + 1;
  const wholeField = precision - grid.minExponent;

  graph.step(wholeField > 1 ? `From exponent ${wholeField} up, every value is whole.` : undefined);
  const { exponent, significand } = partsOf(source);
  const dropped = wholeField > 1 ? exponent.min(wholeField).below(wholeField) : natural(graph, 0);
  const rounded = round({ significand, dropped, precision }, context, natural(graph, 0));
  rounded.named("rounded");

  const shift = exponent.max(Math.max(wholeField, 1)).plus(-wholeField).min(longest).named("shift");
  return shift.hi === 0n ? rounded : rounded.shl(shift).low(bits).named("scaled");
}

/** A rounded magnitude, which is meaningless where `isHuge` says that no code reaches it. */
interface Whole {
  readonly whole: Natural;
  readonly isHuge: Flag;
}

/** Whether the value is an infinity whose magnitude reads as less than `2^exponent`. */
function isInfinityUnder({ infinity, isInfinite }: Value, exponent: number): Flag {
  const isSmall = infinity && compareDyadic(infinity, { significand: 1n, exponent }) < 0;
  return isInfinite.and(flag(isInfinite.graph, Boolean(isSmall)));
}

function wholeMagnitude(source: Value, bits: number, context: Context): Whole {
  const isOnGrid = "position" in source;
  if (context.policy.overflow === "wrap") {
    if (!isOnGrid) throw new Error("only the value of a code can wrap");
    return { whole: roundAndScale(source, bits, bits, context), isHuge: source.isInfinite };
  }

  const isSmallInfinity = isInfinityUnder(source, bits);
  if (!isOnGrid || bits + 2 <= source.grid.mantissaBits) {
    // The integers are the subnormals of a grid, which serves well when none needs a left shift.
    const integers = { mantissaBits: bits, minExponent: bits, ceiling: 1n << BigInt(bits) };
    return { whole: locate(source, integers, context), isHuge: isSmallInfinity };
  }

  const { position, grid } = source;
  const firstHuge = positionOfPower(grid, bits);
  const significandBits = Math.min(bitLength(firstHuge - 1n), grid.mantissaBits + 1);
  return {
    whole: roundAndScale(source, bits, Math.max(bits - significandBits, 0), context),
    isHuge: position.reaches(firstHuge).or(isSmallInfinity),
  };
}

/** The same bits, read as `2^power` times as much. */
function timesPower(value: Value, power: number): Value {
  const raised = (size: Dyadic): Dyadic => ({ ...size, exponent: size.exponent + power });
  const limits = {
    largest: raised(value.largest),
    infinity: value.infinity && raised(value.infinity),
  };
  if (!("position" in value)) return { ...value, ...limits, unit: value.unit + power };
  return {
    ...value,
    ...limits,
    grid: { ...value.grid, minExponent: value.grid.minExponent + power },
  };
}

/** The magnitude as a whole number of the target's steps. */
function wholeSteps(source: Value | Ratio, to: IntegerFormat, context: Context): Whole {
  const rounded = (steps: Fraction): Natural =>
    round(steps, context, natural(source.isZero.graph, 0)).named("rounded");
  if ("count" in source) {
    const whole = rounded(ratioInSteps(source, to, context.policy));
    return { whole: whole.atMost(stepsInOne(to)), isHuge: source.isInfinite };
  }
  if (!to.normalized) {
    return wholeMagnitude(timesPower(source, fractionBitsOf(to)), to.bits, context);
  }
  if (!("position" in source)) throw new Error("only the value of a code can be normalised");
  const whole = rounded(sourceInSteps(source, to));
  return { whole: whole.atMost(stepsInOne(to)), isHuge: isInfinityUnder(source, 0) };
}

export function encodeInteger(source: Value | Ratio, to: IntegerFormat, context: Context): Natural {
  const steps = wholeSteps(source, to, context);
  return encodeWhole(steps, source.isNegative, to, context.policy.overflow).named("code");
}

export function encodeWhole(
  { whole, isHuge }: Whole,
  isNegative: Flag,
  to: IntegerFormat,
  overflow: Overflow,
): Natural {
  const { min, max } = integerRange(to);
  const wraps = overflow === "wrap";

  whole.graph.step();
  const limit = isNegative.select(-min, max).named("limit");
  const magnitude = wraps
    ? isHuge.named("isInfinite").select(0, whole.low(to.bits)).named("wrapped")
    : isHuge.named("isHuge").select(limit, whole.min(limit)).named("saturated");
  if (!wraps && !to.signed) return magnitude;
  return isNegative.select(magnitude.negated(to.bits), magnitude);
}
