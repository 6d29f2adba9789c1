import {
  codeMask,
  compareDyadic,
  dyadicToNumber,
  extent,
  floatCode,
  floorLog2,
  hasInfinity,
  hasNan,
  infinityMagnitude,
  integerRange,
  magnitudeValue,
  maxFiniteMagnitude,
  minNormalExponent,
  minNormalField,
  nanCode,
  ones,
  signMask,
  type Dyadic,
  type FloatFormat,
  type IntegerFormat,
} from "../../model/format.ts";
import { storageOf } from "../../model/storage.ts";
import type { NumberType } from "../../model/type.ts";

export interface Fact {
  /** In snake_case. */
  readonly name: string;
  readonly kind: "flag" | "count" | "code" | "real" | "whole";
  /** A literal that all three languages read alike. */
  readonly text: string;
}

/** A format has only the facts that are not undefined. */
function facts(
  kind: Fact["kind"],
  values: Record<string, boolean | number | bigint | undefined>,
): Fact[] {
  return Object.entries(values).flatMap(([name, value]): Fact[] => {
    if (value === undefined) return [];
    if (kind === "code") return [{ name, kind, text: `0x${value.toString(16)}` }];
    const needsPoint = kind === "real" && /^-?\d+$/.test(String(value));
    return [{ name, kind, text: needsPoint ? `${value}.0` : String(value) }];
  });
}

export function powerOfTwo(exponent: number): Dyadic {
  return { significand: 1n, exponent };
}

/** The power of two of the largest finite value. */
export function maxExponent(format: FloatFormat): number {
  return floorLog2(extent(format, false));
}

/** The least magnitude that reaches `value`, or the largest. */
export function magnitudeReaching(format: FloatFormat, value: Dyadic): bigint {
  let [low, high] = [0n, maxFiniteMagnitude(format)];
  while (low < high) {
    const middle = (low + high) / 2n;
    if (compareDyadic(magnitudeValue(format, middle), value) < 0) low = middle + 1n;
    else high = middle;
  }
  return low;
}

function floatFacts(format: FloatFormat): Fact[] {
  const { exponentBits, mantissaBits, paddingBits, signed } = format;
  const max = maxFiniteMagnitude(format);
  const firstNormal = BigInt(minNormalField(format)) << BigInt(mantissaBits);
  const minNormal = firstNormal <= max ? firstNormal : undefined;
  const minSubnormal = firstNormal > 1n ? 1n : undefined;
  const epsilon = powerOfTwo(-mantissaBits);
  const nearEpsilon = magnitudeReaching(format, epsilon);
  const holdsEpsilon = compareDyadic(magnitudeValue(format, nearEpsilon), epsilon) === 0;
  const valueOf = (magnitude?: bigint): number | undefined =>
    magnitude === undefined ? undefined : dyadicToNumber(magnitudeValue(format, magnitude));
  const codeOf = (magnitude?: bigint): bigint | undefined =>
    magnitude === undefined ? undefined : floatCode(format, false, magnitude);
  return [
    ...facts("count", {
      exponent_bits: exponentBits,
      mantissa_bits: mantissaBits,
      padding_bits: paddingBits,
      bias: format.bias,
      min_exponent: minNormalExponent(format),
      max_exponent: maxExponent(format),
    }),
    ...facts("flag", {
      has_zero: format.hasZero,
      has_infinity: hasInfinity(format),
      has_nan: hasNan(format),
    }),
    ...facts("real", {
      max_value: valueOf(max),
      lowest_value: signed ? -valueOf(max)! : valueOf(0n),
      min_normal_value: valueOf(minNormal),
      min_subnormal_value: valueOf(minSubnormal),
      epsilon: dyadicToNumber(epsilon),
    }),
    ...facts("code", {
      sign_mask: signMask(format),
      exponent_mask: ones(exponentBits) << BigInt(mantissaBits + paddingBits),
      mantissa_mask: ones(mantissaBits) << BigInt(paddingBits),
      max_code: codeOf(max),
      lowest_code: signed ? floatCode(format, true, max) : 0n,
      min_normal_code: codeOf(minNormal),
      min_subnormal_code: codeOf(minSubnormal),
      epsilon_code: holdsEpsilon ? codeOf(nearEpsilon) : undefined,
      infinity_code: codeOf(infinityMagnitude(format)),
      nan_code: nanCode(format),
    }),
  ];
}

function integerFacts(format: IntegerFormat): Fact[] {
  const { min, max } = integerRange(format);
  return [
    ...facts("whole", { max_value: max, lowest_value: min }),
    ...facts("code", { sign_mask: signMask(format), max_code: max, lowest_code: -min }),
  ];
}

export function factsOf({ format, packing }: NumberType): Fact[] {
  const storage = storageOf(format, packing);
  return [
    ...facts("count", { code_bits: storage.codeBits, stored_bits: storage.storedBits }),
    ...facts("flag", { is_signed: format.signed }),
    ...(format.kind === "float" ? floatFacts(format) : integerFacts(format)),
    ...facts("code", { code_mask: codeMask(format) }),
  ];
}
