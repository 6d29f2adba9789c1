/** The one rounding step. Every mode adds an increment and then drops bits. */
import { natural, type Flag, type Natural } from "../ir/natural.ts";
import { WORD_BITS } from "../ir/node.ts";
import type { Policy, Rounding } from "../model/conversion.ts";
import { bitLength } from "../model/format.ts";

/** The number `significand / 2^dropped`. */
export interface Fraction {
  readonly significand: Natural;
  readonly dropped: Natural;
  /** The significand's width whenever more than the fewest bits are dropped. */
  readonly precision: number;
}

export interface RoundingContext {
  readonly policy: Policy;
  readonly isNegative: Flag;
  readonly random: Natural;
}

/** How many bits below the last kept one decide the result, and if all lower ones count too. */
export function guardOf(policy: Policy): { bits: number; isSticky: boolean } {
  switch (policy.rounding) {
    case "toward-zero":
      return { bits: 0, isSticky: false };
    case "nearest-away":
    case "half-ulp-truncate":
      return { bits: 1, isSticky: false };
    case "stochastic":
      return { bits: policy.randomBits, isSticky: false };
    default:
      return { bits: 2, isSticky: true };
  }
}

/** Drops `count` bits, leaving the lowest bit set if any of them was. */
export function shiftSticky(value: Natural, count: number): Natural {
  return value.shr(count).or(value.low(count).differs(0).asBit());
}

/** Sheds the bits that cannot matter, where keeping them would take a second word. */
function shorten(fraction: Fraction, policy: Policy): Fraction {
  const { significand, dropped, precision } = fraction;
  const guard = guardOf(policy);
  const spare = Number(dropped.lo) - guard.bits;
  const width = Math.max(bitLength(significand.hi), precision + 1);
  if (spare <= 0 || width < WORD_BITS) return fraction;

  const count = spare >= WORD_BITS && width < 2 * WORD_BITS ? WORD_BITS : spare;
  if (guard.isSticky) {
    significand.graph.step(`Of the low ${count} bits, it only matters whether any is set.`);
  }
  const shortened = guard.isSticky ? shiftSticky(significand, count) : significand.shr(count);
  return {
    significand: shortened.named("shortened"),
    dropped: dropped.minus(count),
    precision: precision - count,
  };
}

/** Restates a fraction so that at least `fewest` bits are always dropped. */
function lengthen({ significand, dropped, precision }: Fraction, fewest: number): Fraction {
  const count = Math.max(fewest - Number(dropped.lo), 0);
  return {
    significand: significand.shl(count).named("lengthened"),
    dropped: dropped.plus(count),
    precision: precision + count,
  };
}

function roundStochastically(fraction: Fraction, { policy, random }: RoundingContext): Natural {
  // Random bits below the last bit of the fraction can never carry.
  const bits = Math.min(policy.randomBits, Number(fraction.dropped.hi));
  const { significand, dropped, precision } = lengthen(fraction, bits);
  const excess = dropped.minus(bits);
  const unused = excess.min(Math.max(precision, Number(excess.lo))).named("unused");

  random.graph.step(`The top ${bits} dropped bits carry with a chance equal to their value.`);
  const noise = random.low(policy.randomBits).shr(policy.randomBits - bits);
  return significand.shr(unused).plus(noise.named("noise")).shr(bits);
}

const REASONS: Partial<Record<Rounding, string>> = {
  "nearest-even": "Adding just under half, plus the last kept bit, lifts only odd ties.",
  "nearest-zero": "Adding just under half lifts all that lies above a tie.",
  "nearest-away": "Adding half lifts ties too.",
  "half-ulp-truncate": "Add half a unit, then truncate.",
  "toward-positive": "Adding just under one lifts every inexact positive value.",
  "toward-negative": "Adding just under one lifts every inexact negative value.",
  "to-odd": "Adding just under one lifts an inexact even result to the next odd one.",
};

function lift(
  { significand, dropped }: Fraction,
  { policy, isNegative }: RoundingContext,
  parity: Natural,
): Natural {
  const one = natural(dropped.graph, 1);
  const half = (): Natural => one.shl(dropped.minus(1));
  const underHalf = (): Natural => half().minus(1).named("underHalf");
  const underOne = (): Natural => one.shl(dropped).minus(1).named("underOne");
  const lastKept = (): Natural => significand.shr(dropped).xor(parity).low(1).named("lastKept");
  switch (policy.rounding) {
    case "nearest-even":
      return significand.plus(underHalf()).plus(lastKept());
    case "nearest-zero":
      return significand.plus(underHalf());
    case "nearest-away":
    case "half-ulp-truncate":
      return significand.plus(half().named("halfUnit"));
    case "toward-positive":
      return significand.plus(isNegative.select(0, underOne()).named("lift"));
    case "toward-negative":
      return significand.plus(isNegative.select(underOne(), 0).named("lift"));
    case "to-odd":
      return significand.plus(lastKept().equals(0).select(underOne(), 0).named("lift"));
    default:
      return significand;
  }
}

/** Rounds to a whole number. `parity` is 1 where an even result stands for an odd code. */
export function round(exact: Fraction, context: RoundingContext, parity: Natural): Natural {
  if (exact.dropped.hi === 0n) return exact.significand;
  const { rounding } = context.policy;
  const short = shorten(exact, context.policy);
  if (rounding === "stochastic") return roundStochastically(short, context);

  const fraction = lengthen(short, rounding === "toward-zero" ? 0 : 1);
  // One bit beyond the whole significand leaves under half, as any more would.
  const most = Math.max(fraction.precision + 1, Number(fraction.dropped.lo));
  const dropped = fraction.dropped.min(most).named("dropped");

  dropped.graph.step(REASONS[rounding]);
  return lift({ ...fraction, dropped }, context, parity).shr(dropped);
}
