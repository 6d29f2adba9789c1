/**
 * What keeps the f32 formulas of scales true at both ends of f32's range. A step is what decoding
 * multiplies an element by. Blocks of ordinary size keep the plain formula's result.
 */
import type { Method } from "../callees.ts";
import { natural, type Flag, type Natural } from "../../ir/natural.ts";
import {
  BOOST_EXPONENT,
  COARSE_EXPONENT,
  INVERTIBLE_EXPONENT,
  isLopsided,
  largestElement,
  largestStep,
  type Block,
} from "../../model/block.ts";
import { BINARY32, dyadicToNumber, signMask, type FloatFormat } from "../../model/format.ts";
import { floatBits, floatMagnitude, floatOfBits } from "../binary32.ts";
import { cast, rarely } from "./method.ts";

const ONE = floatBits(1);
const BOOST = floatBits(2 ** BOOST_EXPONENT);
const COARSE = floatBits(2 ** COARSE_EXPONENT);
const SIGN = signMask(BINARY32);

export function reciprocal(value: Natural): Natural {
  return natural(value.graph, ONE).floatOver(value);
}

export function quotientUp(magnitude: Natural, divisor: number, method?: Method): Natural {
  magnitude.graph.step("A quotient with few bits left is rounded up, so that nothing is clipped.");
  const nearest = magnitude.floatOver(floatBits(divisor)).named("quotient");
  if (method?.defers)
    return rarely(method, nearest.isUnder(COARSE).and(magnitude.differs(0)), 0, nearest);
  const isShort = nearest
    .isUnder(COARSE)
    .and(nearest.floatTimes(floatBits(divisor)).isUnder(magnitude));
  return isShort.named("isShort").select(nearest.min(COARSE).plus(1), nearest);
}

/** `amax`, or what the largest element reaches where the step for it had to be rounded up. */
export function reachedBy(amax: Natural, element: number): Natural {
  const step = amax.graph.scoped("step", () => quotientUp(amax, element)).named("topStep");
  return step.isUnder(COARSE).select(step.floatTimes(floatBits(element)), amax);
}

/** The f32 bits from one of a scale format's normal values to the next. */
function spacingOf(scale: FloatFormat): bigint {
  return 1n << BigInt(Math.max(BINARY32.mantissaBits - scale.mantissaBits, 0));
}

/** The largest scale, up to `most`, under which the largest element decodes to a finite f32. */
export function finiteScaleLimit(
  block: Block,
  tensorScale: Natural,
  most: number,
  method: Method,
): Natural {
  const { graph } = tensorScale;
  if (method.defers) {
    const isLarge = tensorScale.reaches(
      floatBits(floatOfBits(largestTensorScale(block, most)) / 2),
    );
    return rarely(method, isLarge, 0, natural(graph, floatBits(most)));
  }
  const [spacing, step, top] = [
    spacingOf(block.scale),
    floatBits(largestStep(block)),
    floatBits(most),
  ];
  // The quotient is within one f32 of the limit, on either side.
  const near = natural(graph, step).floatOver(tensorScale).min(top).plus(1).named("nearLimit");
  let limit = near.reaches(top).select(top, near.and((1n << 32n) - spacing));
  for (let spare = 2n; spare > 0n; spare -= spacing) {
    const tried = limit.named("triedLimit");
    const overflows = tried.floatTimes(tensorScale).exceeds(step);
    limit = overflows.select(tried.max(spacing).minus(spacing), tried);
  }
  return limit;
}

/** The largest f32 that stays a finite step when it is multiplied by `scale`. */
export function largestTensorScale(block: Block, scale: number): bigint {
  const step = largestStep(block);
  let bits = floatBits(step / scale) + 2n;
  while (!(Math.fround(floatOfBits(bits) * scale) <= step)) bits--;
  return bits;
}

/** The largest value of the scale format, up to `most`, that is a finite step. */
export function largestPlainScale(block: Block, most: number): bigint {
  return floatBits(Math.min(largestStep(block), most)) & -spacingOf(block.scale);
}

/** Where the lowest integer would decode to infinity, an inverse that no value reaches it with. */
export function shortOfLowest(
  block: Block,
  inverse: Natural,
  amax: Natural,
  step: Natural,
  method: Method,
): Natural {
  if (!isLopsided(block)) return inverse;
  const largest = natural(amax.graph, floatBits(dyadicToNumber(largestElement(block))));
  const isAtRisk = step.exceeds(floatBits(largestStep(block, true))).named("isHuge");
  // Two f32 values lower, the inverse outweighs the rounding of itself and of a product.
  return rarely(method, isAtRisk, inverse.min(largest.floatOver(amax).max(2).minus(2)), inverse);
}

/**
 * A step too small to invert is boosted first, and so are the block's values. The multiplier says
 * when: by a sign that it otherwise lacks, or else by being the step, which no inverse is as small as.
 */
export interface Boosting {
  multiplier(step: Natural): Natural;
  scaled(value: Natural, multiplier: Natural): Natural;
}

export function boosting(hasSignedSteps: boolean, method: Method): Boosting {
  const boosted = (value: Natural, isBoosted: Flag, boost: bigint): Natural => {
    if (method.branches) return isBoosted.select(value.floatTimes(boost), value).named("boosted");
    if (method.multiplies)
      return value.floatTimes(isBoosted.select(boost, ONE).named("boost")).named("boosted");
    // Reading the same bits with a lower bias multiplies exactly, in far fewer integer operations.
    const raised = cast(
      "raised",
      value,
      { ...BINARY32, bias: BINARY32.bias - BOOST_EXPONENT },
      BINARY32,
      method,
    );
    return isBoosted.select(raised.xor(boost & SIGN), value).named("boosted");
  };
  if (!hasSignedSteps) {
    return {
      multiplier: (step) => reciprocal(step.floatTimes(SIGN | BOOST)),
      scaled(value, multiplier) {
        value.graph.step(
          `A negative multiplier is that of a tiny block, over -2^${BOOST_EXPONENT}.`,
        );
        const isTiny = multiplier.reaches(SIGN).named("isTiny");
        return boosted(value, isTiny, SIGN | BOOST).floatTimes(multiplier);
      },
    };
  }
  return {
    multiplier: (step) => floatMagnitude(step).equals(0).select(0, step),
    scaled(value, multiplier) {
      value.graph.step("A multiplier too small to be an inverse is the step of a tiny block.");
      const size = floatMagnitude(multiplier);
      const isTiny = size
        .differs(0)
        .and(size.exceeds(floatBits(2 ** INVERTIBLE_EXPONENT)).not())
        .named("isTiny");
      const inverse = isTiny.select(reciprocal(multiplier.floatTimes(BOOST)), multiplier);
      return boosted(value, isTiny, BOOST).floatTimes(inverse.named("inverse"));
    },
  };
}
