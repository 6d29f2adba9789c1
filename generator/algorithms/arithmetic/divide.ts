/** Quotients of floats. */
import { natural, type Natural } from "../../ir/natural.ts";
import { WORD_BITS } from "../../ir/node.ts";
import { ones } from "../../model/format.ts";
import { normalised } from "../result.ts";
import type { Source } from "../unpack.ts";
import { product } from "./multiply.ts";
import { partsAs, signedResult, signOfBoth, type Outcome } from "./outcome.ts";

/** Where a word leaves room only for shorter digits than this, estimating them takes fewer steps. */
const SHORTEST_DIGIT = 6;
/** A digit is estimated from this many leading bits of the divisor. */
const LEADING_BITS = 16;
/** Short enough that an estimate falls short by at most one. */
const ESTIMATED_DIGIT = LEADING_BITS - 3;

/** One step of long division. `done` counts the bits after the point, this digit's included. */
type Step = (
  dividend: Natural,
  divisor: Natural,
  precision: number,
  done: number,
) => { digit: Natural; remainder: Natural };

const exactStep: Step = (dividend, divisor, _, done) => {
  const digit = dividend.over(divisor).named(`digitTo${done}`);
  return { digit, remainder: dividend.minus(digit.times(divisor).atMost(dividend.hi)) };
};

const estimatedStep: Step = (dividend, divisor, precision, done) => {
  const { graph } = dividend;
  const spare = precision - LEADING_BITS;
  const reason = "Dividing by leading bits that are rounded up gives each digit, or one less.";
  graph.step(done <= ESTIMATED_DIGIT ? reason : undefined);
  const leading = divisor
    .shr(spare)
    .max(1n << BigInt(LEADING_BITS - 1))
    .plus(1)
    .named("divisorTop");
  const estimate = dividend.shr(spare).over(leading).named(`estimateTo${done}`);
  const taken = graph.scoped(`takenTo${done}`, () => product(estimate, divisor).named(""));
  const rest = dividend
    .minus(taken)
    .atMost(ones(precision + 1))
    .named(`restAt${done}`);
  const isShort = rest.reaches(divisor).named(`isShortAt${done}`);
  return {
    digit: estimate.plus(isShort.asBit()).named(`digitTo${done}`),
    remainder: rest.minus(isShort.select(divisor, 0)),
  };
};

export function divide(a: Source, b: Source, width: number): Outcome {
  const [x, y] = [partsAs("a", a, true), partsAs("b", b, true)];
  const { graph } = a.position;
  graph.step(`Long division to ${width} bits after the point; a remainder leaves a sticky bit.`);
  const divisor = y.significand.max(1n << BigInt(y.precision - 1)).named("divisor");
  const room = WORD_BITS - x.precision;
  const [step, longest] =
    room < SHORTEST_DIGIT ? [estimatedStep, ESTIMATED_DIGIT] : [exactStep, room];
  let quotient = natural(graph, 0);
  let remainder = x.significand;
  for (let done = 0; done < width;) {
    const bits = Math.min(width - done, longest);
    done += bits;
    const next = step(remainder.shl(bits), divisor, y.precision, done);
    quotient = quotient
      .shl(bits)
      .plus(next.digit)
      .atMost(ones(done + 1));
    remainder = next.remainder.atMost(ones(y.precision)).named(`remainderAt${done}`);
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
