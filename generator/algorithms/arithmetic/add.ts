/** Sums and differences of floats. */
import type { Flag, Natural } from "../../ir/natural.ts";
import { WORD_BITS } from "../../ir/node.ts";
import type { Policy } from "../../model/conversion.ts";
import { normalisedAbove, type Parts } from "../result.ts";
import type { Source } from "../unpack.ts";
import { partsAs, signedResult, type Outcome, type Sign } from "./outcome.ts";

/** Both terms of a sum lie on one grid, and an infinity lies beyond every finite value. */
export interface Term extends Pick<Source, "grid" | "position" | "signAt" | "isInfinite"> {
  /** What the printed code calls it. */
  readonly name: string;
}

export function negated(term: Term): Term {
  return { ...term, signAt: (bit) => term.signAt(bit).xor(1n << BigInt(bit)) };
}

interface Sorted {
  readonly larger: Natural;
  readonly smaller: Natural;
  readonly opposed: Flag;
  /** That of the sum. */
  readonly sign: Sign;
}

/** Sorts two operands by magnitude, in a way that compiles to no branch. */
function sorted(a: Term, b: Term, { rounding }: Policy): Sorted {
  const aSign = a.signAt(0).named(`${a.name}Sign`);
  const bSign = b.signAt(0).named(`${b.name}Sign`);
  const opposed = aSign.differs(bSign).named("opposed");
  if (opposed.node.hi === 0) {
    const [larger, smaller] = [a.position.max(b.position), a.position.min(b.position)];
    return { larger, smaller, opposed, sign: a.signAt };
  }
  const flip = rounding === "toward-negative" ? 0 : 1;
  const winner = flip ? "positive" : "negative";
  opposed.graph.step(
    `Of equal magnitudes the ${winner} one counts as larger, as a zero sum has its sign.`,
  );
  const aKey = a.position.shl(1).or(aSign.xor(flip)).named(`${a.name}Key`);
  const bKey = b.position.shl(1).or(bSign.xor(flip)).named(`${b.name}Key`);
  const largerKey = aKey.max(bKey).named("largerKey");
  return {
    larger: largerKey.shr(1),
    smaller: aKey.min(bKey).shr(1),
    opposed,
    sign: (bit) => largerKey.low(1).xor(flip).shl(bit),
  };
}

/** Two significands in the same units. `augend` is the larger. */
interface LinedUp extends Omit<Parts, "significand"> {
  readonly augend: Natural;
  readonly addend: Natural;
}

/** Raises the larger significand. From `width` bits away, the smaller acts only as a sticky bit. */
function raiseLarger(larger: Parts, smaller: Parts, width: number): LinedUp {
  const gap = larger.exponent.minus(smaller.exponent).min(width).named("gap");
  return {
    augend: larger.significand.shl(gap).named("augend"),
    addend: smaller.significand,
    precision: larger.precision + Number(gap.hi) + 1,
    exponent: larger.exponent.minus(gap),
    unit: larger.unit,
  };
}

/** Lowers the smaller significand, which needs fewer bits. What it loses leaves a sticky bit. */
function lowerSmaller(larger: Parts, smaller: Parts, width: number): LinedUp {
  // A difference that is inexact loses at most one leading bit, and a sum gains at most one.
  const room = width + 1 - larger.precision;
  const gap = larger.exponent
    .minus(smaller.exponent)
    .min(width + 1)
    .named("gap");
  const raised = smaller.significand.shl(room).named("raised");
  const lowered = raised.shr(gap).named("lowered");
  const isInexact = lowered.shl(gap).atMost(raised.hi).differs(raised);
  return {
    addend: lowered.or(isInexact.asBit()).named("addend"),
    augend: larger.significand.shl(room).named("augend"),
    precision: width + 2,
    exponent: larger.exponent,
    unit: larger.unit - room,
  };
}

/**
 * `width` is how many leading bits of a result must be right, the last of them sticky. It is at
 * least the terms' precision.
 */
export function add(a: Term, b: Term, width: number, policy: Policy): Outcome {
  const { grid } = a;
  const { graph } = a.position;
  const { opposed, sign, ...positions } = sorted(a, b, policy);
  graph.step("Line the magnitudes up. Far below the larger, the smaller counts only as nonzero.");
  const [larger, smaller] = (["larger", "smaller"] as const).map((name) =>
    partsAs(name, { grid, position: positions[name].named(name) }),
  ) as [Parts, Parts];
  const lineUp = larger.precision + width + 1 < WORD_BITS ? raiseLarger : lowerSmaller;
  const { augend, addend, ...scale } = lineUp(larger, smaller, width);
  // Compilers turn a choice between a sum and a difference into a branch, which mispredicts.
  const total = augend
    .plus(addend)
    .minus(opposed.select(addend.shl(1), 0))
    .named("total");

  graph.step("A subnormal sum is exact, so it needs no shift before rounding.");
  const parts = normalisedAbove({ ...scale, significand: total }, grid.minExponent);
  return {
    result: signedResult(parts, sign, a.isInfinite.or(b.isInfinite)),
    isInvalid: opposed.and(a.isInfinite).and(b.isInfinite),
  };
}
