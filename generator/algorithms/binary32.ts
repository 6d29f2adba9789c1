/** Facts about f32 bit patterns that scaling needs. */
import type { Natural } from "../ir/natural.ts";
import { BINARY32, infinityMagnitude, magnitudeBits, nanCode } from "../model/format.ts";

export const INFINITY = infinityMagnitude(BINARY32)!;
export const NAN = nanCode(BINARY32)!;

export function floatBits(value: number): bigint {
  return BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]!);
}

export function floatOfBits(bits: bigint): number {
  return new Float32Array(Uint32Array.of(Number(bits)).buffer)[0]!;
}

/** Magnitudes compare as integers, with NaN above infinity. */
export function floatMagnitude(bits: Natural): Natural {
  return bits.low(magnitudeBits(BINARY32));
}

/** Gives 0 for infinity and NaN. */
export function finiteMagnitude(bits: Natural): Natural {
  const magnitude = floatMagnitude(bits);
  return magnitude.isUnder(INFINITY).select(magnitude, 0);
}
