/** Methods between 16-bit and 32-bit floats that do what they can in the narrower lanes. */
import { evaluator } from "../../ir/evaluate.ts";
import { Graph } from "../../ir/graph.ts";
import { input, type Natural } from "../../ir/natural.ts";
import { finish } from "../../ir/program.ts";
import { join, make, resize, type Vector } from "../../ir/simd/vector.ts";
import { vectorise } from "../../ir/simd/vectorise.ts";
import { isStochastic, type Cast } from "../../model/conversion.ts";
import {
  codeBits,
  infinityMagnitude,
  maxFiniteMagnitude,
  sameEncoding,
  type FloatFormat,
  type Format,
} from "../../model/format.ts";
import { scalarProgram } from "../convert.ts";
import { laneProgram } from "../lanes.ts";
import { encodeNan } from "../nan.ts";
import { isNan, magnitudeOf, signAt } from "../unpack.ts";
import type { Request } from "./kernel.ts";

const HALF_BITS = 16;

function isPlain(format: Format, bits: number): format is FloatFormat {
  if (format.kind !== "float" || codeBits(format) !== bits) return false;
  return format.nanEncoding === "ieee" && format.signed && format.hasZero && !format.paddingBits;
}

function plainFormats({ from, to, via }: Cast): [FloatFormat, FloatFormat] | undefined {
  return !via && isPlain(from, HALF_BITS) && isPlain(to, 2 * HALF_BITS) ? [from, to] : undefined;
}

function isTopHalf(half: FloatFormat, whole: FloatFormat): boolean {
  return sameEncoding({ ...half, mantissaBits: half.mantissaBits + HALF_BITS }, whole);
}

/** Runs a program of one code in 16-bit lanes. */
function inHalves(code: Vector, build: (code: Natural) => Natural[]): Vector[] {
  const graph = new Graph();
  const words = build(input(graph, "bits", HALF_BITS)).flatMap((half) => half.words(1));
  return vectorise(finish(graph, words), [code], HALF_BITS);
}

/** The halves of a NaN's result, or else the given ones. */
function unlessNan(cast: Cast, code: Natural, low: Natural | number, high: Natural): Natural[] {
  const nan = encodeNan(code, cast.from as FloatFormat, cast.to, cast.nan);
  const flag = isNan(cast.from, code).named("isNan");
  return [
    flag.select(nan.low(HALF_BITS), low).named("lowHalf"),
    flag.select(nan.shr(HALF_BITS), high).named("highHalf"),
  ];
}

/** Where the source is the top half of the target, only a NaN needs more than moving it there. */
export function byMoving({ cast, inputs }: Request): Vector[] | undefined {
  const [from, to] = plainFormats(cast) ?? [];
  if (!from || !to || cast.overflow === "saturate") return undefined;
  if (!isTopHalf(from, to)) return undefined;
  const [low, high] = inHalves(inputs[0]!, (code) => unlessNan(cast, code, 0, code));
  return [join(low!, high!)];
}

/** Where the target is the top half of the source, a carry reaches the sign only from a NaN, so it can stay in place. */
export function byCarrying({ cast, inputs }: Request): Vector[] | undefined {
  const [to, from] = plainFormats({ ...cast, from: cast.to, to: cast.from }) ?? [];
  if (!from || !to || !isTopHalf(to, from)) return undefined;
  if (cast.rounding !== "nearest-even" || cast.overflow !== "ieee") return undefined;
  const graph = new Graph();
  const code = input(graph, "bits");
  // An odd code's last bit takes a tie past the half. GCC would reorder a second sum, and copy for it.
  const untied = code.shr(HALF_BITS).and(1).or(code);
  const rounded = untied
    .plus(2 ** (HALF_BITS - 1) - 1)
    .low(2 * HALF_BITS)
    .shr(HALF_BITS)
    .named("rounded");
  const result = isNan(from, code)
    .named("isNan")
    .select(encodeNan(code, from, to, cast.nan), rounded);
  return vectorise(finish(graph, result.words(1)), inputs, HALF_BITS);
}

/** Only finite magnitudes take wide lanes. The sign, infinity and NaN are laid over them. */
export function byOverlay({ cast, inputs, unit }: Request): Vector[] | undefined {
  const [from] = plainFormats(cast) ?? [];
  const dependsOnSign = cast.rounding === "toward-positive" || cast.rounding === "toward-negative";
  if (!from || dependsOnSign || isStochastic(cast)) return undefined;

  const [infinity] = evaluator(scalarProgram(cast))([Number(infinityMagnitude(from))]);
  const [low, high, finite] = inHalves(inputs[0]!, (code) => {
    const magnitude = magnitudeOf(from, code);
    const isSpecial = magnitude.exceeds(maxFiniteMagnitude(from)).named("isSpecial");
    const half = (bits: number): Natural => isSpecial.select(BigInt(bits & 0xffff), 0);
    const signed = signAt(from, code, HALF_BITS - 1)
      .named("sign")
      .or(half(infinity! >>> HALF_BITS));
    return [
      ...unlessNan(cast, code, half(infinity!), signed),
      isSpecial.select(0, magnitude).named("finite"),
    ];
  });
  const magnitudes: FloatFormat = { ...from, signed: false, nanEncoding: "none" };
  const program = laneProgram({ ...cast, from: magnitudes }, HALF_BITS - 1, unit);
  const [converted] = vectorise(program, [resize(finite!, 32)], 32);
  return [make("or", converted!, join(low!, high!))];
}
