/** Scales that NVFP4 and GGUF define by f32 arithmetic, operation for operation. */
import { convertBy, keyOfCast, type Method } from "../callees.ts";
import type { Natural } from "../../ir/natural.ts";
import { largestElement, meetsHugeSteps, meetsTinySteps, type Block } from "../../model/block.ts";
import { defaultCast, hasFractionalFormat, type Cast } from "../../model/conversion.ts";
import {
  BINARY32,
  codeBits,
  dyadicToNumber,
  extent,
  minNormalExponent,
  signMask,
} from "../../model/format.ts";
import { floatBits, floatMagnitude, INFINITY, NAN } from "../binary32.ts";
import { encode } from "../convert.ts";
import { unpack } from "../unpack.ts";
import {
  boosting,
  finiteScaleLimit,
  largestPlainScale,
  largestTensorScale,
  quotientUp,
  reachedBy,
  reciprocal,
  shortOfLowest,
  type Boosting,
} from "./extremes.ts";
import { cast, elementCast, rarely } from "./method.ts";
import type { Quantizer, Scaling } from "./quantizer.ts";

function largestValues(block: Block): { element: number; scale: number } {
  return {
    element: dyadicToNumber(largestElement(block)),
    scale: dyadicToNumber(extent(block.scale, false)),
  };
}

function middleOf({ element }: Block): number {
  return 2 ** (codeBits(element) - 1);
}

/** The scale before it is rounded. Under `signed-max` its sign is the opposite of the extreme's. */
function unroundedScale(block: Block, extreme: Natural, amax: Natural, method: Method): Natural {
  const isOffset = block.scaleRule === "signed-max";
  const largest = largestValues(block);
  const divisor = isOffset ? middleOf(block) : largest.element;
  const { hasZero } = block.scale;
  if (hasZero && !meetsTinySteps(block) && !meetsHugeSteps(block)) {
    return isOffset ? extreme.floatOver(floatBits(-divisor)) : amax.floatOver(floatBits(divisor));
  }
  let size = meetsTinySteps(block)
    ? quotientUp(amax, divisor, method)
    : amax.floatOver(floatBits(divisor));
  if (!hasZero) size = size.max(floatBits(2 ** minNormalExponent(block.scale)));
  if (meetsHugeSteps(block)) size = size.min(floatBits(largest.scale));
  const sign = signMask(BINARY32);
  return isOffset ? size.or(extreme.and(sign).xor(sign)) : size;
}

function orBoosted(inverse: Natural, step: Natural, boost: Boosting, method: Method): Natural {
  const isTiny = floatMagnitude(inverse).reaches(INFINITY).named("isTiny");
  return rarely(method, isTiny, boost.multiplier(step), inverse);
}

/** Under a step of zero, every quotient is to be zero. */
function divisorOf(step: Natural): Natural {
  return floatMagnitude(step).equals(0).select(INFINITY, step).named("divisor");
}

/** Unless they are divided, elements are scaled by the reciprocal of the scale as it was before rounding. */
function oneLevelScaling(
  block: Block,
  extreme: Natural,
  boost: Boosting | false,
  method: Method,
): Scaling {
  const amax = floatMagnitude(extreme).named("amax");
  const exact = unroundedScale(block, extreme, amax, method).named("ratio");
  const isSpoilt = amax.reaches(INFINITY).named("isNotFinite");
  const inverse = floatMagnitude(exact).equals(0).select(0, reciprocal(exact)).named("inverse");
  const isCapped = meetsHugeSteps(block);
  const limit =
    isCapped && floatMagnitude(exact).min(largestPlainScale(block, largestValues(block).scale));
  const capped = limit ? limit.or(exact.and(signMask(BINARY32))) : exact;
  const kept = rarely(method, isSpoilt, NAN, capped).named("unrounded");
  const scale = cast("scale", kept, BINARY32, block.scale, method);
  const stored = (): Natural => cast("stored", scale, block.scale, BINARY32, method);
  if (block.scaling)
    return { scale, multiplier: rarely(method, isSpoilt, NAN, divisorOf(stored())) };
  const safe = isCapped ? shortOfLowest(block, inverse, amax, stored(), method) : inverse;
  return {
    scale,
    multiplier: rarely(
      method,
      isSpoilt,
      NAN,
      boost ? orBoosted(safe, stored(), boost, method) : safe,
    ),
  };
}

