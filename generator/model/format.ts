/** Number formats as records of facts, and the limits that follow from them. */

export const NAN_ENCODINGS = ["ieee", "all-ones", "negative-zero", "p3109", "none"] as const;
export type NanEncoding = (typeof NAN_ENCODINGS)[number];

export interface FloatFormat {
  readonly kind: "float";
  readonly name: string;
  readonly exponentBits: number;
  readonly mantissaBits: number;
  readonly nanEncoding: NanEncoding;
  readonly signed: boolean;
  readonly bias: number;
  /** False when exponent field 0 is a normal binade. */
  readonly hasZero: boolean;
  /** Zero bits below the mantissa. */
  readonly paddingBits: number;
}

export interface IntegerFormat {
  readonly kind: "integer";
  readonly name: string;
  readonly bits: number;
  readonly signed: boolean;
  /** A code stands for itself over the largest code, and for no less than -1. */
  readonly normalized?: true;
  /** A code stands for itself times `2^-fractionBits`. Never 0, nor given with `normalized`. */
  readonly fractionBits?: number;
  /** A formula needs it for a rounding or a bare field, and no spec names it. */
  readonly isImplied?: true;
}

export type Format = FloatFormat | IntegerFormat;

/** The exact number `significand * 2^exponent`. */
export interface Dyadic {
  readonly significand: bigint;
  readonly exponent: number;
}

export function ones(count: number): bigint {
  return (1n << BigInt(count)) - 1n;
}

export function bitLength(value: bigint): number {
  return value === 0n ? 0 : value.toString(2).length;
}

/** The width of a code, padding included. */
export function codeBits(format: Format): number {
  if (format.kind === "integer") return format.bits;
  return Number(format.signed) + magnitudeBits(format) + format.paddingBits;
}

/** A float's magnitude is its exponent and mantissa fields, read as one number. */
export function magnitudeBits(format: FloatFormat): number {
  return format.exponentBits + format.mantissaBits;
}

/** The sign's bit within a code; 0 when unsigned. */
export function signMask(format: Format): bigint {
  return format.signed ? 1n << BigInt(codeBits(format) - 1) : 0n;
}

export function floatCode(format: FloatFormat, negative: boolean, magnitude: bigint): bigint {
  return (negative ? signMask(format) : 0n) | (magnitude << BigInt(format.paddingBits));
}

export function hasNan(format: Format): boolean {
  return format.kind === "float" && format.nanEncoding !== "none";
}

export function hasInfinity(format: Format): boolean {
  return format.kind === "float" && infinityMagnitude(format) !== undefined;
}

/** Whether the code that would be -0 is the format's one NaN. */
export function nanIsNegativeZero(format: FloatFormat): boolean {
  return format.signed && ["negative-zero", "p3109"].includes(format.nanEncoding);
}

export function hasNegativeZero(format: FloatFormat): boolean {
  return format.signed && format.hasZero && !nanIsNegativeZero(format);
}

/** Negative when the format is too small to hold a finite value. */
export function maxFiniteMagnitude(format: FloatFormat): bigint {
  const top = ones(magnitudeBits(format));
  switch (format.nanEncoding) {
    case "ieee":
      return top - (1n << BigInt(format.mantissaBits));
    case "all-ones":
      return top - 1n;
    case "p3109":
      return top - (format.signed ? 1n : 2n);
    case "negative-zero":
    case "none":
      return top;
  }
}

export function infinityMagnitude(format: FloatFormat): bigint | undefined {
  const hasOne = format.nanEncoding === "ieee" || format.nanEncoding === "p3109";
  return hasOne ? maxFiniteMagnitude(format) + 1n : undefined;
}

/** The all-ones NaN, with the given sign where the format has a NaN for each. */
export function nanCode(format: FloatFormat, negative = false): bigint | undefined {
  if (!hasNan(format)) return undefined;
  if (nanIsNegativeZero(format)) return signMask(format);
  return floatCode(format, negative, ones(magnitudeBits(format)));
}

/** The exponent field of the smallest normal value. */
export function minNormalField(format: FloatFormat): number {
  return format.hasZero ? 1 : 0;
}

/** The power of two of the smallest normal value. */
export function minNormalExponent(format: FloatFormat): number {
  return minNormalField(format) - format.bias;
}

export function magnitudeValue(format: FloatFormat, magnitude: bigint): Dyadic {
  const field = Number(magnitude >> BigInt(format.mantissaBits));
  const isNormal = field >= minNormalField(format);
  const hiddenBit = isNormal ? 1n << BigInt(format.mantissaBits) : 0n;
  return {
    significand: hiddenBit | (magnitude & ones(format.mantissaBits)),
    exponent: (isNormal ? field : 1) - format.bias - format.mantissaBits,
  };
}

/** An integer's bits beside its sign. */
export function valueBits(format: IntegerFormat): number {
  return format.bits - Number(format.signed);
}

export function fractionBitsOf(format: IntegerFormat): number {
  return format.fractionBits ?? 0;
}

export function isNormalized(format: Format): format is IntegerFormat & { normalized: true } {
  return format.kind === "integer" && format.normalized === true;
}

