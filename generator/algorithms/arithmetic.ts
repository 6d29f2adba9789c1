/** Add, subtract, multiply and divide in any float format, with integers alone and one rounding. */
import { Graph } from "../ir/graph.ts";
import { flag, input, natural, type Flag, type Natural } from "../ir/natural.ts";
import { WORD_BITS } from "../ir/node.ts";
import { finish, type Program } from "../ir/program.ts";
import { isStochastic, type Policy } from "../model/conversion.ts";
import { codeBits, ones, type FloatFormat, type Format } from "../model/format.ts";
import { encode } from "./convert.ts";
import { encodeNan } from "./nan.ts";
import { normalised, partsOf, resultOf, type Parts, type Result } from "./result.ts";
import { shiftSticky } from "./round.ts";
import { isNan, unpack, type Source } from "./unpack.ts";

export const OPERATIONS = ["add", "sub", "mul", "div"] as const;
export type ArithmeticOperation = (typeof OPERATIONS)[number];

const HALF_WORD = WORD_BITS / 2;

interface Outcome {
  readonly result: Result;
  readonly isInvalid: Flag;
}

export function unpackAs(name: string, format: Format, code: Natural): Source {
  return code.graph.scoped(name, () => unpack(format, code));
}

function partsAs(name: string, source: Pick<Source, "grid" | "position">, normal = false): Parts {
  return source.position.graph.scoped(name, () =>
    normal ? normalised(partsOf(source)) : partsOf(source),
  );
}

function differInSign(a: Source, b: Source): Flag {
  return a.signAt(0).differs(b.signAt(0));
}

function negated(source: Source): Source {
  const signAt = (bit: number): Natural => source.signAt(bit).xor(1n << BigInt(bit));
  return { ...source, isNegative: source.isNegative.not(), signAt };
}

function choose(condition: Flag, ifSet: Flag, ifClear: Flag): Flag {
  return condition.and(ifSet).or(condition.not().and(ifClear));
}

/** `width` is how many leading bits of a result must be right, the last of them sticky. */
function add(a: Source, b: Source, width: number, policy: Policy): Outcome {
  const { grid } = a;
  const { graph } = a.position;
  const opposed = differInSign(a, b).named("opposed");
  graph.step("Line the smaller magnitude up with the larger. What it loses leaves a sticky bit.");
  const larger = partsAs("larger", { grid, position: a.position.max(b.position).named("larger") });
  const smaller = partsAs("smaller", {
    grid,
    position: a.position.min(b.position).named("smaller"),
  });

  // A difference that is inexact loses at most one leading bit, and a sum gains at most one.
  const room = width + 1 - larger.precision;
  const gap = larger.exponent
    .minus(smaller.exponent)
    .min(width + 1)
    .named("gap");
  const raised = smaller.significand.shl(room).named("raised");
  const lowered = raised.shr(gap).named("lowered");
  const addend = lowered
    .or(lowered.shl(gap).atMost(raised.hi).differs(raised).asBit())
    .named("addend");
  const augend = larger.significand.shl(room).named("augend");
  const total = opposed.select(augend.minus(addend), augend.plus(addend)).named("total");

  graph.step();
  const zeroIsNegative = flag(graph, policy.rounding === "toward-negative");
  const cancels = opposed.and(a.position.equals(b.position));
  const largerIsNegative = choose(a.position.reaches(b.position), a.isNegative, b.isNegative);
  const isNegative = choose(cancels, zeroIsNegative, largerIsNegative).named("isNegative");
  const parts = { ...larger, significand: total, precision: width + 2, unit: larger.unit - room };
  return {
    result: resultOf(normalised(parts), isNegative, a.isInfinite.or(b.isInfinite)),
    isInvalid: opposed.and(a.isInfinite).and(b.isInfinite),
  };
}

/** The whole product of two words, from products of their halves where one word is too small. */
function product(a: Natural, b: Natural): Natural {
  if ((a.hi * b.hi) >> BigInt(WORD_BITS) === 0n) return a.times(b);
  const [aLow, aHigh, bLow, bHigh] = [a, b].flatMap((x) => [x.low(HALF_WORD), x.shr(HALF_WORD)]);
  const cross = aLow!.times(bHigh!).plus(aHigh!.times(bLow!)).named("cross");
  const outer = aHigh!.times(bHigh!).shl(WORD_BITS).or(aLow!.times(bLow!)).named("outer");
  return outer.plus(cross.shl(HALF_WORD)).atMost(a.hi * b.hi);
}

