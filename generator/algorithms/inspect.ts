/** What kind of value a code holds, its fields, and changes of its sign. */
import { flag, natural, type Flag, type Natural } from "../ir/natural.ts";
import type { Outside } from "../model/conversion.ts";
import {
  codeMask,
  maxFiniteMagnitude,
  minNormalField,
  nanCode,
  nanIsNegativeZero,
  signMask,
  type FloatFormat,
  type Format,
} from "../model/format.ts";
import { isNan, magnitudeOf } from "./unpack.ts";

/** The code without padding or bits above its width. */
export function cleanCode(format: Format, code: Natural): Natural {
  return code.and(codeMask(format));
}

function withoutSign(format: FloatFormat, code: Natural): Natural {
  return code.and(codeMask(format) & ~signMask(format));
}

export function isZero(format: Format, code: Natural): Flag {
  if (format.kind === "integer" || nanIsNegativeZero(format)) {
    return cleanCode(format, code).equals(0);
  }
  return withoutSign(format, code).equals(0).and(flag(code.graph, format.hasZero));
}

export function isFinite(format: FloatFormat, code: Natural): Flag {
  const inRange = magnitudeOf(format, code).exceeds(maxFiniteMagnitude(format)).not();
  return nanIsNegativeZero(format) ? inRange.and(isNan(format, code).not()) : inRange;
}

function firstNormal(format: FloatFormat): bigint {
  return BigInt(minNormalField(format)) << BigInt(format.mantissaBits);
}

function liesIn(format: FloatFormat, code: Natural, first: bigint, last: bigint): Flag {
  if (first > last) return flag(code.graph, false);
  const magnitude = magnitudeOf(format, code);
  return magnitude.reaches(first).and(magnitude.exceeds(last).not());
}

export function isNormal(format: FloatFormat, code: Natural): Flag {
  return liesIn(format, code, firstNormal(format), maxFiniteMagnitude(format));
}

export function isSubnormal(format: FloatFormat, code: Natural): Flag {
  // Without exponent bits, infinity and NaN take the codes of the largest subnormals.
  const [last, largest] = [firstNormal(format) - 1n, maxFiniteMagnitude(format)];
  return liesIn(format, code, 1n, last < largest ? last : largest);
}

export function exponentField(format: FloatFormat, code: Natural): Natural {
  if (format.exponentBits === 0) return natural(code.graph, 0);
  return code.shr(format.paddingBits + format.mantissaBits).low(format.exponentBits);
}

export function mantissaField(format: FloatFormat, code: Natural): Natural {
  return code.shr(format.paddingBits).low(format.mantissaBits);
}

/** Where a code gets its new sign: the top bit of `bits`, and whether that means negative. */
export interface NewSign {
  readonly bits: Natural;
  readonly isNegative: Flag;
}

/** Never rounds. A NaN keeps its payload, and a sign that the format lacks follows `outside`. */
export function withSign(
  format: FloatFormat,
  code: Natural,
  sign: NewSign,
  outside: Outside,
): Natural {
  if (!format.signed) {
    const clean = cleanCode(format, code);
    if (outside === "magnitude") return clean;
    const isNumber = isZero(format, code).or(isNan(format, code)).not();
    const isOutside = sign.isNegative.and(isNumber).named("isOutside");
    return isOutside.select(outside === "nan" ? nanCode(format)! : 0n, clean);
  }
  const unsigned = withoutSign(format, code);
  const signed = sign.bits.and(signMask(format)).or(unsigned);
  if (!nanIsNegativeZero(format)) return signed;
  code.graph.step("Zero and NaN differ only in the sign bit, so both stay as they are.");
  return unsigned
    .named("unsignedCode")
    .equals(0)
    .select(code.and(signMask(format)), signed);
}
