/** A narrow float's fields, read as a 16-bit float's, give its value but for the bias. */
import type { Natural } from "../../ir/natural.ts";
import { WORD_BITS, WORD_MAX } from "../../ir/node.ts";
import { magnitudeBits, type FloatFormat } from "../../model/format.ts";
import { changed, codeBytes, wordsOf, type Byte, type Codes } from "./bytes.ts";
import { execute, HALF_BITS, onPairs, repeated } from "./operations.ts";
import { codesOf, valuesOf } from "./values.ts";

const SIGN = 0x80;
const MAGNITUDE = SIGN - 1;

/** Sets the top bit of the bytes that are among `chosen`, if one test can tell them from the rest. */
function testFor(
  chosen: readonly number[],
  all: readonly number[],
): ((bytes: Natural) => Natural) | undefined {
  const reaches = (bytes: Natural, least: number): Natural =>
    bytes.and(repeated(MAGNITUDE, 8)).plus(repeated(SIGN - least, 8));
  if (chosen.join() === String(SIGN)) return (bytes) => bytes.and(reaches(bytes, 1).xor(WORD_MAX));
  const least = Math.min(...chosen.map((byte) => byte & MAGNITUDE));
  const isRange = all.filter((byte) => (byte & MAGNITUDE) >= least).length === chosen.length;
  return isRange ? (bytes) => reaches(bytes, least).low(WORD_BITS) : undefined;
}

export function rebiasedPairs(
  codes: Codes,
  results: readonly number[],
  from: FloatFormat,
  half: FloatFormat,
): Natural[] | undefined {
  const raise = 7 - magnitudeBits(from) - from.paddingBits;
  const distance = half.exponentBits - from.exponentBits;
  const power = 2 ** (half.bias - from.bias);
  const [factor] = codesOf(half, [power]) ?? [];
  if (raise < 0 || distance < 0 || !factor) return undefined;

  // What this gets wrong, such as NaN, is put right afterwards.
  const bytes = results.map((_, code) => code << raise);
  const relaid = bytes.map(
    (byte) => ((byte & SIGN) << 8) | (((byte & MAGNITUDE) << 8) >> distance),
  );
  const [given, wanted] = [valuesOf(half, relaid), valuesOf(half, results)];
  const wrong = [...results.keys()].filter((code) =>
    power === 1
      ? relaid[code] !== results[code]
      : Number.isNaN(wanted[code]) || !Object.is(given[code]! * power, wanted[code]),
  );
  const mended = [...new Set(wrong.map((code) => results[code]!))];
  const test = testFor(
    wrong.map((code) => bytes[code]!),
    bytes,
  );
  if (mended.length > 1 || !test) return undefined;

  const inBytes = codeBytes(codes, 0, raise);
  const pairs = wordsOf(inBytes.flatMap((byte) => [0, byte])).map((top) => {
    const magnitudes = top.named("top").shr(distance);
    const fields = magnitudes
      .and(repeated((MAGNITUDE << 8) >> distance, HALF_BITS))
      .or(top.and(repeated(SIGN << 8, HALF_BITS)))
      .named("fields");
    return power === 1 ? fields : onPairs("mul", half, fields, repeated(factor, HALF_BITS));
  });
  if (mended.length === 0) return pairs;
  const filling = (byte: Byte): Byte[] => [0, 1].map(() => ({ ...byte, fills: true }));
  const masks = wordsOf(changed(inBytes, (word) => test(word).named("isSpecial")).flatMap(filling));
  return pairs.map((pair, at) =>
    execute("blend", repeated(mended[0]!, HALF_BITS), pair, masks[at]!),
  );
}
