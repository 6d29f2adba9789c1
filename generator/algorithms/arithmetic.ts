/** Add, subtract, multiply and divide in any float format, with integers alone and one rounding. */
import { Graph } from "../ir/graph.ts";
import { input, natural, type Flag, type Natural } from "../ir/natural.ts";
import { WORD_BITS } from "../ir/node.ts";
import { finish, type Program } from "../ir/program.ts";
import { isStochastic, type Policy } from "../model/conversion.ts";
import { codeBits, ones, type FloatFormat, type Format } from "../model/format.ts";
import { encode } from "./convert.ts";
import { encodeNan } from "./nan.ts";
import {
  normalised,
  normalisedAbove,
  partsOf,
  resultOf,
  type Parts,
  type Result,
} from "./result.ts";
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

type Sign = Source["signAt"];

function signedResult(parts: Parts, signAt: Sign, isInfinite: Flag): Result {
  return { ...resultOf(parts, signAt(0).differs(0).named("isNegative"), isInfinite), signAt };
}

/** The sign of a product or a quotient. */
function signOfBoth(a: Source, b: Source): Sign {
  return (bit) => a.signAt(bit).xor(b.signAt(bit));
}

function negated(source: Source): Source {
  const signAt = (bit: number): Natural => source.signAt(bit).xor(1n << BigInt(bit));
  return { ...source, isNegative: source.isNegative.not(), signAt };
}

interface Sorted {
  readonly larger: Natural;
  readonly smaller: Natural;
  readonly opposed: Flag;
  /** That of the sum. */
  readonly sign: Sign;
}

/** Sorts two operands by magnitude, in a way that compiles to no branch. */
function sorted(a: Source, b: Source, { rounding }: Policy): Sorted {
  const [aSign, bSign] = [a.signAt(0).named("aSign"), b.signAt(0).named("bSign")];
  const opposed = aSign.differs(bSign).named("opposed");
  if (opposed.node.hi === 0) {
    const [larger, smaller] = [a.position.max(b.position), a.position.min(b.position)];
    return { larger, smaller, opposed, sign: a.signAt };
  }
  const flip = rounding === "toward-negative" ? 0 : 1;
  const winner = flip ? "positive" : "negative";
  opposed.graph.step(
    `Of equal magnitudes the ${winner} one counts as larger, as a zero sum has its sign.`,
  );
  const aKey = a.position.shl(1).or(aSign.xor(flip)).named("aKey");
  const bKey = b.position.shl(1).or(bSign.xor(flip)).named("bKey");
  const largerKey = aKey.max(bKey).named("largerKey");
  return {
    larger: largerKey.shr(1),
    smaller: aKey.min(bKey).shr(1),
    opposed,
    sign: (bit) => largerKey.low(1).xor(flip).shl(bit),
  };
}

/** Two significands in the same units. `augend` is the larger. */
interface Terms extends Omit<Parts, "significand"> {
  readonly augend: Natural;
  readonly addend: Natural;
}

/** Raises the larger significand. From `width` bits away, the smaller acts only as a sticky bit. */
function raiseLarger(larger: Parts, smaller: Parts, width: number): Terms {
  const gap = larger.exponent.minus(smaller.exponent).min(width).named("gap");
  return {
    augend: larger.significand.shl(gap).named("augend"),
    addend: smaller.significand,
    precision: larger.precision + Number(gap.hi) + 1,
    exponent: larger.exponent.minus(gap),
    unit: larger.unit,
  };
}

/** Lowers the smaller significand, which needs fewer bits. What it loses leaves a sticky bit. */
function lowerSmaller(larger: Parts, smaller: Parts, width: number): Terms {
  // A difference that is inexact loses at most one leading bit, and a sum gains at most one.
  const room = width + 1 - larger.precision;
  const gap = larger.exponent
    .minus(smaller.exponent)
    .min(width + 1)
    .named("gap");
  const raised = smaller.significand.shl(room).named("raised");
  const lowered = raised.shr(gap).named("lowered");
  const isInexact = lowered.shl(gap).atMost(raised.hi).differs(raised);
  return {
    addend: lowered.or(isInexact.asBit()).named("addend"),
    augend: larger.significand.shl(room).named("augend"),
    precision: width + 2,
    exponent: larger.exponent,
    unit: larger.unit - room,
  };
}

/** `width` is how many leading bits of a result must be right, the last of them sticky. */
function add(a: Source, b: Source, width: number, policy: Policy): Outcome {
  const { grid } = a;
  const { graph } = a.position;
  const { opposed, sign, ...positions } = sorted(a, b, policy);
  graph.step("Line the magnitudes up. Far below the larger, the smaller counts only as nonzero.");
  const [larger, smaller] = (["larger", "smaller"] as const).map((name) =>
    partsAs(name, { grid, position: positions[name].named(name) }),
  ) as [Parts, Parts];
  const lineUp = larger.precision + width + 1 < WORD_BITS ? raiseLarger : lowerSmaller;
  const { augend, addend, ...scale } = lineUp(larger, smaller, width);
  // Compilers turn a choice between a sum and a difference into a branch, which mispredicts.
  const total = augend
    .plus(addend)
    .minus(opposed.select(addend.shl(1), 0))
    .named("total");

  graph.step("A subnormal sum is exact, so it needs no shift before rounding.");
  const parts = normalisedAbove({ ...scale, significand: total }, grid.minExponent);
  return {
    result: signedResult(parts, sign, a.isInfinite.or(b.isInfinite)),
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
  return {
    result: signedResult(
      normalised(parts, isWide ? 1 : undefined),
      signOfBoth(a, b),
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
  return {
    result: signedResult(normalised(parts, 1), signOfBoth(a, b), a.isInfinite.or(b.isZero)),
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
  return finish(graph, arithmeticOn(operation, format, policy, a, b, random).words(1));
}

export function arithmeticOn(
  operation: ArithmeticOperation,
  format: FloatFormat,
  policy: Policy,
  a: Natural,
  b: Natural,
  random: Natural,
): Natural {
  const [x, y] = [unpackAs("a", format, a), unpackAs("b", format, b)];
  const { result, isInvalid } = operate(operation, x, y, decidingBits(format, policy), policy);
  const number = encode(result, format, { policy, random, strategy: "integer" });
  const isOperandNan = isNan(format, a).or(isNan(format, b));
  const isResultNan = isOperandNan.or(isInvalid.named("isInvalid")).named("isNan");
  const code = isResultNan.select(nanResult(a, b, format, policy), number);
  return code.atMost(ones(codeBits(format)));
}
