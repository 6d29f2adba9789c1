/** Rounds a source value to a position on the target's grid. */
import { natural, type Natural } from "../ir/natural.ts";
import {
  align,
  alignFromHalfNormal,
  normalField,
  type Aligned,
  type Destination,
} from "./align.ts";
import { alignByAddition, alignByExactAddition } from "./float-align.ts";
import { alignResult, type Result } from "./result.ts";
import { guardOf, round, type RoundingContext } from "./round.ts";
import type { Source } from "./unpack.ts";

/**
 * `integer` suits every backend. `float` saves variable shifts, and needs f32 addition that rounds
 * to nearest-even and keeps subnormals. `exact-float` adds only where neither of those matters.
 */
export type Strategy = "integer" | "float" | "exact-float";

/** The value of a code, or the unrounded result of an operation. */
export type Value = Source | Result;

export interface Context extends RoundingContext {
  readonly strategy: Strategy;
}

/** Counts from `firstPosition`, which is that of code 0, and stops there. */
export function locate(
  source: Value,
  to: Destination,
  context: Context,
  firstPosition = 0n,
): Natural {
  const guard = guardOf(context.policy);
  if (firstPosition > 0n && "position" in source && normalField(source, to) === 0) {
    const aligned = alignFromHalfNormal(source, to, guard.bits);
    return round(aligned, context, natural(aligned.base.graph, 0)).named("rounded");
  }

  // By this a position's parity differs from its code's.
  const firstParity = firstPosition & 1n;
  const additionRounds = context.policy.rounding === "nearest-even" && firstParity === 0n;
  const byAddition = (code: Source): Aligned | undefined => {
    if (context.strategy === "exact-float") return alignByExactAddition(code, to);
    if (context.strategy === "integer") return undefined;
    return alignByAddition(code, to, additionRounds ? undefined : guard);
  };
  const aligned =
    "position" in source
      ? (byAddition(source) ?? align(source, to, guard.bits))
      : alignResult(source, to);
  const parity = aligned.base.low(1).xor(firstParity);
  const isExact = aligned.dropped.hi === 0n;
  const position = round(aligned, context, parity)
    .plus(aligned.base)
    .named(isExact ? "converted" : "rounded");
  return position.max(firstPosition).minus(firstPosition).named("aboveSmallest");
}