/** Whether a format is stored as an integer, but stands for other values than that integer's. */
export function isFractional(
  format: Format,
): format is IntegerFormat & ({ normalized: true } | { fractionBits: number }) {
  return isNormalized(format) || (format.kind === "integer" && fractionBitsOf(format) > 0);
}

/** The integer that stands for 1, whether or not a code holds it. */
export function stepsInOne(format: IntegerFormat): bigint {
  return format.normalized ? ones(valueBits(format)) : 1n << BigInt(fractionBitsOf(format));
}

/** The integers that are written. A normalised format reads one more, below them. */
export function integerRange(format: IntegerFormat): { min: bigint; max: bigint } {
  const max = ones(valueBits(format));
  return { min: format.signed ? -max - (format.normalized ? 0n : 1n) : 0n, max };
}

/** The size of the finite value furthest from zero on the given side. */
export function extent(format: Format, negative: boolean): Dyadic {
  if (negative && !format.signed) return { significand: 0n, exponent: 0 };
  if (format.kind === "float") return magnitudeValue(format, maxFiniteMagnitude(format));
  if (format.normalized) return { significand: 1n, exponent: 0 };
  const { min, max } = integerRange(format);
  return { significand: negative ? -min : max, exponent: unitExponent(format) };
}

export function compareDyadic(a: Dyadic, b: Dyadic): number {
  const unit = Math.min(a.exponent, b.exponent);
  const inUnits = (value: Dyadic): bigint => value.significand << BigInt(value.exponent - unit);
  return Math.sign(Number(inUnits(a) - inUnits(b)));
}

/** Exact for every value of a valid float format. */
export function dyadicToNumber({ significand, exponent }: Dyadic): number {
  const half = Math.trunc(exponent / 2);
  return Number(significand) * 2 ** half * 2 ** (exponent - half);
}

/** Whether two formats give every code the same meaning, whatever their names. */
export function sameEncoding(a: Format, b: Format): boolean {
  const facts = Object.keys({ ...a, ...b }) as (keyof Format)[];
  return facts.every((fact) => fact === "name" || a[fact] === b[fact]);
}

export function ieeeFormat(name: string, exponentBits: number, mantissaBits: number): FloatFormat {
  return {
    kind: "float",
    name,
    exponentBits,
    mantissaBits,
    nanEncoding: "ieee",
    signed: true,
    bias: 2 ** (exponentBits - 1) - 1,
    hasZero: true,
    paddingBits: 0,
  };
}

/** The floats that processors compute in. Formats are matched to them by their facts. */
export const BINARY32 = ieeeFormat("f32", 8, 23);
export const BINARY16 = ieeeFormat("f16", 5, 10);
export const BFLOAT16 = ieeeFormat("bf16", 8, 7);
export const BYTE: IntegerFormat = { kind: "integer", name: "u8", bits: 8, signed: false };
export const BINARY64 = ieeeFormat("f64", 11, 52);

/** The power of two at or below a positive number. */
export function floorLog2({ significand, exponent }: Dyadic): number {
  return bitLength(significand) - 1 + exponent;
}

/** Whether some values, such as 1/255, have binary places without end. */
function hasEndlessValues(format: Format): boolean {
  return isNormalized(format) && stepsInOne(format) > 1n;
}

/** The largest power of two that divides every value. For most formats it is the smallest step. */
export function unitExponent(format: Format): number {
  if (format.kind === "float") return minNormalExponent(format) - format.mantissaBits;
  return hasEndlessValues(format) ? -Infinity : 0 - fractionBitsOf(format);
}

/** The most significant bits that any value has. */
export function precisionOf(format: Format): number {
  if (hasEndlessValues(format)) return Infinity;
  if (format.kind === "integer") return Math.max(valueBits(format), 1);
  return format.mantissaBits + Number(format.exponentBits > 0);
}

export function isExactInBinary32(format: Format): boolean {
  return (
    precisionOf(format) <= precisionOf(BINARY32) &&
    unitExponent(format) >= unitExponent(BINARY32) &&
    compareDyadic(extent(format, format.signed), extent(BINARY32, false)) <= 0
  );
}

/** The bits of a code that have a meaning. */
export function codeMask(format: Format): bigint {
  return ones(codeBits(format)) & ~ones(format.kind === "float" ? format.paddingBits : 0);
}

/** What `nan: canonical` gives: the NaN, or without one the largest value. */
export function canonicalNan(format: FloatFormat): bigint {
  return nanCode(format) ?? floatCode(format, false, maxFiniteMagnitude(format));
}

export function hexCode(format: Format, code: bigint): string {
  return `0x${code.toString(16).padStart(Math.ceil(codeBits(format) / 4), "0")}`;
}

/** What a code of a normalised or fixed-point format stands for, as a formula. */
export function meaningOf(format: IntegerFormat): string {
  if (!format.normalized) return `code / 2^${fractionBitsOf(format)}`;
  const ratio = `code / ${stepsInOne(format)}`;
  return format.signed ? `max(${ratio}, -1)` : ratio;
}