function twoLevelScaling(
  block: Block,
  extreme: Natural,
  tensorScale: Natural,
  boost: Boosting,
  method: Method,
): Scaling {
  const amax = floatMagnitude(extreme).named("amax");
  const largest = largestValues(block);
  const isUnusable = tensorScale.equals(0).or(tensorScale.reaches(INFINITY));
  const isSpoilt = amax.reaches(INFINITY).or(isUnusable).named("isNotFinite");
  const ratio = quotientUp(amax, largest.element, method).floatOver(tensorScale).named("ratio");
  amax.graph.step("Under a larger scale than the limit, an element could read as infinity.");
  const limit = finiteScaleLimit(block, tensorScale, largest.scale, method).named("limit");
  amax.graph.step();
  const smallestNormal = Math.min(2 ** minNormalExponent(block.scale), largest.scale);
  const clamped = ratio.min(limit).max(floatBits(smallestNormal));
  const kept = rarely(method, isSpoilt, NAN, clamped.named("clamped")).named("unrounded");
  const scale = cast("scale", kept, BINARY32, block.scale, method);
  const stored = cast("stored", scale, block.scale, BINARY32, method);
  const inverse = reciprocal(tensorScale).floatOver(stored).named("inverse");
  const step = tensorScale.floatTimes(stored);
  if (block.scaling) return { scale, multiplier: rarely(method, isSpoilt, NAN, divisorOf(step)) };
  return {
    scale,
    multiplier: rarely(
      method,
      isSpoilt,
      NAN,
      orBoosted(shortOfLowest(block, inverse, amax, step, method), step, boost, method),
    ),
  };
}

/** Whether `truncatedByAdding` gives a cast's bits. */
export function isTruncation(cast: Cast): boolean {
  const { to } = cast;
  if (to.kind !== "integer" || to.signed || to.bits > 16 || hasFractionalFormat(cast)) return false;
  return keyOfCast(cast) === keyOfCast({ ...defaultCast(BINARY32, to), rounding: "toward-zero" });
}

/** An f32's whole part, saturated to `bits` unsigned bits. NaN gives 0. */
export function truncatedByAdding(value: Natural, bits: number): Natural {
  const { graph } = value;
  const half = floatBits(0.5);
  graph.step("The subtraction wraps, so one test finds NaN and all that is below a half.");
  const aboveHalf = value.plus((1n << 32n) - half).low(32);
  const isZero = aboveHalf.exceeds(INFINITY - half).named("isZero");
  graph.step("With its last bit set no value is whole, so a half less rounds to the whole part.");
  const inexact = value
    .min(floatBits(2 ** bits - 1))
    .or(1)
    .named("inexact");
  const sum = inexact.floatPlus(floatBits(2 ** BINARY32.mantissaBits - 0.5)).named("sum");
  return isZero.select(0, sum.low(bits).named("whole"));
}

/**
 * Whether a product is NaN just when the multiplier is not finite. An infinite one comes from a
 * step of 0, which only a block of zeros has, provided that the scale can reach 1.
 */
function failsAsAWhole(block: Block): boolean {
  return block.scaleRule === "two-level" && largestValues(block).scale >= 1;
}

export function formulaQuantizer(block: Block, method: Method): Quantizer {
  const isOffset = block.scaleRule === "signed-max";
  const boost = boosting(isOffset, method);
  const boosts = !block.scaling && meetsTinySteps(block);
  return {
    choose: (extreme, tensorScale) =>
      block.scaleRule === "two-level"
        ? twoLevelScaling(block, extreme, tensorScale, boost, method)
        : oneLevelScaling(block, extreme, boosts && boost, method),
    encode(value, multiplier, random) {
      const plain = (): Natural =>
        block.scaling ? value.floatOver(multiplier) : value.floatTimes(multiplier);
      // Only such a multiplier can make a NaN, so without it any NaN rule serves.
      const size = floatMagnitude(multiplier);
      method.defers?.(block.scaling ? size.exceeds(INFINITY) : size.reaches(INFINITY));
      const rule = { ...elementCast(block), ...(method.defers && { nan: "canonical" as const }) };
      const scaled = (boosts && !method.defers ? boost.scaled(value, multiplier) : plain()).named(
        "scaled",
      );
      if (method.encodesOwnBlock && boosts && failsAsAWhole(block)) {
        const how = { policy: elementCast(block), random, strategy: method.strategy };
        const code = encode(unpack(how.policy.from, scaled), block.element, how);
        return floatMagnitude(multiplier).reaches(INFINITY).named("isNotFinite").select(0, code);
      }
      if (!isOffset) return convertBy(method, rule, scaled, random);
      const shifted = scaled.floatPlus(floatBits(middleOf(block) + 0.5)).named("shifted");
      const bits = codeBits(block.element);
      const to = { kind: "integer", name: "offset", bits, signed: false } as const;
      const truncation = { ...rule, to, rounding: "toward-zero" } as const;
      return method.strategy === "float" && !method.calls?.(truncation)
        ? truncatedByAdding(shifted, bits)
        : convertBy(method, truncation, shifted, random);
    },
  };
}

/** The tensor scale that just lets the largest scale and element reach `amax`; 1 in place of 0. */
export function defaultTensorScale(block: Block, amax: Natural): Natural {
  const largest = largestValues(block);
  const reached = reachedBy(amax, largest.element).named("reached");
  const ratio = quotientUp(reached, largest.element * largest.scale).named("ratio");
  const usable = ratio.min(largestTensorScale(block, largest.scale)).named("usable");
  return amax.equals(0).select(floatBits(1), amax.reaches(INFINITY).select(amax, usable));
}
