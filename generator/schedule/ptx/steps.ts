/** The steps from which routes are made. */
import { floatBits } from "../../algorithms/binary32.ts";
import { convert, scalarProgram } from "../../algorithms/convert.ts";
import type { Strategy } from "../../algorithms/locate.ts";
import { convertInteger } from "../../algorithms/to-integer.ts";
import { isNan, magnitudeOf, signAt, unpack } from "../../algorithms/unpack.ts";
import { evaluator } from "../../ir/evaluate.ts";
import { natural, type Natural } from "../../ir/natural.ts";
import { defaultCast, type Cast } from "../../model/conversion.ts";
import {
  codeBits,
  hasInfinity,
  infinityMagnitude,
  magnitudeBits,
  maxFiniteMagnitude,
  ones,
  signMask,
  type FloatFormat,
  type Format,
  type IntegerFormat,
} from "../../model/format.ts";
import { call, registerOf } from "./calls.ts";
import { F32 } from "../../machines/ptx/formats.ts";
import { eachLane, execute, graphOf, type Lanes } from "./lanes.ts";
import type { Instruction, NanFate } from "../../machines/ptx/table.ts";

export interface Step {
  readonly to: Format;
  readonly nan: NanFate;
  readonly instructions: readonly Instruction[];
  run(lanes: Lanes, random: Natural): Lanes;
}

export function instructionStep(instruction: Instruction): Step {
  const { to, nan } = instruction;
  return {
    to,
    nan,
    instructions: [instruction],
    run: (lanes) => execute(instruction, lanes),
  };
}

function laneStep(to: Format, nan: Step["nan"], change: (code: Natural) => Natural): Step {
  return { to, nan, instructions: [], run: (lanes) => eachLane(lanes, change) };
}

export function softwareStep(cast: Cast, strategy: Strategy): Step {
  const canonical: Cast = { ...cast, nan: "canonical" };
  return {
    to: cast.to,
    nan: "canonical",
    instructions: [],
    run: (lanes, random) => eachLane(lanes, (code) => convert(canonical, code, random, strategy)),
  };
}

export function extendStep(from: IntegerFormat, to: IntegerFormat): Step {
  return laneStep(to, "canonical", (code) =>
    code.graph.scoped("source", () => convertInteger(code, from, to, "wrap")),
  );
}

/** Moves the fields to where `to` has them. */
function relaid(from: FloatFormat, to: FloatFormat, code: Natural): Natural {
  const distance = to.mantissaBits + to.paddingBits - from.mantissaBits - from.paddingBits;
  const padding = BigInt(from.paddingBits);
  if (from.exponentBits === to.exponentBits) {
    const fields = ones(codeBits(from) - from.paddingBits) << padding;
    return code.and(fields).shl(distance);
  }
  const magnitude = code.and(ones(magnitudeBits(from)) << padding).shl(distance);
  return magnitude.or(signAt(from, code, codeBits(to) - 1));
}

/** For a format that is `to` less its sign or its lowest bits. */
export function embedStep(from: FloatFormat, to: FloatFormat): Step {
  return laneStep(to, "kept", (code) => relaid(from, to, code).named("widened"));
}

/** Read as an f32, the fields give the value but for the bias, and subnormals line up. */
export function scaleStep(from: FloatFormat): Step {
  const factor = BigInt(2 * F32.bias - from.bias) << BigInt(F32.mantissaBits);
  return laneStep(F32, "lost", (code) => {
    const { graph } = code;
    const fields = relaid(from, F32, code).named("fields");
    const infinity = fields.or(ones(F32.exponentBits) << BigInt(F32.mantissaBits));
    const unscaled = hasInfinity(from)
      ? unpack(from, code)
          .isInfinite.select(infinity.shr(F32.mantissaBits).shl(F32.mantissaBits), fields)
          .named("unscaled")
      : fields;
    const operands = [unscaled, natural(graph, factor)].map((value) => registerOf(value, 32));
    return call(graph, "multiply", operands, { name: "scaled", bits: 32 });
  });
}

/** With a half added away from zero, an f32's whole part is its nearest integer, ties away. */
export function halfAwayStep(): Step {
  return laneStep(F32, "kept", (code) => {
    const half = code.and(signMask(F32)).or(floatBits(0.5));
    return call(code.graph, "addTowardZero", [code.word, half.word], { name: "lifted", bits: 32 });
  });
}

export function dropSignStep(format: FloatFormat): Step {
  return laneStep(format, "kept", (code) => code.low(codeBits(format) - 1).named("unsignedValue"));
}

/** Of two neighbours one is odd, and rounding it again to fewer bits is as good as rounding once. */
export function toOddStep(down: Instruction, up: Instruction): Step {
  return {
    ...instructionStep(down),
    instructions: [down, up],
    run(lanes) {
      graphOf(lanes).step("The odd one of the two neighbours remembers that it is inexact.");
      const [below, above] = [execute(down, lanes, "below"), execute(up, lanes, "above")];
      const odd = eachLane(below, (code, lane) =>
        code.low(1).differs(0).select(code, above.codes[lane]!).named("odd"),
      );
      graphOf(lanes).step();
      return odd;
    },
  };
}

function withFixUp(
  step: Step,
  reason: string,
  fix: (result: Natural, source: Natural) => Natural,
): Step {
  return {
    ...step,
    run(lanes, random) {
      const results = step.run(lanes, random);
      graphOf(lanes).step(reason);
      return eachLane(results, (result, lane) => fix(result, lanes.codes[lane]!));
    },
  };
}

/** Takes infinite results back to the largest value, which is the code before them. */
export function saturating(step: Step, from: Format, keepsInfinity: boolean): Step {
  const to = step.to as FloatFormat;
  return withFixUp(step, "Overflow stops at the largest value.", (result, source) => {
    const magnitude = result.graph.scoped("result", () => magnitudeOf(to, result));
    const isInfinite = magnitude.equals(infinityMagnitude(to)!);
    const overflowed = keepsInfinity
      ? isInfinite.and(result.graph.scoped("input", () => unpack(from, source).isInfinite).not())
      : isInfinite;
    const unit = overflowed.named("overflowed").select(1n << BigInt(to.paddingBits), 0);
    return result.minus(unit).named("saturated");
  });
}

/** The first magnitude that overflows under nearest-even. */
function overflowThreshold(from: FloatFormat, to: FloatFormat): bigint {
  const run = evaluator(scalarProgram({ ...defaultCast(from, to), overflow: "ieee" }));
  let [fits, overflows] = [0, Number(infinityMagnitude(from))];
  while (overflows - fits > 1) {
    const middle = Math.floor((fits + overflows) / 2);
    if (run([middle])[0]! > maxFiniteMagnitude(to)) overflows = middle;
    else fits = middle;
  }
  return BigInt(overflows);
}

/** Takes saturated results on to infinity or NaN, which is the code after them. */
export function overflowing(step: Step, from: FloatFormat, includesFinite: boolean): Step {
  const to = step.to as FloatFormat;
  const reason = `The instruction saturates, and the next code is ${hasInfinity(to) ? "infinity" : "NaN"}.`;
  const threshold = includesFinite ? overflowThreshold(from, to) : infinityMagnitude(from)!;
  return withFixUp(step, reason, (result, source) => {
    const overflows = source.graph.scoped("input", () =>
      magnitudeOf(from, source).reaches(threshold).and(isNan(from, source).not()),
    );
    return result.low(codeBits(to)).plus(overflows.named("overflows").asBit()).named("unsaturated");
  });
}
