/** What std::numeric_limits says of a type, by the C++ standard's definitions. */
import type { Rounding } from "../../model/conversion.ts";
import {
  dyadicToNumber,
  extent,
  floatCode,
  hasInfinity,
  hasNan,
  infinityMagnitude,
  minNormalExponent,
  nanCode,
  precisionOf,
  signMask,
  type FloatFormat,
  type IntegerFormat,
} from "../../model/format.ts";
import type { NumberType } from "../../model/type.ts";
import { magnitudeReaching, maxExponent, powerOfTwo } from "../types/facts.ts";

const DIGITS_PER_BIT = Math.log10(2);

/** The values of std::float_round_style. The standard has no name for the others. */
const ROUND_STYLES: Partial<Record<Rounding, number>> = {
  "toward-zero": 0,
  "nearest-even": 1,
  "nearest-away": 1,
  "nearest-zero": 1,
  "half-ulp-truncate": 1,
  "toward-positive": 2,
  "toward-negative": 3,
};

/** A bigint is a code. What does not apply is zero, as in the standard. */
type Limits = Record<string, number | boolean | bigint>;

const NOT_APPLICABLE = {
  is_integer: false,
  is_modulo: false,
  has_infinity: false,
  has_quiet_nan: false,
  has_signaling_nan: false,
  has_subnormals: false,
  round_style: 0,
  digits: 0,
  digits10: 0,
  max_digits10: 0,
  min_exponent: 0,
  min_exponent10: 0,
  max_exponent: 0,
  max_exponent10: 0,
  min: 0n,
  epsilon: 0n,
  round_error: 0n,
  infinity: 0n,
  quiet_nan: 0n,
  signaling_nan: 0n,
  denorm_min: 0n,
} satisfies Limits;

function floatLimits(format: FloatFormat, rounding: Rounding): Limits {
  const { mantissaBits, hasZero } = format;
  const digits = precisionOf(format);
  const roundStyle = ROUND_STYLES[rounding] ?? -1;
  const infinity = infinityMagnitude(format) ?? 0n;
  const hasSignaling = format.nanEncoding === "ieee" && mantissaBits > 1;
  const atLeast = (exponent: number): bigint =>
    floatCode(format, false, magnitudeReaching(format, powerOfTwo(exponent)));
  return {
    has_infinity: hasInfinity(format),
    has_quiet_nan: hasNan(format),
    has_signaling_nan: hasSignaling,
    has_subnormals: hasZero && mantissaBits > 0,
    round_style: roundStyle,
    digits,
    digits10: Math.floor((digits - 1) * DIGITS_PER_BIT),
    max_digits10: Math.ceil(digits * DIGITS_PER_BIT) + 1,
    min_exponent: minNormalExponent(format) + 1,
    min_exponent10: Math.ceil(minNormalExponent(format) * DIGITS_PER_BIT),
    max_exponent: maxExponent(format) + 1,
    max_exponent10: Math.floor(Math.log10(dyadicToNumber(extent(format, false)))),
    min: atLeast(minNormalExponent(format)),
    epsilon: atLeast(-mantissaBits),
    round_error: atLeast(roundStyle === 1 ? -1 : 0),
    infinity: floatCode(format, false, infinity),
    quiet_nan: nanCode(format) ?? 0n,
    signaling_nan: hasSignaling ? floatCode(format, false, infinity + 1n) : 0n,
    denorm_min: floatCode(format, false, hasZero ? 1n : 0n),
  };
}

function integerLimits(format: IntegerFormat, wraps: boolean): Limits {
  const digits = format.bits - Number(format.signed);
  const digits10 = Math.floor(digits * DIGITS_PER_BIT);
  return { is_integer: true, is_modulo: wraps, digits, digits10, min: signMask(format) };
}

/** Declarations, without `static constexpr`. */
export function limitsOf({ format, rounding, overflow }: NumberType): string[] {
  const limits: Limits = {
    ...NOT_APPLICABLE,
    ...(format.kind === "float"
      ? floatLimits(format, rounding)
      : integerLimits(format, overflow === "wrap")),
  };
  const declare = (cppType: string, kind: string): string => {
    const members = Object.entries(limits).filter(([, value]) => typeof value === kind);
    const text = (value: Limits[string]): string =>
      typeof value === "bigint" ? `0x${value.toString(16)}` : String(value);
    return `${cppType} ${members.map(([name, value]) => `${name} = ${text(value)}`).join(", ")}`;
  };
  return [declare("bool", "boolean"), declare("int", "number"), declare("unsigned", "bigint")];
}
