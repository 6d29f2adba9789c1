/** Rounds a source value to a position on the target's grid. */
import type { Natural } from "../ir/natural.ts";
import { align, type Destination } from "./align.ts";
import { alignByAddition } from "./float-align.ts";
import { alignResult, type Result } from "./result.ts";
import { guardOf, round, type RoundingContext } from "./round.ts";
import type { Source } from "./unpack.ts";

/** `integer` suits every backend; `float` needs exact f32 addition, and saves variable shifts. */
export type Strategy = "integer" | "float";

/** The value of a code, or the unrounded result of an operation. */
export type Value = Source | Result;

export interface Context extends RoundingContext {
  readonly strategy: Strategy;
}

/** `firstPosition` is that of code 0, by which a position's parity differs from its code's. */
export function locate(
  source: Value,
  to: Destination,
  context: Context,
  firstPosition = 0n,
): Natural {
  const guard = guardOf(context.policy);
  const firstParity = firstPosition & 1n;
  const additionRounds = context.policy.rounding === "nearest-even" && firstParity === 0n;
  const byAddition =
    context.strategy === "float" && "position" in source
      ? alignByAddition(source, to, additionRounds ? undefined : guard)
      : undefined;
  const aligned =
    byAddition ?? ("position" in source ? align(source, to, guard.bits) : alignResult(source, to));
  const parity = aligned.base.low(1).xor(firstParity);
  const isExact = aligned.dropped.hi === 0n;
  return round(aligned, context, parity)
    .plus(aligned.base)
    .named(isExact ? "converted" : "rounded");
}
