/** What stays one node until a target lowers it: a conversion, or a step of a scale rule. */
import { Natural, type Flag } from "../ir/natural.ts";
import type { Callee } from "../ir/node.ts";
import { isStochastic, type Cast } from "../model/conversion.ts";
import { codeBits, ones } from "../model/format.ts";
import type { StepName } from "../model/formula/term.ts";
import { convert } from "./convert.ts";
import { isShortRounding, roundedByAdding } from "./simd/integers.ts";
import type { Strategy } from "./locate.ts";

export type LateCallee = Callee &
  ({ readonly cast: Cast } | { readonly step: StepName } | { readonly routine: string });

/** What a backend is good at. Every method gives the same bits. */
export interface Method {
  readonly strategy: Strategy;
  /** Whether f32 multiplication is cheap, so worth using where a formula does not demand it. */
  readonly multiplies: boolean;
  /** Whether a choice computes only the side that it takes. */
  readonly branches?: boolean;
  /** Whether a conversion is left as a call, for the target to lower by its own instructions. */
  readonly calls?: (cast: Cast) => boolean;
  /** Whether the steps that choose a scale are written out in place, though others are calls. */
  readonly expandsChoice?: boolean;
  /** Whether `encode` meets only the values that its multiplier was chosen for. */
  readonly encodesOwnBlock?: boolean;
  /** Whether the program runs in SIMD lanes, where a signed minimum is one instruction. */
  readonly isInLanes?: boolean;
  /**
   * With this, the steps serve only blocks of ordinary size, and are written out in place. It is told
   * each condition under which a block must be quantised again without it.
   */
  readonly defers?: (isRare: Flag) => void;
}

export function keyOfCast({
  from,
  to,
  via,
  rounding,
  randomBits,
  overflow,
  nan,
  outside,
}: Cast): string {
  const facts = [
    from,
    to,
    via,
    rounding,
    rounding === "stochastic" && randomBits,
    overflow,
    nan,
    outside,
  ];
  return JSON.stringify(facts, (_, value: unknown) =>
    typeof value === "bigint" ? String(value) : value,
  );
}

export function callOf(callee: LateCallee, args: readonly Natural[], bits = 32): Natural {
  const { graph } = args[0]!;
  return new Natural(graph, [
    graph.call(
      callee,
      args.map(({ word }) => word),
      Number(ones(bits)),
    ),
  ]);
}

export function convertBy(method: Method, cast: Cast, code: Natural, random: Natural): Natural {
  if (method.isInLanes && !code.isConstant && isShortRounding(cast))
    return roundedByAdding(cast, code);
  if (code.isConstant || !method.calls?.(cast)) return convert(cast, code, random, method.strategy);
  return callOf(
    { key: keyOfCast(cast), cast },
    isStochastic(cast) ? [code, random] : [code],
    codeBits(cast.to),
  );
}
