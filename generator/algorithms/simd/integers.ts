/** Between f32 and integers of up to 16 bits, by a sum whose mantissa counts whole numbers. */
import { Graph } from "../../ir/graph.ts";
import { input, type Natural } from "../../ir/natural.ts";
import { finish } from "../../ir/program.ts";
import { constant, join, make, named, resize, type Vector } from "../../ir/simd/vector.ts";
import { vectorise } from "../../ir/simd/vectorise.ts";
import type { Cast } from "../../model/conversion.ts";
import {
  BINARY32,
  codeBits,
  signMask,
  integerRange,
  isFractional,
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
  return (
    !via && sameEncoding(from, BINARY32) && isShort(to) && isNearest && overflow === "saturate"
  );
}

export function roundedByAdding({ to, rounding, nan }: Cast, code: Natural): Natural {
  const { min, max } = integerRange(to as IntegerFormat);
  const sign = signMask(BINARY32);
  // With its last bit set no value is a tie, and one that was lies farther from zero.
  const value = rounding === "nearest-away" ? code.or(1) : code;
  // As words, a signed minimum clamps only positive floats, and an unsigned one only negative.
  const capped = value
    .xor(sign)
    .min(floatBits(Number(max)) | sign)
    .xor(sign);
  const clamped = capped.min(floatBits(Number(min)) | sign).named("clamped");
  const whole = clamped
    .floatPlus(floatBits(1.5 * WHOLES))
    .low(codeBits(to))
    .named("whole");
  return isNan(BINARY32, code)
    .named("isNan")
    .select(encodeNan(code, BINARY32, to, nan), whole);
}

export function toShortInteger({ cast, inputs, resultBits }: Request): Vector[] | undefined {
  if (!isShortRounding(cast)) return undefined;
  const graph = new Graph();
  const result = roundedByAdding(cast, input(graph, "bits"));
  return vectorise(finish(graph, result.words(1)), inputs, resultBits);
}
