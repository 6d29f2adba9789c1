/** The values that are converted. */
import { existsSync, readFileSync } from "node:fs";
import { defaultCast } from "../../generator/model/conversion.ts";
import { BINARY64, minNormalExponent } from "../../generator/model/format.ts";
import type { FloatFormat, Format } from "../../generator/model/format.ts";
import { storageOf, type Packing } from "../../generator/model/storage.ts";
import { packCodes, referenceCast } from "../../generator/reference/index.ts";
import { randomWords } from "../../templates/golden/support/random.ts";

export const DATA_KINDS = ["subnormal", "normal", "weights"] as const;
export type DataKind = (typeof DATA_KINDS)[number];

const WEIGHTS = new URL("../../../shared/weights/silero_vad_16k.safetensors", import.meta.url);

export const hasWeights = existsSync(WEIGHTS);

function uniform(seed: number, count: number): Float64Array {
  return Float64Array.from(randomWords(seed, 0, count), (word) => (word + 0.5) / 2 ** 32);
}

export function gaussian(count: number, deviation: number): Float64Array {
  const angles = uniform(2, count);
  return uniform(1, count).map(
    (chance, at) =>
      deviation * Math.sqrt(-2 * Math.log(chance)) * Math.cos(2 * Math.PI * angles[at]!),
  );
}

export function weights(count: number): Float64Array {
  const file = readFileSync(WEIGHTS);
  const dataStart = 8 + Number(file.readBigUInt64LE(0));
  const values = new Float32Array(Uint8Array.from(file.subarray(dataStart)).buffer);
  return new Float64Array(count).map((_, at) => values[at % values.length]!);
}

export function valuesFor(kind: DataKind, format: FloatFormat, count: number): Float64Array {
  const smallestNormal = 2 ** minNormalExponent(format);
  if (kind === "weights") return weights(count);
  // 38% of a Gaussian lies within half a deviation of zero.
  if (kind === "subnormal") return gaussian(count, 2 * smallestNormal);
  const floor = Math.max(smallestNormal, 2 ** -10);
  return gaussian(count, 1).map((value) => value + Math.sign(value) * floor);
}

/** An array of the codes nearest to some values. The reference makes it, so they must be few. */
export function codesOf(format: Format, packing: Packing, values: Float64Array): Uint8Array {
  const cast = defaultCast(BINARY64, format);
  const codes = Array.from(new BigUint64Array(values.buffer), (bits) => referenceCast(cast, bits));
  return packCodes(storageOf(format, packing), codes);
}
