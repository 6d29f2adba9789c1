/** Scales that are powers of two, as in the OCP MX formats. */
import { convertBy, type Method } from "../callees.ts";
import { flag, natural, type Natural } from "../../ir/natural.ts";
import { largestElement, powerRange, type Block } from "../../model/block.ts";
import { defaultCast } from "../../model/conversion.ts";
import {
  BINARY32,
  bitLength,
  canonicalNan,
  floorLog2,
  minNormalExponent,
  precisionOf,
  signMask,
  unitExponent,
  type FloatFormat,
} from "../../model/format.ts";
import { align } from "../align.ts";
import { floatMagnitude, INFINITY, NAN } from "../binary32.ts";
import { encode } from "../convert.ts";
import { normalised, partsOf, resultOf } from "../result.ts";
import { guardOf } from "../round.ts";
import { unpack } from "../unpack.ts";
import { elementCast, rarely } from "./method.ts";
import type { Quantizer } from "./quantizer.ts";

const MANTISSA_BITS = BINARY32.mantissaBits;
const BINADE = 1n << BigInt(MANTISSA_BITS);

/** The least f32 mantissa that takes the next larger scale, or a whole binade if none does. */
function threshold(block: Block): bigint {
  const { significand } = largestElement(block);
  switch (block.scaleRule) {
    case "ceil":
      return 1n;
    case "even":
      return BINADE - (BINADE >> BigInt(precisionOf(block.element)));
    case "round-up":
      return (significand << BigInt(MANTISSA_BITS + 1 - bitLength(significand))) - BINADE + 1n;
    default:
      return BINADE;
  }
}

/** The scale's exponent, counted from the lowest that the scale format holds. */
function chooseSteps(block: Block, extreme: Natural, method: Method): Natural {
  const { graph } = extreme;
  const { lowest, highest } = powerRange(block.scale);
  const source = unpack(BINARY32, extreme);

  // Subnormals are told apart only if they can lift the scale above its lowest.
  const firstUseful = lowest + floorLog2(largestElement(block));
  const deepest = unitExponent(BINARY32);
  const isShallow = firstUseful >= minNormalExponent(BINARY32);
  const magnitude = floatMagnitude(extreme);
  if (!isShallow) method.defers?.(magnitude.isUnder(BINADE).and(magnitude.differs(0)));
  const minExponent = isShallow || method.defers ? minNormalExponent(BINARY32) : deepest;
  const grid = { mantissaBits: MANTISSA_BITS, minExponent, ceiling: INFINITY * 2n };
  const { base, significand } = align(source, grid, 0);

  const lift = BINADE - threshold(block);
  graph.step(lift > 0n ? "The addition carries where the next larger scale is due." : undefined);
  const binade = significand.plus(base).plus(lift).shr(MANTISSA_BITS).named("binade");
  const zeroAt = firstUseful - (minExponent - 1);
  const steps = binade
    .max(Math.max(zeroAt, 0))
    .plus(-zeroAt)
    .min(highest - lowest);
  return (zeroAt < 0 ? source.isZero.select(0, steps) : steps).named("steps");
}

/** The code of `2^(exponent + unit)`, which the format must hold. */
function powerCode(name: string, format: FloatFormat, exponent: Natural, unit: number): Natural {
  const { graph } = exponent;
  const firstField = unit + format.bias;
  if (Number(exponent.lo) + firstField >= Number(format.hasZero)) {
    return exponent.plus(firstField).shl(format.mantissaBits + format.paddingBits);
  }
  const no = flag(graph, false);
  const power = resultOf({ significand: natural(graph, 1), precision: 1, exponent, unit }, no, no);
  const policy = { ...defaultCast(format, format), rounding: "toward-zero" } as const;
  return graph.scoped(name, () =>
    encode(power, format, { policy, random: exponent, strategy: "integer" }),
  );
}

