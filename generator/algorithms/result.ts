/** Values between an operation and its rounding: a significand and an exponent of any range. */
import type { Flag, Natural } from "../ir/natural.ts";
import { ones } from "../model/format.ts";
import { atMantissaWidth, withoutBinades, type Aligned, type Destination } from "./align.ts";
import type { Source, Traits } from "./unpack.ts";

/** The magnitude `significand * 2^(exponent + unit)`, with a significand of `precision` bits. */
export interface Parts {
  readonly significand: Natural;
  readonly precision: number;
  readonly exponent: Natural;
  readonly unit: number;
}

/** Its significand is zero, normalised or an exact subnormal. An inexact one ends in a sticky bit. */
export interface Result extends Parts, Traits {}

export function partsOf(source: Pick<Source, "grid" | "position">): Parts {
  const { mantissaBits, minExponent } = source.grid;
  const { position } = source;
  const hiddenBit = 1n << BigInt(mantissaBits);
  const exponent = position.shr(mantissaBits).max(1).named("exponent");
  const significand =
    position.lo >= hiddenBit
      ? position.low(mantissaBits).or(hiddenBit)
      : withoutBinades(source, exponent).atMost(ones(mantissaBits + 1));
  return {
    significand: significand.named("significand"),
    precision: mantissaBits + 1,
    exponent,
    unit: minExponent - 1 - mantissaBits,
  };
}

/** Moves the leading one to the top of the significand, given that it lies within `reach` of it. */
export function normalised(parts: Parts, reach = parts.precision - 1): Parts {
  const { significand, precision, exponent, unit } = parts;
  const isLow = significand.isUnder(1n << BigInt(precision - 1));
  const zeros = reach === 1 ? isLow.asBit() : significand.or(1).leadingZeros(precision);
  const shift = zeros.min(reach).named("shift");
  return {
    significand: significand.shl(shift).atMost(ones(precision)).named("normalised"),
    precision,
    exponent: exponent
      .plus(shift.hi === 0n ? 0 : reach)
      .minus(shift)
      .named("binade"),
    unit: unit - (shift.hi === 0n ? 0 : reach),
  };
}

/** The same, except that a value below `2^minExponent` is left as a subnormal. */
export function normalisedAbove(parts: Parts, minExponent: number): Parts {
  const { significand, precision, exponent, unit } = parts;
  const lead = unit + precision - 1 - minExponent;
  const headroom = exponent.plus(lead).named("headroom");
  const shift = significand.or(1).leadingZeros(precision).min(headroom).named("shift");
  return {
    significand: significand.shl(shift).atMost(ones(precision)).named("normalised"),
    precision,
    exponent: headroom.minus(shift),
    unit: unit - lead,
  };
}

/** `parts` must be normalised. They are not read where the value is infinite. */
export function resultOf(parts: Parts, isNegative: Flag, isInfinite: Flag): Result {
  const canBeInfinite = isInfinite.node.hi === 1;
  return {
    ...parts,
    largest: {
      significand: parts.significand.hi,
      exponent: Number(parts.exponent.hi) + parts.unit,
    },
    infinity: canBeInfinite ? { significand: 0n, exponent: 0 } : undefined,
    isNegative,
    isInfinite,
    isZero: parts.significand.equals(0).and(isInfinite.not()),
    signAt: (bit) => isNegative.select(1n << BigInt(bit), 0),
  };
}

export function alignResult(result: Result, to: Destination): Aligned {
  const { significand, precision } = result;
  const atSmallestNormal = to.minExponent - (result.unit + precision - 1);
  const normal = Math.max(atSmallestNormal, 0);
  const exponent = result.exponent.plus(normal - atSmallestNormal);

  exponent.graph.step(`${normal} stands for 2^${to.minExponent}, the smallest normal.`);
  const topBinade = Number(to.ceiling >> BigInt(to.mantissaBits));
  const above = exponent.max(normal).minus(normal).min(topBinade);
  const aligned = {
    base: significand.equals(0).select(0, above).named("binades").shl(to.mantissaBits),
    significand,
    dropped: exponent.min(normal).below(normal),
    precision,
  };
  return atMantissaWidth(aligned, precision - 1, to);
}
