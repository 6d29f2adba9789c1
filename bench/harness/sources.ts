/** The array that a shipped conversion is timed on. */
import type { Conversion } from "../../generator/index.ts";
import { dyadicToNumber, extent } from "../../generator/model/format.ts";
import { ARRAY_TYPES } from "../../templates/golden/support/modules.ts";
import { sidesOf, type Elements } from "./conversions.ts";
import { codesOf, gaussian } from "./data.ts";
import { COUNT } from "./subjects.ts";

/** A source repeats this many codes: too many for a branch predictor to learn. */
const DISTINCT = 2 ** 15;

const sources = new Map<string, Elements>();

/** Gaussian values, nearly all within both formats' range. */
export function sourceOf(conversion: Conversion): Elements {
  const { from, to, packing } = conversion;
  const largest = Math.min(...[from, to].map((each) => dyadicToNumber(extent(each, false))), 256);
  const isSigned = from.signed && to.signed;
  const key = `${from.name} ${packing.from} ${largest} ${isSigned}`;
  if (!sources.has(key)) {
    const values = gaussian(DISTINCT, largest / 3).map((x) => (isSigned ? x : Math.abs(x)));
    const codes = codesOf(from, packing.from, values);
    const { buffer } = Buffer.alloc((codes.length * COUNT) / DISTINCT, codes);
    sources.set(key, new ARRAY_TYPES[sidesOf(conversion).from.unitType](buffer));
  }
  return sources.get(key)!;
}