/** Whether multiplying in f32 is exact, but for products too small to matter. */
function canMultiply(block: Block): boolean {
  const { lowest, highest } = powerRange(block.scale);
  const finest =
    unitExponent(block.element) - block.fractionBits - guardOf(elementCast(block)).bits;
  return (
    -lowest <= BINARY32.bias &&
    -highest >= unitExponent(BINARY32) &&
    finest > minNormalExponent(BINARY32) &&
    floorLog2(largestElement(block)) < BINARY32.bias
  );
}

/** An ordinary block's multiplier has room for this power of two, which leaves a plain conversion from f32. */
function carriedExponent({ fractionBits }: Block, method: Method): number {
  return method.defers ? Math.max(fractionBits, 0) : 0;
}

function encodeProduct(block: Block, method: Method): Quantizer["encode"] {
  const { element, rounding, outside } = block;
  const seesTiny =
    ["toward-positive", "toward-negative", "to-odd"].includes(rounding) ||
    (element.kind === "float" && (!element.hasZero || outside === "clamp"));
  return (bits, multiplier, random) => {
    let scaled = bits.floatTimes(multiplier).named("scaled");
    if (seesTiny) {
      bits.graph.step("A product that underflows must still count as nonzero.");
      const least = bits.and(signMask(BINARY32)).or(floatMagnitude(bits).min(1));
      scaled = floatMagnitude(scaled).equals(0).select(least, scaled).named("nonzero");
    }
    const fractionBits = block.fractionBits - carriedExponent(block, method);
    const cast = { ...elementCast({ ...block, fractionBits }), nan: "canonical" } as const;
    const how = { policy: cast, random, strategy: method.strategy };
    const code = method.calls?.(cast)
      ? convertBy(method, cast, scaled, random)
      : encode(unpack(cast.from, scaled), element, how);
    // Only a NaN multiplier makes a NaN product, and testing it serves the whole block.
    return method.defers ? code : multiplier.equals(NAN).named("isNotFinite").select(0, code);
  };
}

export function powerQuantizer(block: Block, method: Method): Quantizer {
  const { scale } = block;
  const { lowest, highest } = powerRange(scale);
  const span = highest - lowest;
  const multiplies = method.multiplies && canMultiply(block);

  // Without a multiplication, the multiplier is added to the exponent; one too large marks NaN.
  const encodeByExponent: Quantizer["encode"] = (bits, multiplier, random) => {
    const source = unpack(BINARY32, bits);
    const parts = normalised(partsOf(source));
    const exponent = parts.exponent.plus(multiplier.min(span)).named("scaledBinade");
    const unit = parts.unit - highest + block.fractionBits;
    const scaled = resultOf(
      { ...parts, exponent, unit },
      source.isNegative,
      flag(bits.graph, false),
    );
    const how = { policy: elementCast(block), random, strategy: method.strategy };
    const code = encode({ ...scaled, signAt: source.signAt }, block.element, how);
    return multiplier.exceeds(span).select(0, code);
  };

  return {
    choose(extreme) {
      const steps = chooseSteps(block, extreme, method);
      const isSpoilt = floatMagnitude(extreme).reaches(INFINITY).named("isNotFinite");
      const spoiltScale = canonicalNan(scale);
      const inverse = steps.below(span);
      const product = (): Natural => {
        const carried = carriedExponent(block, method);
        const room = Math.max(BINARY32.bias + highest - carried, 0);
        method.defers?.(inverse.exceeds(room).and(floatMagnitude(extreme).differs(0)));
        return powerCode("inverse", BINARY32, inverse.min(room), carried - highest);
      };
      return {
        scale: rarely(method, isSpoilt, spoiltScale, powerCode("scale", scale, steps, lowest)),
        multiplier: multiplies
          ? rarely(method, isSpoilt, NAN, product())
          : rarely(method, isSpoilt, span + 1, inverse),
      };
    },
    encode: multiplies ? encodeProduct(block, method) : encodeByExponent,
  };
}
