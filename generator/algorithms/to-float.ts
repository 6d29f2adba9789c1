/** Encodes a value that is not NaN in a float format: overflow, sign, and what lies outside it. */
import { flag, natural, type Flag, type Natural } from "../ir/natural.ts";
import {
  codeBits,
  compareDyadic,
  hasNan,
  magnitudeValue,
  maxFiniteMagnitude,
  nanCode,
  nanIsNegativeZero,
  type Dyadic,
  type FloatFormat,
} from "../model/format.ts";
import { locate, type Context, type Value } from "./locate.ts";
import { firstPosition, gridOf } from "./unpack.ts";

/** Whether IEEE 754 lets a finite value that overflows leave the finite range. */
function overflowsOutward({ policy, isNegative }: Context): Flag {
  if (policy.rounding === "toward-positive") return isNegative.not();
  if (policy.rounding === "toward-negative") return isNegative;
  return flag(isNegative.graph, !["toward-zero", "to-odd"].includes(policy.rounding));
}

function boundedMagnitude(source: Value, to: FloatFormat, context: Context): Natural {
  const { graph } = source.isZero;
  const { overflow, rounding } = context.policy;
  const largest = maxFiniteMagnitude(to);
  // In every encoding that has either, infinity or else NaN comes right after the largest value.
  const beyond = hasNan(to) ? largest + 1n : largest;
  const forInfinity = overflow === "saturate" ? largest : beyond;
  const versus = (value: Dyadic, magnitude: bigint): number =>
    compareDyadic(value, magnitudeValue(to, magnitude));
  // Where only infinity can be truncated to beyond the largest value, nothing needs holding back.
  const truncatesWithin =
    rounding === "toward-zero" &&
    source.infinity &&
    versus(source.infinity, beyond) === 0 &&
    versus(source.largest, beyond) < 0;
  const limit = truncatesWithin
    ? natural(graph, forInfinity)
    : overflowsOutward(context)
        .and(flag(graph, overflow === "ieee"))
        .select(beyond, largest);

  const first = firstPosition(to);
  const rounded = locate(source, { ...gridOf(to), ceiling: limit.hi + first }, context, first);

  graph.step();
  const canExceed = versus(source.largest, limit.lo) > 0;
  const bounded = canExceed ? rounded.min(limit.named("limit")) : rounded;
  bounded.named(limit.hi === largest ? "saturated" : "bounded");

  const { infinity } = source;
  if (!infinity) return bounded;
  const excess = versus(infinity, forInfinity);
  const landsByItself = limit.lo === forInfinity && (canExceed ? excess >= 0 : excess === 0);
  if (landsByItself) return bounded;
  return source.isInfinite.named("isInfinite").select(forInfinity, bounded).named("unsignedCode");
}

export function encodeFloat(source: Value, to: FloatFormat, context: Context): Natural {
  const { graph } = source.isZero;
  const { outside } = context.policy;
  const sign = to.signed ? source.signAt(codeBits(to) - 1).named("sign") : natural(graph, 0);
  const isNegative = to.signed ? source.isNegative : flag(graph, false);
  const magnitude = boundedMagnitude(source, to, { ...context, isNegative });

  const signed = sign.or(magnitude.shl(to.paddingBits));
  const code = nanIsNegativeZero(to) ? magnitude.equals(0).select(0, signed) : signed;

  // Zero already lands on magnitude 0, so it needs a case only to lose its sign or become NaN.
  const zeroDiffers = !to.hasZero && (outside === "nan" || !sign.isConstant);
  const negativeDiffers = !to.signed && outside !== "magnitude";
  const zeroAgrees = outside === "clamp" || !to.hasZero;
  const isBelowZero = zeroAgrees ? source.isNegative : source.isNegative.and(source.isZero.not());
  const isOutside = source.isZero
    .and(flag(graph, zeroDiffers))
    .or(isBelowZero.and(flag(graph, negativeDiffers)));
  const replacement = outside === "nan" ? (nanCode(to) ?? 0n) : 0n;
  return isOutside.named("isOutside").select(replacement, code);
}
