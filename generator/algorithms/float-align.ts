/**
 * Alignment by one f32 addition, for SIMD units that add floats exactly but cannot shift each lane
 * by its own count. Each method gives `undefined` where its precondition fails.
 */
import { natural, type Natural } from "../ir/natural.ts";
import { WORD_BITS } from "../ir/node.ts";
import { BINARY32, infinityMagnitude, signMask } from "../model/format.ts";
import { atMantissaWidth, normalField, type Aligned, type Destination } from "./align.ts";
import { shiftSticky } from "./round.ts";
import type { Source } from "./unpack.ts";

const MANTISSA_BITS = BINARY32.mantissaBits;
const INFINITY = infinityMagnitude(BINARY32)!;
const TOP_FIELD = Number(INFINITY >> BigInt(MANTISSA_BITS)) - 1;
const SIGN = signMask(BINARY32);

/** `undefined` asks for the nearest-even position; otherwise, for a truncated one. */
export type Guard = { readonly bits: number; readonly isSticky: boolean } | undefined;

function field(value: number, mantissaBits = MANTISSA_BITS): bigint {
  return BigInt(value) << BigInt(mantissaBits);
}

/** Divides a position by `2^count`, rounding up; a negative count multiplies. */
function coarsen(position: bigint, count: number): bigint {
  return -(-position >> BigInt(count));
}

function denormalise(source: Source, to: Destination, guard: Guard): Aligned | undefined {
  const { graph, fitsWord } = source.position;
  const guardBits = guard?.bits ?? 0;
  const keptBits = to.mantissaBits + guardBits;
  const fromBits = source.grid.mantissaBits - (fitsWord ? 0 : WORD_BITS);
  if (fromBits > MANTISSA_BITS || (!fitsWord && keptBits + 2 > fromBits)) return undefined;

  const firstNormal = field(1, to.mantissaBits);
  const gap = to.mantissaBits - fromBits;
  const ceiling = coarsen(to.ceiling > firstNormal ? to.ceiling : firstNormal, gap);
  const largest = coarsen(ceiling, -gap) << BigInt(guardBits);
  if (largest >= field(1)) return undefined;

  // The addend lies this many binades above the value. Where f32 ends too soon, move both down.
  const lead = MANTISSA_BITS - keptBits;
  const binades = Number(ceiling >> BigInt(fromBits)) - 1;
  const sourceNormal = normalField(source, to);
  const fits = (normal: number): boolean => normal + binades + lead <= TOP_FIELD;
  const normal = fits(sourceNormal) ? sourceNormal : keptBits + 3;
  if (!fits(normal)) return undefined;

  const word = fitsWord ? source.position : shiftSticky(source.position, WORD_BITS);
  let clamped = word.min(field(sourceNormal - 1, fromBits) + ceiling);
  if (normal < sourceNormal) {
    const moved = field(sourceNormal - normal, fromBits);
    clamped = clamped.max(moved + field(1, fromBits)).minus(moved);
    if (guard?.isSticky) clamped = word.equals(0).select(0, clamped);
  }
  const value = clamped.shl(MANTISSA_BITS - fromBits).named("clamped");

  // The addend's last place is the target's, and its mantissa holds the binades below the value.
  const addend = value
    .shr(MANTISSA_BITS)
    .max(normal)
    .times(field(1) + field(1, keptBits))
    .plus(field(lead) - field(normal, keptBits))
    .named("addend");
  const sum = value.floatPlus(addend).atMost(INFINITY).named("sum");
  let significand = sum.low(MANTISSA_BITS).atMost(largest).named("nearest");
  if (guard) {
    const roundTrip = sum.floatPlus(addend.or(SIGN)).atMost(INFINITY).named("roundTrip");
    significand = significand.minus(roundTrip.exceeds(value).asBit()).named("truncated");
    if (guard.isSticky) significand = significand.or(roundTrip.differs(value).asBit());
  }
  return {
    base: natural(graph, 0),
    significand: significand.atMost(largest),
    dropped: natural(graph, guardBits),
    precision: keptBits + 1,
  };
}

function normalise(source: Source, to: Destination, inAnyMode = false): Aligned | undefined {
  const { position, grid } = source;
  const headroom = 1 - normalField(source, to);
  const fits = (binades: number): boolean =>
    Number(position.hi >> BigInt(grid.mantissaBits)) + binades < TOP_FIELD;
  const binades = fits(headroom) ? headroom : grid.mantissaBits + 1;
  const hasSubnormals = position.lo < field(1, grid.mantissaBits) && grid.mantissaBits > 0;
  if (!hasSubnormals || grid.mantissaBits > MANTISSA_BITS || !fits(binades)) return undefined;
  // Flushing would take a subnormal sum.
  if (inAnyMode && binades < grid.mantissaBits) return undefined;

  // Read as a normal, a subnormal gains a hidden bit and loses a binade. Undoing both gives the
  // smaller of the two readings for a subnormal, and the larger for a normal.
  const widened = position.shl(MANTISSA_BITS - grid.mantissaBits).named("widened");
  const asNormal = widened.plus(field(binades)).named("asNormal");
  const sum = widened.plus(field(binades + 1)).floatPlus(SIGN | field(binades + 1));
  // Rounding downward makes a sum of zero negative.
  const asSubnormal = inAnyMode ? sum.and(SIGN - 1n) : sum;
  const normalised = asNormal.min(asSubnormal.atMost(INFINITY).named("asSubnormal"));

  const width = Math.min(Math.max(grid.mantissaBits, to.mantissaBits), MANTISSA_BITS);
  const aligned: Aligned = {
    base: source.isZero.select(0, field(headroom - binades, to.mantissaBits)),
    significand: normalised.shr(MANTISSA_BITS - width).named("normalised"),
    dropped: natural(position.graph, 0),
    precision: width + 1,
  };
  return atMantissaWidth(aligned, width, to);
}

export function alignByAddition(
  source: Source,
  to: Destination,
  guard: Guard,
): Aligned | undefined {
  const normal = normalField(source, to);
  if (normal < 1) return normalise(source, to);
  const shiftVaries = normal > 1 && exponentVaries(source.position, source.grid.mantissaBits);
  return shiftVaries ? denormalise(source, to, guard) : undefined;
}

export function alignByExactAddition(source: Source, to: Destination): Aligned | undefined {
  return normalField(source, to) < 1 ? normalise(source, to, true) : undefined;
}

function exponentVaries(position: Natural, mantissaBits: number): boolean {
  return position.hi >> BigInt(mantissaBits) > 1n;
}
