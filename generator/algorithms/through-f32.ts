/** When a processor's f32 operations give a type's own results, whatever its rounding mode and though it flushes subnormals. */
import { Graph } from "../ir/graph.ts";
import { flag, input, natural, type Flag, type Natural } from "../ir/natural.ts";
import { finish, type Program } from "../ir/program.ts";
import { defaultCast, type Cast, type Policy } from "../model/conversion.ts";
import {
  BINARY32,
  codeMask,
  isExactInBinary32,
  magnitudeBits,
  maxFiniteMagnitude,
  minNormalExponent,
  ones,
  signMask,
  unitExponent,
  type FloatFormat,
  type Format,
} from "../model/format.ts";
import type { ArithmeticOperation } from "./arithmetic.ts";
import { convert, onlyLengthens } from "./convert.ts";
import { isFinite } from "./inspect.ts";
import { gridOf, magnitudeOf, positionOfPower } from "./unpack.ts";

/**
 * Rounding to f32 first is harmless if f32 has more than twice the precision, down to the format's
 * smallest step. It loses a NaN's bits, and turns some finite results into zero or infinity.
 */
export function canComputeInF32(type: Policy & { readonly format: Format }): boolean {
  const { format, rounding, overflow, nan } = type;
  if (format.kind !== "float" || !format.hasZero || !isExactInBinary32(format)) return false;
  const precision = format.mantissaBits + 1;
  return (
    2 * precision + 2 <= BINARY32.mantissaBits + 1 &&
    unitExponent(format) - 2 * precision >= unitExponent(BINARY32) &&
    rounding === "nearest-even" &&
    overflow !== "saturate-propagate" &&
    nan === "canonical"
  );
}

function lengthening(format: Format): Cast {
  return { ...defaultCast(format, BINARY32), nan: "payload" };
}

/** Whether its codes are the top bits of f32's. */
export function isTopOfF32(format: Format): format is FloatFormat {
  return onlyLengthens(lengthening(format));
}

/** For such a format, `a` and `b` as f32. */
export function raisingProgram(format: FloatFormat): Program {
  const graph = new Graph();
  const raised = ["a", "b"].map((name) =>
    convert(lengthening(format), input(graph, name), natural(graph, 0), "integer"),
  );
  return finish(
    graph,
    raised.flatMap((each) => each.words(1)),
  );
}

function flagProgram(names: readonly string[], rule: (...codes: Natural[]) => Flag): Program {
  const graph = new Graph();
  return finish(graph, [rule(...names.map((name) => input(graph, name))).node]);
}

/** Whether no f32 on the way from `a` and `b` to their result is subnormal, and no zero takes its sign from the rounding mode. */
export function ordinaryOperandsProgram(
  operation: ArithmeticOperation,
  format: FloatFormat,
): Program {
  const reach = -minNormalExponent(BINARY32) / 2;
  const [least, most] = [-reach, reach].map((power) => positionOfPower(gridOf(format), power));
  return flagProgram(["a", "b"], (a, b) => {
    const { graph } = a;
    const width = magnitudeBits(format);
    const isNotTiny = (name: string, code: Natural): Flag =>
      code
        .plus(ones(width))
        .low(width)
        .named(`${name}Below`)
        .reaches(least! - 1n);
    const conditions = [];
    if (unitExponent(format) < -reach) {
      graph.step(
        `From 2^-${reach} up, no result is subnormal. Nor is one of zero, which wraps to the top here.`,
      );
      conditions.push(isNotTiny("a", a), isNotTiny("b", b));
      if (operation === "div") conditions.push(magnitudeOf(format, b).exceeds(most!).not());
    }
    if (operation === "add" || operation === "sub") {
      graph.step("Rounding down would make -0 of terms that cancel.");
      const unlike = a.xor(b).and(codeMask(format)).named("unlike");
      conditions.push(unlike.differs(operation === "add" ? signMask(format) : 0n));
    }
    return conditions.reduce((all, each) => all.and(each), flag(graph, true));
  });
}

/** Whether `bits`, of `from`, is within the finite range of both formats. Then no rule for overflow or NaN applies. */
export function inRangeProgram(from: FloatFormat, to: FloatFormat): Program {
  return flagProgram(["bits"], (bits) => {
    if (magnitudeBits(from) < magnitudeBits(to)) return isFinite(from, bits);
    const largest = natural(bits.graph, maxFiniteMagnitude(to));
    return magnitudeOf(from, bits)
      .exceeds(convert(defaultCast(to, from), largest, largest, "integer"))
      .not();
  });
}
