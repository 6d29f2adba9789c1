/** Between f32 and integers of up to 16 bits, by a sum whose mantissa counts whole numbers. */
import { Graph } from "../../ir/graph.ts";
import { input, type Natural } from "../../ir/natural.ts";
import { WORD_BITS } from "../../ir/node.ts";
import { finish } from "../../ir/program.ts";
import { constant, join, make, named, resize, type Vector } from "../../ir/simd/vector.ts";
import { vectorise } from "../../ir/simd/vectorise.ts";
import type { Cast } from "../../model/conversion.ts";
import {
  BINARY32,
  codeBits,
  signMask,
  integerRange,
  infinityMagnitude,
  isFractional,
  isNormalized,
  ones,
  valueBits,
  sameEncoding,
  type Format,
  type IntegerFormat,
} from "../../model/format.ts";
import { floatBits } from "../binary32.ts";
import { encodeNan } from "../nan.ts";
import { isNan } from "../unpack.ts";
import type { Request } from "./kernel.ts";

const HALF_BITS = 16;
/** From this f32 to its double, the mantissa counts whole numbers. */
const WHOLES = 2 ** BINARY32.mantissaBits;
const SIGN = signMask(BINARY32);

function isShort(format: Format): format is IntegerFormat {
  return format.kind === "integer" && format.bits <= HALF_BITS && !isFractional(format);
}

const bitsOf = (value: number): number => Number(floatBits(value));

export function fromShortInteger({ cast, inputs, storedBits }: Request): Vector[] | undefined {
  const { from, to, via } = cast;
  if (via || !isShort(from) || !sameEncoding(to, BINARY32)) return undefined;
  const bias = from.signed ? 2 ** (from.bits - 1) : 0;
  const code = storedBits > from.bits ? make("and", inputs[0]!, 2 ** from.bits - 1) : inputs[0]!;
  const biased = named("biased", bias ? make("xor", code, bias) : code);
  const top = constant(HALF_BITS, bitsOf(WHOLES) >>> HALF_BITS);
  return [make("fadd", join(resize(biased, HALF_BITS), top), bitsOf(-WHOLES - bias))];
}

/** Whether `roundedByAdding` gives a cast's bits. */
export function isShortRounding({ from, to, via, rounding, overflow }: Cast): boolean {
  const isNearest = rounding === "nearest-even" || rounding === "nearest-away";
  // A normalised format's only tie is at a half. Away from zero is then even, given two bits.
  const suits =
    to.kind === "integer" && isNormalized(to)
      ? to.bits <= HALF_BITS && (valueBits(to) > 1 || rounding === "nearest-away")
      : isShort(to);
  return !via && sameEncoding(from, BINARY32) && suits && isNearest && overflow === "saturate";
}

function wrapped(word: Natural, addend: bigint): Natural {
  return word.plus(BigInt.asUintN(WORD_BITS, addend)).low(WORD_BITS);
}

/** With its last bit set no value is a tie, and one that was lies farther from zero. */
function pastTies(value: Natural): Natural {
  return value.or(1);
}

/** As words, a signed minimum clamps only positive floats, and an unsigned one only negative. */
function clamp(value: Natural, min: number, max: number): Natural {
  const capped = value
    .xor(SIGN)
    .min(floatBits(max) | SIGN)
    .xor(SIGN);
  return capped.min(floatBits(min) | SIGN).named("clamped");
}

function wholeOf(value: Natural, to: IntegerFormat): Natural {
  return value
    .floatPlus(floatBits(1.5 * WHOLES))
    .low(codeBits(to))
    .named("whole");
}

/**
 * Rounds `x * (2^bits - 1)`, where `word` is x's code plus `offset`. With x rounded outward to the
 * last place of `x * 2^bits`, their difference is exact. It is the product cut short, so it reaches
 * a tie just where the product does.
 */
function stepsOf(word: Natural, offset: bigint, to: IntegerFormat): Natural {
  const bits = valueBits(to);
  const scaled = wrapped(word, (BigInt(bits) << BigInt(BINARY32.mantissaBits)) - offset);
  const negated = wrapped(word, SIGN + ones(bits) - offset).and(ones(WORD_BITS) - ones(bits));
  const product = scaled.named("scaled").floatPlus(negated.named("negated"));
  return wholeOf(pastTies(product.named("product")), to);
}

export function roundedByAdding(cast: Cast, code: Natural): Natural {
  const to = cast.to as IntegerFormat;
  const ifNan = encodeNan(code, BINARY32, to, cast.nan);
  const unlessNan = (whole: Natural): Natural =>
    isNan(BINARY32, code).named("isNan").select(ifNan, whole);
  if (!to.normalized) {
    const { min, max } = integerRange(to);
    const value = cast.rounding === "nearest-away" ? pastTies(code) : code;
    return unlessNan(wholeOf(clamp(value, Number(min), Number(max)), to));
  }
  if (to.signed || ifNan.hi > 0n)
    return unlessNan(stepsOf(clamp(code, to.signed ? -1 : 0, 1), 0n, to));
  // This makes infinity the highest word. NaNs and negative values wrap to below zero's.
  const offset = ones(WORD_BITS) - infinityMagnitude(BINARY32)!;
  const clamped = wrapped(code, offset)
    .max(offset)
    .min(offset + floatBits(1));
  return stepsOf(clamped.named("clamped"), offset, to);
}

export function toShortInteger({ cast, inputs, resultBits }: Request): Vector[] | undefined {
  if (!isShortRounding(cast)) return undefined;
  const graph = new Graph();
  const result = roundedByAdding(cast, input(graph, "bits"));
  return vectorise(finish(graph, result.words(1)), inputs, resultBits);
}
