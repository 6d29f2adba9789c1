/** Products of whole numbers, and of floats. */
import type { Natural } from "../../ir/natural.ts";
import { WORD_BITS } from "../../ir/node.ts";
import { normalised } from "../result.ts";
import { shiftSticky } from "../round.ts";
import type { Source } from "../unpack.ts";
import { partsAs, signedResult, signOfBoth, type Outcome } from "./outcome.ts";

const HALF_WORD = WORD_BITS / 2;

/** The whole product, from products of halves where one word is too small. */
export function product(a: Natural, b: Natural): Natural {
  if ((a.hi * b.hi) >> BigInt(WORD_BITS) === 0n) return a.times(b);
  if (!b.fitsWord && a.fitsWord) return product(b, a);
  if (!a.fitsWord) {
    const upper = a.graph.scoped("upper", () => product(a.shr(WORD_BITS), b));
    const lower = a.graph.scoped("lower", () => product(a.low(WORD_BITS), b));
    return upper
      .shl(WORD_BITS)
      .plus(lower)
      .atMost(a.hi * b.hi);
  }
  const [aLow, aHigh, bLow, bHigh] = [a, b].flatMap((x) => [x.low(HALF_WORD), x.shr(HALF_WORD)]);
  const cross = aLow!.times(bHigh!).plus(aHigh!.times(bLow!)).named("cross");
  const outer = aHigh!.times(bHigh!).shl(WORD_BITS).or(aLow!.times(bLow!)).named("outer");
  return outer.plus(cross.shl(HALF_WORD)).atMost(a.hi * b.hi);
}

/** Keeps `width` leading bits, the last of them sticky. `name` goes before those of the last steps. */
export function multiply(a: Source, b: Source, width: number, name = ""): Outcome {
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
  const isInfinite = a.isInfinite.or(b.isInfinite);
  return {
    result: whole.graph.scoped(name, () =>
      signedResult(normalised(parts, isWide ? 1 : undefined), signOfBoth(a, b), isInfinite),
    ),
    isInvalid: a.isInfinite.and(b.isZero).or(b.isInfinite.and(a.isZero)),
  };
}
