/** One element's conversion: decode exactly, then round once. */
import { defaultCast, type Cast } from "../model/conversion.ts";
import { encode } from "./encode.ts";
import { locate, thresholdAt } from "./round.ts";
import { decode, type ExactValue } from "./value.ts";

/** `random` is read only by stochastic rounding, and only its low `randomBits` bits. */
export function referenceCast(cast: Cast, code: bigint, random = 0): bigint {
  return encode(cast.to, valueToRound(cast, code), cast, random);
}

/** The least random number under which stochastic rounding takes the larger magnitude. */
export function stochasticThreshold(cast: Cast, code: bigint): number {
  const value = valueToRound(cast, code);
  if (value.kind !== "finite") return 2 ** cast.randomBits;
  return thresholdAt(locate(cast.to, value), cast.randomBits);
}

function valueToRound({ from, via }: Cast, code: bigint): ExactValue {
  const value = decode(from, code);
  if (via === undefined || value.kind === "nan") return value;
  return decode(via, encode(via, value, defaultCast(from, via)));
}
