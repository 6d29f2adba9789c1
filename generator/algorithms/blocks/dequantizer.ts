/** From a block back to f32: each element times its block's factor, rounded once. */
import type { Method } from "../callees.ts";
import { natural, type Natural } from "../../ir/natural.ts";
import { hasTensorScale, type Block } from "../../model/block.ts";
import { defaultCast } from "../../model/conversion.ts";
import { BINARY32, hasInfinity, hasNan, isExactInBinary32, signMask } from "../../model/format.ts";
import { decidingBits } from "../arithmetic.ts";
import { multiply } from "../arithmetic/multiply.ts";
import { unpackAs } from "../arithmetic/outcome.ts";
import { NAN } from "../binary32.ts";
import { encode } from "../convert.ts";
import { isNan } from "../unpack.ts";
import { cast, withoutNegativeZero } from "./method.ts";

export interface Dequantizer {
  /** What `decode` needs to know about the scale: its code, or an f32. */
  factor(scale: Natural, tensorScale: Natural): Natural;
  decode(code: Natural, factor: Natural): Natural;
}

/** Where decoding is an f32 multiplication, its two steps. */
interface Product {
  valueOf(code: Natural): Natural;
  times(value: Natural, factor: Natural): Natural;
}

export function dequantizer(block: Block, method: Method): Dequantizer {
  const { element, scale, fractionBits } = block;
  const multiplies = method.multiplies && isExactInBinary32(element) && isExactInBinary32(scale);
  const factorFormat = multiplies || hasTensorScale(block) ? BINARY32 : scale;

  const plain = (stored: Natural): Natural => {
    const isOffset = block.scaleRule === "signed-max";
    const code = isOffset ? stored.xor(signMask(element)) : withoutNegativeZero(block, stored);
    return code.named("plain");
  };

  const product: Product = {
    valueOf(stored) {
      const fractional = { ...BINARY32, bias: BINARY32.bias - fractionBits };
      return cast("element", plain(stored), element, fractional, method);
    },
    times(value, factor) {
      const result = value.floatTimes(factor).named("product");
      const mayBeInvalid = hasNan(element) || hasInfinity(scale) || hasTensorScale(block);
      return isNan(BINARY32, mayBeInvalid ? result : factor)
        .named("isNan")
        .select(NAN, result);
    },
  };

  const byIntegers = (code: Natural, factor: Natural): Natural => {
    const policy = defaultCast(BINARY32, BINARY32);
    const whole = unpackAs("element", element, code);
    const grid = { ...whole.grid, minExponent: whole.grid.minExponent - fractionBits };
    const factorSource = unpackAs("factor", factorFormat, factor);
    const { result, isInvalid } = multiply(
      { ...whole, grid },
      factorSource,
      decidingBits(BINARY32, policy),
    );
    const number = encode(result, BINARY32, {
      policy,
      random: natural(code.graph, 0),
      strategy: "integer",
    });
    const isResultNan = isNan(element, code).or(isNan(factorFormat, factor)).or(isInvalid);
    return isResultNan.named("isNan").select(NAN, number);
  };

  return {
    factor(code, tensorScale) {
      if (factorFormat === scale) return code;
      const value = cast("value", code, scale, BINARY32, method);
      return hasTensorScale(block) ? tensorScale.floatTimes(value) : value;
    },
    decode: (stored, factor) =>
      multiplies
        ? product.times(product.valueOf(stored), factor)
        : byIntegers(plain(stored), factor),
  };
}