export function multiply(a: Source, b: Source, width: number): Outcome {
  // A product wider than a word is cheaper to shorten than to normalise.
  const isWide = a.grid.mantissaBits + b.grid.mantissaBits + 2 > WORD_BITS;
  const [x, y] = [partsAs("a", a, isWide), partsAs("b", b, isWide)];
  a.position.graph.step();
  const precision = x.precision + (y.precision > 1 ? y.precision : 0);
  const spare = isWide ? Math.max(precision - width - 1, 0) : 0;
  const whole = product(x.significand, y.significand).named("product");
  const parts = {
    significand: shiftSticky(whole, spare).named("leading"),
    precision: precision - spare,
    exponent: x.exponent.plus(y.exponent),
    unit: x.unit + y.unit + spare,
  };
  const isNegative = differInSign(a, b).named("isNegative");
  return {
    result: resultOf(
      normalised(parts, isWide ? 1 : undefined),
      isNegative,
      a.isInfinite.or(b.isInfinite),
    ),
    isInvalid: a.isInfinite.and(b.isZero).or(b.isInfinite.and(a.isZero)),
  };
}

function divide(a: Source, b: Source, width: number): Outcome {
  const [x, y] = [partsAs("a", a, true), partsAs("b", b, true)];
  const { graph } = a.position;
  graph.step(`Long division to ${width} bits after the point; a remainder leaves a sticky bit.`);
  const divisor = y.significand.max(1n << BigInt(y.precision - 1)).named("divisor");
  let quotient = natural(graph, 0);
  let remainder = x.significand;
  for (let done = 0; done < width;) {
    const bits = Math.min(width - done, WORD_BITS - x.precision);
    done += bits;
    const dividend = remainder.shl(bits);
    const digit = dividend.over(divisor).named(`digitTo${done}`);
    quotient = quotient
      .shl(bits)
      .plus(digit)
      .atMost(ones(done + 1));
    remainder = dividend.minus(digit.times(divisor).atMost(dividend.hi)).atMost(ones(y.precision));
    remainder.named(`remainderAt${done}`);
  }
  const sticky = quotient.or(remainder.differs(0).asBit());
  const offset = Number(y.exponent.hi);
  const parts = {
    significand: b.isInfinite.select(0, sticky).named("quotient"),
    precision: width + 1,
    exponent: x.exponent.plus(offset).minus(y.exponent),
    unit: x.unit - y.unit - offset - width,
  };
  const isNegative = differInSign(a, b).named("isNegative");
  return {
    result: resultOf(normalised(parts, 1), isNegative, a.isInfinite.or(b.isZero)),
    isInvalid: a.isInfinite.and(b.isInfinite).or(a.isZero.and(b.isZero)),
  };
}

/** The leading bits of a result that decide its rounding, a sticky one included. */
export function decidingBits(to: FloatFormat, policy: Policy): number {
  return to.mantissaBits + 2 + (isStochastic(policy) ? policy.randomBits : 1);
}

function operate(
  operation: ArithmeticOperation,
  a: Source,
  b: Source,
  width: number,
  policy: Policy,
): Outcome {
  if (operation === "mul") return multiply(a, b, width);
  if (operation === "div") return divide(a, b, width);
  return add(a, operation === "sub" ? negated(b) : b, width, policy);
}

/** An invalid operation follows the `nan` rule as a positive NaN with an empty payload would. */
function nanResult(a: Natural, b: Natural, format: FloatFormat, policy: Policy): Natural {
  const second = isNan(format, b).select(b, 0);
  const culprit = isNan(format, a).select(a, second).named("culprit");
  return a.graph.scoped("culprit", () => encodeNan(culprit, format, format, policy.nan));
}

/** Takes the codes `a` and `b`; then `random`, if the rounding is stochastic. */
export function arithmeticProgram(
  operation: ArithmeticOperation,
  format: FloatFormat,
  policy: Policy,
): Program {
  const graph = new Graph();
  const [a, b] = [input(graph, "a"), input(graph, "b")];
  const random = isStochastic(policy) ? input(graph, "random") : natural(graph, 0);
  const [x, y] = [unpackAs("a", format, a), unpackAs("b", format, b)];
  const { result, isInvalid } = operate(operation, x, y, decidingBits(format, policy), policy);
  const number = encode(result, format, { policy, random, strategy: "integer" });
  const isOperandNan = isNan(format, a).or(isNan(format, b));
  const isResultNan = isOperandNan.or(isInvalid.named("isInvalid")).named("isNan");
  const code = isResultNan.select(nanResult(a, b, format, policy), number);
  return finish(graph, code.atMost(ones(codeBits(format))).words(1));
}
