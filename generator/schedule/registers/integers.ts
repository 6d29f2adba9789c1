/** Evenly spaced values, which arithmetic on a whole register makes from their codes. */
import type { Natural } from "../../ir/natural.ts";
import { WORD_BITS } from "../../ir/node.ts";
import { ones, type FloatFormat } from "../../model/format.ts";
import { changed, codeBytes, eachLane, gather, masked, placeOf, withinBytes } from "./bytes.ts";
import type { Byte, Codes } from "./bytes.ts";
import { HALF_BITS, onPairs, repeated } from "./operations.ts";
import { codesOf } from "./values.ts";

/** A code's value is `first + step * (code ^ flip)`. The step is a power of two. */
export interface Spacing {
  readonly flip: number;
  readonly first: number;
  readonly step: number;
}

export function spacingsOf(
  codeBits: number,
  values: readonly number[],
  reduce = (value: number): number => value,
): Spacing[] {
  return [0, 2 ** (codeBits - 1)]
    .map((flip) => ({
      flip,
      first: values[flip]!,
      step: reduce(values[flip ^ 1]! - values[flip]!),
    }))
    .filter(
      ({ flip, first, step }) =>
        Number.isInteger(Math.log2(step)) &&
        values.every((value, code) => Object.is(value, reduce(first + step * (code ^ flip)))),
    );
}

/** Bytes that are evenly spaced, modulo 256. */
export function spacedBytes(codes: Codes, table: readonly number[]): Byte[] | undefined {
  const span = (step: number): number => step * 2 ** codes.storage.codeBits;
  const spacings = spacingsOf(codes.storage.codeBits, table, (value) => value & 0xff);
  // With a bit to spare, a sum cannot carry into the next byte.
  const spacing =
    spacings.find(({ first, step }) => first === 0 && span(step) <= 0x100) ??
    spacings.find(({ step }) => span(step) <= 0x80);
  if (!spacing) return undefined;
  const { flip, first, step } = spacing;
  return changed(codeBytes(codes, flip, Math.log2(step)), (word) =>
    word
      .plus(repeated(first & 0x7f, 8))
      .low(WORD_BITS)
      .xor(repeated(first & 0x80, 8))
      .named("integers"),
  );
}

/** Pairs of 16-bit floats. In the mantissa of a large enough power of two, a code counts steps. */
export function spacedPairs(
  given: Codes,
  values: readonly number[],
  half: FloatFormat,
): Natural[] | undefined {
  const [spacing] = spacingsOf(given.storage.codeBits, values);
  const codes = withinBytes(given);
  const { codeBits, storedBits } = codes.storage;
  if (!spacing || codeBits > half.mantissaBits) return undefined;
  const { flip, first, step } = spacing;

  const lanes = eachLane(codes, (lane) => {
    const { word, bit } = placeOf(codes, lane);
    // A mantissa that is shorter than a byte takes each code from the bottom of a shifted copy.
    const drop = half.mantissaBits < 8 ? bit % 8 : 0;
    const place = (bit % 8) - drop;
    const power = step * 2 ** (half.mantissaBits - place);
    const [magic, addend] = codesOf(half, [power, first - power]) ?? [];
    const isNormal = magic !== undefined && magic >> half.mantissaBits > 0;
    const byte = { word: word.shr(drop).named("lowered"), at: bit >> 3 };
    return isNormal ? { byte, place, magic, addend: addend! } : undefined;
  });
  if (lanes.includes(undefined)) return undefined;

  const spare = ~Number(repeated(ones(codeBits), 8));
  const isAlone = storedBits === 8 && codes.words.every(({ word }) => (word.mask & spare) === 0);
  codes.words[0]!.graph.step("A code goes into the mantissa of a power of two, which then leaves.");
  return Array.from({ length: Math.ceil(codes.count / 2) }, (_, pair) => {
    const [lower, upper] = [lanes[2 * pair]!, lanes[2 * pair + 1] ?? lanes[2 * pair]!];
    const both = (part: (lane: typeof lower) => number): bigint =>
      BigInt(part(lower)) | (BigInt(part(upper)) << BigInt(HALF_BITS));
    const flipped = ({ byte }: typeof lower): Byte => ({
      word: byte.word.xor(repeated(flip, 8)).named("offsetBytes"),
      at: byte.at,
    });
    const raised =
      isAlone && (lower.magic & 0xff) === 0
        ? gather([flipped(lower), lower.magic >> 8, flipped(upper), upper.magic >> 8])
        : masked(
            gather([lower.byte, undefined, upper.byte, undefined]),
            both(({ place }) => Number(ones(codeBits)) << place),
            both(({ place, magic }) => magic | (flip << place)),
          );
    const addends = both(({ addend }) => addend);
    return onPairs("add", half, raised.named("raised"), addends);
  });
}
