/** Finds a source value's exact, fractional position on the target's grid, with integers alone. */
import { natural, type Natural } from "../ir/natural.ts";
import { WORD_BITS } from "../ir/node.ts";
import { bitLength, ones } from "../model/format.ts";
import type { Fraction } from "./round.ts";
import type { Grid, Source } from "./unpack.ts";

export interface Destination extends Grid {
  /** Positions from here up need not be told apart. */
  readonly ceiling: bigint;
}

/** The position `base + significand / 2^dropped`. */
export interface Aligned extends Fraction {
  readonly base: Natural;
}

/** The source's exponent field at the target's smallest normal; under 1 if it lies lower. */
export function normalField(source: Source, to: Grid): number {
  return 1 + to.minExponent - source.grid.minExponent;
}

/** Removes `exponent - 1` binades: given the value's own exponent, that leaves its significand. */
export function withoutBinades(
  { grid, position }: Pick<Source, "grid" | "position">,
  exponent: Natural,
): Natural {
  return position.minus(exponent.minus(1).shl(grid.mantissaBits));
}

/** Lines up the mantissas, given the bits to drop where both have the same width. */
export function atMantissaWidth(aligned: Aligned, fromBits: number, to: Grid): Aligned {
  const gained = Math.max(to.mantissaBits - fromBits, 0);
  return {
    base: aligned.base,
    significand: aligned.significand.shl(gained),
    dropped: aligned.dropped.plus(Math.max(fromBits - to.mantissaBits, 0)),
    precision: aligned.precision + gained,
  };
}

/** For a target whose normal range ends at or above the source's. */
function denormalise(source: Source, to: Destination, guardBits: number): Aligned {
  const { position, grid } = source;
  const normal = normalField(source, to);
  const field = position.shr(grid.mantissaBits);
  const precision = grid.mantissaBits + 1;

  // While both fit a word, the exponent stays above the mantissa and takes its carry for free.
  const staysJoined = normal === 1 || bitLength(field.hi) + to.mantissaBits + guardBits < WORD_BITS;
  position.graph.step(
    field.hi < normal
      ? undefined
      : `Exponent ${normal} is 2^${to.minExponent}, the smallest normal. Each step below it costs a bit.`,
  );
  const exponent = (staysJoined ? field.max(1).min(normal).erratic() : field.max(1)).named(
    "exponent",
  );
  const rest = withoutBinades(source, exponent);
  const significand = staysJoined
    ? rest.named("rebased")
    : rest.atMost(ones(precision)).named("significand");
  const topBinade = Number(to.ceiling >> BigInt(to.mantissaBits));
  const binades = exponent.max(normal).minus(normal).min(topBinade).named("binades");
  return {
    base: binades.shl(to.mantissaBits),
    significand,
    dropped: exponent.min(normal).below(normal),
    precision,
  };
}

/** For a target in which some of the source's subnormals are normal. */
function normalise(source: Source, to: Grid): Aligned {
  const { position, grid } = source;
  const headroom = 1 - normalField(source, to);
  const precision = grid.mantissaBits + 1;
  const longest = Math.min(headroom, grid.mantissaBits);

  position.graph.step(`Move the leading one up to bit ${grid.mantissaBits}, at a binade a step.`);
  const isSubnormal = position.isUnder(1n << BigInt(grid.mantissaBits));
  const zeros = longest === 1 ? isSubnormal.asBit() : position.leadingZeros(precision);
  const shift = zeros.min(longest).named("shift");
  const significand = position.shl(shift).atMost(position.hi | ones(precision));
  significand.named("normalised");
  const steps = shift.below(headroom);
  const binades = headroom > longest ? source.isZero.select(0, steps) : steps;
  return {
    base: binades.named("binades").shl(to.mantissaBits),
    significand,
    dropped: natural(position.graph, 0),
    precision,
  };
}

/** For a source without subnormals whose lowest binade the target holds exactly, as subnormals. */
function halveLowestBinade({ position, grid }: Source, to: Grid): Aligned {
  const { graph } = position;
  const gained = to.mantissaBits - grid.mantissaBits;
  graph.step(
    "Only the lowest binade becomes subnormal, and only there is that the larger reading.",
  );
  const asNormal = position
    .minus(1n << BigInt(grid.mantissaBits))
    .shl(gained)
    .named("asNormal");
  const lowest = grid.mantissaBits === 0 ? natural(graph, 1n) : position;
  const asSubnormal = lowest.shl(gained - 1).named("asSubnormal");
  const zero = natural(graph, 0);
  const precision = to.mantissaBits + 1;
  return { base: zero, significand: asNormal.max(asSubnormal), dropped: zero, precision };
}

/**
 * For a target without zero whose code 0 lies one binade below the source's smallest normal. The
 * result counts from that code, and all that lies below it is raised to it.
 */
export function alignFromHalfNormal(source: Source, to: Grid, guardBits: number): Aligned {
  const { position, grid } = source;
  const { graph } = position;
  const hiddenBit = 1n << BigInt(grid.mantissaBits);
  const zero = natural(graph, 0);
  const aligned = {
    base: zero,
    significand: position,
    dropped: zero,
    precision: grid.mantissaBits + 1,
  };
  if (to.mantissaBits + guardBits === 0) return atMantissaWidth(aligned, grid.mantissaBits, to);

  graph.step("The upper half of the subnormals is the lowest binade. Normals need no change.");
  const stretched = position.shl(1).max(hiddenBit).minus(hiddenBit).named("stretched");
  const significand = position.min(stretched).named("fromSmallest");
  return atMantissaWidth({ ...aligned, significand }, grid.mantissaBits, to);
}

export function align(source: Source, to: Destination, guardBits: number): Aligned {
  const { position, grid } = source;
  const lacksSubnormals = position.lo >= 1n << BigInt(grid.mantissaBits);
  const fitsWord = bitLength(position.hi) + to.mantissaBits - grid.mantissaBits <= WORD_BITS;
  if (
    lacksSubnormals &&
    normalField(source, to) === 2 &&
    to.mantissaBits > grid.mantissaBits &&
    fitsWord
  ) {
    return halveLowestBinade(source, to);
  }
  const aligned =
    normalField(source, to) >= 1 ? denormalise(source, to, guardBits) : normalise(source, to);
  return atMantissaWidth(aligned, source.grid.mantissaBits, to);
}
