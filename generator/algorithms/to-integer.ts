/** Encodes a value that is not NaN in an integer format. */
import { flag, natural, type Flag, type Natural } from "../ir/natural.ts";
import type { Overflow } from "../model/conversion.ts";
import {
  bitLength,
  compareDyadic,
  integerRange,
  signMask,
  type IntegerFormat,
} from "../model/format.ts";
import { locate, type Context, type Value } from "./locate.ts";
import { partsOf } from "./result.ts";
import { round } from "./round.ts";
import type { Grid, Source } from "./unpack.ts";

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
  let offset = code.low(from.bits).xor(signMask(from)).named("offset");
  if (clamps) {
    const lowest = target.min > source.min ? target.min - source.min : 0n;
    offset = offset.max(lowest).min(target.max - source.min);
  }
  return offset.named("clamped").plus(BigInt.asUintN(to.bits, source.min)).low(to.bits);
}

/** The first position on a grid whose value is at least `2^exponent`. */
function positionOfPower({ mantissaBits, minExponent }: Grid, exponent: number): bigint {
  const binades = exponent - minExponent;
  if (binades >= 0) return BigInt(binades + 1) << BigInt(mantissaBits);
  return 1n << BigInt(Math.max(mantissaBits + binades, 0));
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

/** The rounded magnitude, which is meaningless where `isHuge` says that it is `2^bits` or more. */
function wholeMagnitude(
  source: Value,
  bits: number,
  context: Context,
): { whole: Natural; isHuge: Flag } {
  const isOnGrid = "position" in source;
  if (context.policy.overflow === "wrap") {
    if (!isOnGrid) throw new Error("only the value of a code can wrap");
    return { whole: roundAndScale(source, bits, bits, context), isHuge: source.isInfinite };
  }

  const { infinity } = source;
  const infinityIsSmall =
    infinity && compareDyadic(infinity, { significand: 1n, exponent: bits }) < 0;
  const isSmallInfinity = source.isInfinite.and(
    flag(source.isZero.graph, Boolean(infinityIsSmall)),
  );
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

export function encodeInteger(source: Value, to: IntegerFormat, context: Context): Natural {
  const { whole, isHuge } = wholeMagnitude(source, to.bits, context);
  const { isNegative } = source;
  const { min, max } = integerRange(to);
  const wraps = context.policy.overflow === "wrap";

  whole.graph.step();
  const limit = isNegative.select(-min, max).named("limit");
  const magnitude = wraps
    ? isHuge.named("isInfinite").select(0, whole.low(to.bits)).named("wrapped")
    : isHuge.named("isHuge").select(limit, whole.min(limit)).named("saturated");
  if (!wraps && !to.signed) return magnitude;
  return isNegative.select(magnitude.negated(to.bits), magnitude).named("code");
}
