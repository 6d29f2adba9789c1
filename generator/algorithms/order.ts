/** Comparisons, the lesser and the greater of two codes, and a code's neighbours. */
import { flag, type Flag, type Natural } from "../ir/natural.ts";
import type { NanRule } from "../model/conversion.ts";
import {
  floatCode,
  infinityMagnitude,
  integerRange,
  magnitudeBits,
  maxFiniteMagnitude,
  nanIsNegativeZero,
  ones,
  signMask,
  type FloatFormat,
  type Format,
  type IntegerFormat,
} from "../model/format.ts";
import { cleanCode } from "./inspect.ts";
import { encodeNan } from "./nan.ts";
import { isNan, isNegative, magnitudeOf } from "./unpack.ts";

/** An unsigned number that is ordered as the values are. */
function rankOf(format: Format, code: Natural, joinsZeros: boolean): Natural {
  if (format.kind === "integer") return code.low(format.bits).xor(signMask(format));
  const magnitude = magnitudeOf(format, code);
  if (!format.signed) return magnitude;
  const middle = 1n << BigInt(magnitudeBits(format));
  const mirror = joinsZeros && format.hasZero ? middle : middle - 1n;
  return isNegative(format, code).select(magnitude.below(mirror), magnitude.plus(middle));
}

interface Ranked {
  readonly rank: Natural;
  readonly isNan: Flag;
}

function ranked(format: Format, a: Natural, b: Natural, joinsZeros: boolean): [Ranked, Ranked] {
  const rank = (name: string, code: Natural): Ranked =>
    code.graph.scoped(name, () => ({
      rank: rankOf(format, code, joinsZeros).named("rank"),
      isNan: isNan(format, code).named("isNan"),
    }));
  return [rank("a", a), rank("b", b)];
}

/** False when either is NaN; -0 equals 0. */
export function holds(
  format: Format,
  a: Natural,
  b: Natural,
  relation: (a: Natural, b: Natural) => Flag,
): Flag {
  const [left, right] = ranked(format, a, b, true);
  return left.isNan.or(right.isNan).not().and(relation(left.rank, right.rank));
}

/** A NaN loses to any number, and -0 counts as less than 0. */
export function extreme(
  format: Format,
  a: Natural,
  b: Natural,
  beats: (a: Natural, b: Natural) => Flag,
  nan: NanRule,
): Natural {
  const [left, right] = ranked(format, a, b, false);
  const takesA = right.isNan.or(left.isNan.not().and(beats(left.rank, right.rank))).named("takesA");
  const chosen = cleanCode(format, takesA.select(a, b));
  if (format.kind === "integer") return chosen;
  return left.isNan.and(right.isNan).select(encodeNan(a, format, format, nan), chosen);
}

function integerNeighbour(format: IntegerFormat, code: Natural, isDown: boolean): Natural {
  const { min, max } = integerRange(format);
  const end = (isDown ? min : max) & ones(format.bits);
  const stepped = code.low(format.bits).plus(isDown ? ones(format.bits) : 1n);
  return code.low(format.bits).equals(end).select(end, stepped.low(format.bits));
}

function floatNeighbour(format: FloatFormat, code: Natural, isDown: boolean): Natural {
  const { graph } = code;
  const magnitude = magnitudeOf(format, code);
  const last = infinityMagnitude(format) ?? maxFiniteMagnitude(format);
  const coded = (negative: boolean, value: Natural): Natural =>
    value.shl(format.paddingBits).or(floatCode(format, negative, 0n));
  const larger = magnitude.plus(1).min(last).named("larger");
  const smaller = magnitude.max(1).minus(1).named("smaller");
  if (!format.signed) return coded(false, isDown ? smaller : larger);

  const negative = isNegative(format, code);
  const isLeast = magnitude.equals(0);
  const grows = (isDown ? negative : negative.not()).or(isLeast.and(flag(graph, format.hasZero)));
  let shrunk = coded(!isDown, smaller);
  // The step that would end on zero: there may be no -0, or no zero at all.
  if (!format.hasZero) shrunk = isLeast.select(floatCode(format, isDown, 0n), shrunk);
  if (nanIsNegativeZero(format) && !isDown) shrunk = smaller.equals(0).select(0n, shrunk);
  return grows.named("grows").select(coded(isDown, larger), shrunk);
}

/** A NaN, and the last value in that direction, stay as they are. */
export function neighbour(format: Format, code: Natural, isDown: boolean): Natural {
  if (format.kind === "integer") return integerNeighbour(format, code, isDown);
  const next = floatNeighbour(format, code, isDown);
  return isNan(format, code).named("isNan").select(cleanCode(format, code), next);
}
