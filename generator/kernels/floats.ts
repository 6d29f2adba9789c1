/** A formula's f32 operations on bit patterns, and what is known of their results. */
import { floatMagnitude, INFINITY, NAN } from "../algorithms/binary32.ts";
import { isNan } from "../algorithms/unpack.ts";
import type { Linear } from "../ir/linear.ts";
import { natural, type Flag, type Natural } from "../ir/natural.ts";
import {
  BINARY32,
  dyadicToNumber,
  extent,
  hasInfinity,
  hasNan,
  minNormalExponent,
} from "../model/format.ts";
import { precisionOf, signMask, unitExponent } from "../model/format.ts";
import type { Bounds } from "../model/formula/bounds.ts";
import { memoised, type ComparisonOperator, type Term } from "../model/formula/term.ts";

export const SIGN = signMask(BINARY32);
const LARGEST = dyadicToNumber(extent(BINARY32, false));

/** What holds for a float's finite values, before its operation rounds. */
export interface Exactness {
  /** They have at most this many significant bits, and are multiples of `2^unit`. */
  readonly precision: number;
  readonly unit: number;
  readonly largest: number;
  /** Whether it can be infinite or NaN. */
  readonly isSpecial: boolean;
}

const UNKNOWN: Exactness = {
  precision: Infinity,
  unit: -Infinity,
  largest: Infinity,
  isSpecial: true,
};

function ofNumber(value: number): Exactness {
  let [significand, unit] = [Math.abs(value), 0];
  for (; !Number.isInteger(significand); unit--) significand *= 2;
  for (; significand > 0 && significand % 2 === 0; unit++) significand /= 2;
  return {
    precision: significand.toString(2).length,
    unit,
    largest: Math.abs(value),
    isSpecial: false,
  };
}

function eitherOf(a: Exactness, b: Exactness): Exactness {
  return {
    precision: Math.max(a.precision, b.precision),
    unit: Math.min(a.unit, b.unit),
    largest: Math.max(a.largest, b.largest),
    isSpecial: a.isSpecial || b.isSpecial,
  };
}

export function exactnessOf(bounds: Bounds): (term: Term) => Exactness {
  // Rounding can raise a result a little, and what has been rounded is no longer known to be exact.
  const operand = (exactness: Exactness): Exactness => ({
    ...exactness,
    largest: exactness.largest * (1 + 2 ** -23),
    isSpecial: exactness.isSpecial || !(exactness.largest <= LARGEST),
  });
  const own = memoised((term, of): Exactness => {
    const [a, b, c] = term.args.map((arg) =>
      arg.type === "float" ? operand(of(arg)) : UNKNOWN,
    ) as [Exactness, Exactness, Exactness];
    switch (term.op) {
      case "constant":
        return ofNumber(term.value);
      case "entry":
        return [...new Set(term.table.entries)].map(ofNumber).reduce(eitherOf);
      case "float": {
        const { lo, hi } = bounds(term.args[0]!);
        const largest = Math.max(-lo, hi);
        return {
          precision: Math.max(largest - 1, 1).toString(2).length,
          unit: 0,
          largest,
          isSpecial: false,
        };
      }
      case "pow2": {
        const { lo, hi } = bounds(term.args[0]!);
        return { precision: 1, unit: lo, largest: 2 ** hi, isSpecial: false };
      }
      case "decode": {
        const { format } = term;
        const largest = Math.max(
          ...[false, true].map((negative) => dyadicToNumber(extent(format, negative))),
        );
        return {
          precision: precisionOf(format),
          unit: unitExponent(format),
          largest,
          isSpecial: hasNan(format) || hasInfinity(format),
        };
      }
      case "abs":
      case "negate":
        return a;
      case "when":
        return eitherOf(b, c);
      case "*":
        return {
          precision: a.precision + b.precision,
          unit: a.unit + b.unit,
          largest: a.largest * b.largest,
          isSpecial: a.isSpecial || b.isSpecial,
        };
      case "+":
      case "-": {
        const { unit, isSpecial } = eitherOf(a, b);
        const largest = a.largest + b.largest;
        return {
          precision: Math.floor(Math.log2(largest + 2 ** unit)) + 1 - unit,
          unit,
          largest,
          isSpecial,
        };
      }
      default:
        return UNKNOWN;
    }
  });
  return (term) => operand(own(term));
}

/** Whether no rounding mode, and no flushing of subnormals, can change it. */
export function isExactAndNormal({ precision, unit, largest }: Exactness): boolean {
  return (
    precision <= precisionOf(BINARY32) && unit >= minNormalExponent(BINARY32) && largest <= LARGEST
  );
}

/** By the machine's own multiply, which sees only finite magnitudes: WGSL promises nothing for the rest. */
export function exactProduct(a: Natural, b: Natural, isSpecial: boolean): Natural {
  const [x, y] = [floatMagnitude(a), floatMagnitude(b)];
  const sign = a.xor(b).and(SIGN);
  if (!isSpecial) return x.floatTimesExactly(y).or(sign);
  const isFinite = x.max(y).isUnder(INFINITY);
  const finite = (magnitude: Natural): Natural => magnitude.isUnder(INFINITY).select(magnitude, 0);
  const special = x.min(y).equals(0).select(NAN, x.max(y));
  return isFinite.select(finite(x).floatTimesExactly(finite(y)), special).or(sign);
}

/** Words that are in the order of the floats, with -0 below +0. */
export function orderKey(bits: Natural): Natural {
  return bits.xor(bits.reaches(SIGN).select(0xffffffffn, SIGN));
}

export function floatOfKey(key: Natural): Natural {
  return key.xor(key.reaches(SIGN).select(SIGN, 0xffffffffn));
}

export function compareFloats(op: ComparisonOperator, a: Natural, b: Natural): Flag {
  const isOrdered = isNan(BINARY32, a).or(isNan(BINARY32, b)).not();
  const areZeros = floatMagnitude(a).or(floatMagnitude(b)).equals(0);
  const isEqual = a.equals(b).or(areZeros).and(isOrdered);
  if (op === "==" || op === "!=") return op === "==" ? isEqual : isEqual.not();
  const [low, high] = op.startsWith("<") ? [a, b] : [b, a];
  const isLess = orderKey(low).isUnder(orderKey(high)).and(areZeros.not()).and(isOrdered);
  return op.endsWith("=") ? isLess.or(isEqual) : isLess;
}

export function powerOfTwo(exponent: Linear): Natural {
  const { bias, mantissaBits } = BINARY32;
  const [lowest, lowestNormal] = [unitExponent(BINARY32), minNormalExponent(BINARY32)];
  const normal = exponent
    .clamped(lowestNormal, bias + 1)
    .plus(bias)
    .word()
    .shl(mantissaBits);
  const doubled = exponent
    .clamped(lowest - 1, lowestNormal)
    .minus(lowest - 1)
    .word();
  const subnormal = natural(exponent.graph, 1).shl(doubled).shr(1);
  return exponent.isUnder(lowestNormal).select(subnormal, normal);
}

/** Machines disagree on a NaN's bits. */
export function withCanonicalNan(bits: Natural): Natural {
  return isNan(BINARY32, bits).select(NAN, bits);
}
