/** A product and a sum of floats with one rounding: the sum of two floats of twice the precision. */
import type { Policy } from "../../model/conversion.ts";
import type { Parts } from "../result.ts";
import type { Grid, Source } from "../unpack.ts";
import { add, type Term } from "./add.ts";
import { multiply } from "./multiply.ts";
import { partsAs, type Outcome } from "./outcome.ts";

/** A term whose significand is zero or normalised. */
interface Exact extends Parts, Omit<Term, "grid" | "position"> {}

/** The power of two of a leading one, where the exponent is 0. */
function leadOf({ unit, precision }: Parts): number {
  return unit + precision - 1;
}

/** Puts the terms on a grid where every value of either is normal, and none is rounded. */
function onOneGrid(terms: readonly Exact[]): Term[] {
  const grid: Grid = {
    mantissaBits: Math.max(...terms.map(({ precision }) => precision)) - 1,
    minExponent: Math.min(...terms.map((term) => leadOf(term) + Number(term.exponent.lo))),
  };
  const binades = terms.map((term) => term.exponent.plus(leadOf(term) - grid.minExponent));
  // A leading one adds a binade of its own.
  const infinity =
    BigInt(Math.max(...binades.map(({ hi }) => Number(hi))) + 2) << BigInt(grid.mantissaBits);
  return terms.map(({ name, significand, precision, signAt, isInfinite }, at) => {
    const raised = significand.shl(grid.mantissaBits + 1 - precision);
    const nonzero = binades[at]!.shl(grid.mantissaBits).plus(raised);
    const finite = significand.equals(0).select(0, nonzero).named(`${name}Finite`);
    const position = isInfinite.select(infinity, finite).named(`${name}Wide`);
    return { name, grid, position, signAt, isInfinite };
  });
}

export function multiplyAdd(
  a: Source,
  b: Source,
  c: Source,
  width: number,
  policy: Policy,
): Outcome {
  const { graph } = a.position;
  const { result: product, isInvalid } = multiply(a, b, Infinity, "product");
  product.isInfinite.named("productIsInfinite");
  const addend = partsAs("c", c, true);

  graph.step(
    `A float with a wider exponent and ${product.precision}-bit precision holds either term exactly.`,
  );
  const [left, right] = onOneGrid([
    { ...product, name: "product" },
    { ...c, ...addend, name: "c" },
  ]) as [Term, Term];
  const sum = add(left, right, Math.max(width, product.precision), policy);
  return { result: sum.result, isInvalid: isInvalid.or(sum.isInvalid) };
}
