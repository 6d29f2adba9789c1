/** What a NaN becomes. */
import { natural, type Natural } from "../ir/natural.ts";
import type { NanRule } from "../model/conversion.ts";
import {
  canonicalNan,
  codeBits,
  infinityMagnitude,
  type FloatFormat,
  type Format,
} from "../model/format.ts";
import { isNegative, magnitudeOf, signAt } from "./unpack.ts";

function withPayload(code: Natural, from: FloatFormat, to: FloatFormat, quiet: boolean): Natural {
  const mantissa = magnitudeOf(from, code).low(from.mantissaBits);
  const payload = mantissa.shl(to.mantissaBits - from.mantissaBits).named("payload");
  // An empty mantissa would spell infinity.
  const nonzero = quiet ? payload.or(1n << BigInt(to.mantissaBits - 1)) : payload.max(1);
  return nonzero.or(infinityMagnitude(to)!).shl(to.paddingBits);
}

export function encodeNan(code: Natural, from: FloatFormat, to: Format, rule: NanRule): Natural {
  const { graph } = code;
  if (typeof rule === "object") return isNegative(from, code).select(rule.negative, rule.positive);
  if (to.kind === "integer") return natural(graph, 0);

  const canonical = canonicalNan(to);
  if (rule === "canonical") return natural(graph, canonical);
  const sign = to.signed ? signAt(from, code, codeBits(to) - 1) : natural(graph, 0);
  if (rule === "keep-sign" || to.nanEncoding !== "ieee") return sign.or(canonical);
  return sign.or(withPayload(code, from, to, rule === "payload-quiet")).named("nan");
}
