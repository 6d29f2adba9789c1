/** Scales that NVFP4 and GGUF define by f32 arithmetic, operation for operation. */
import { natural, type Flag, type Natural } from "../../ir/natural.ts";
import { largestElement, type Block } from "../../model/block.ts";
import {
  BINARY32,
  codeBits,
  dyadicToNumber,
  extent,
  minNormalExponent,
} from "../../model/format.ts";
import { floatBits, floatMagnitude, INFINITY, NAN } from "../binary32.ts";
import { convert } from "../convert.ts";
import { cast, elementCast, type Method } from "./method.ts";
import type { Quantizer, Scaling } from "./quantizer.ts";

const ONE = floatBits(1);

function reciprocal(value: Natural): Natural {
  return natural(value.graph, ONE).floatOver(value);
}

function largestValues(block: Block): { element: number; scale: number } {
  return {
    element: dyadicToNumber(largestElement(block)),
    scale: dyadicToNumber(extent(block.scale, false)),
  };
}

/** Elements are scaled by the reciprocal of the scale as it was before rounding. */
function unroundedScaling(block: Block, exact: Natural, isSpoilt: Flag, method: Method): Scaling {
  const inverse = floatMagnitude(exact).equals(0).select(0, reciprocal(exact)).named("inverse");
  const kept = isSpoilt.select(NAN, exact).named("unrounded");
  return {
    scale: cast("scale", kept, BINARY32, block.scale, method),
    multiplier: isSpoilt.select(NAN, inverse),
  };
}

function twoLevelScaling(
  block: Block,
  amax: Natural,
  tensorScale: Natural,
  method: Method,
): Scaling {
  const largest = largestValues(block);
  const isUnusable = tensorScale.equals(0).or(tensorScale.reaches(INFINITY));
  const isSpoilt = amax.reaches(INFINITY).or(isUnusable).named("isNotFinite");
  const ratio = amax.floatOver(floatBits(largest.element)).floatOver(tensorScale).named("ratio");
  const smallestNormal = Math.min(2 ** minNormalExponent(block.scale), largest.scale);
  const clamped = ratio.max(floatBits(smallestNormal)).min(floatBits(largest.scale));
  const kept = isSpoilt.select(NAN, clamped.named("clamped")).named("unrounded");
  const scale = cast("scale", kept, BINARY32, block.scale, method);
  const stored = cast("stored", scale, block.scale, BINARY32, method);
  return { scale, multiplier: isSpoilt.select(NAN, reciprocal(tensorScale).floatOver(stored)) };
}

export function formulaQuantizer(block: Block, method: Method): Quantizer {
  const bits = codeBits(block.element);
  const middle = 2 ** (bits - 1);
  const isOffset = block.scaleRule === "signed-max";
  return {
    choose(extreme, tensorScale) {
      const amax = floatMagnitude(extreme).named("amax");
      if (block.scaleRule === "two-level") return twoLevelScaling(block, amax, tensorScale, method);
      const exact = isOffset
        ? extreme.floatOver(floatBits(-middle))
        : amax.floatOver(floatBits(largestValues(block).element));
      const isSpoilt = amax.reaches(INFINITY).named("isNotFinite");
      return unroundedScaling(block, exact.named("ratio"), isSpoilt, method);
    },
    encode(value, multiplier, random) {
      const scaled = value.floatTimes(multiplier).named("scaled");
      if (!isOffset) return convert(elementCast(block), scaled, random, method.strategy);
      const shifted = scaled.floatPlus(floatBits(middle + 0.5)).named("shifted");
      const to = { kind: "integer", name: "offset", bits, signed: false } as const;
      const truncation = { ...elementCast(block), to, rounding: "toward-zero" } as const;
      return convert(truncation, shifted, random, method.strategy);
    },
  };
}

/** The tensor scale that just lets the largest scale and element reach `amax`; 1 in place of 0. */
export function defaultTensorScale(block: Block, amax: Natural): Natural {
  const largest = largestValues(block);
  const ratio = amax.floatOver(floatBits(largest.element * largest.scale)).named("ratio");
  return ratio.equals(0).select(ONE, ratio);
}
