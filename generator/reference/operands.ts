/** The operands on which a type's operations are most likely to be wrong. */
import { defaultCast } from "../model/conversion.ts";
import { codeBits, ones, type Format } from "../model/format.ts";
import { encode } from "./encode.ts";
import { randomWord } from "./random.ts";
import { finite, landmarksOf } from "./value.ts";

const EXHAUSTIVE_PAIR_BITS = 8;
const EXHAUSTIVE_CODE_BITS = 12;
const RANDOM_CODES = 256;
const RANDOM_PAIRS = 768;

/** Here codes lack their padding, so that neighbours differ by one. */
interface Codes {
  readonly width: number;
  readonly padding: bigint;
  random(bits?: number): bigint;
}

function codesOf(format: Format, seed: number): Codes {
  const padding = format.kind === "float" ? format.paddingBits : 0;
  const width = codeBits(format) - padding;
  let index = 0n;
  return {
    width,
    padding: BigInt(padding),
    random: (bits = width) => BigInt(randomWord(seed, index++)) & ones(bits),
  };
}

function every(width: number): bigint[] {
  return Array.from({ length: 2 ** width }, (_, code) => BigInt(code));
}

/** Zero, the ends of the subnormals, one, the end of the range and what lies beyond it. */
function landmarks(format: Format, { width, padding }: Codes): bigint[] {
  const sign = 1n << BigInt(width - 1);
  const centres = [0n];
  if (format.kind === "float") {
    const policy = { ...defaultCast(format, format), overflow: "saturate" } as const;
    const power = (exponent: number): bigint =>
      encode(format, finite(false, 1n, 1n, exponent), policy) >> padding;
    const { largest } = landmarksOf(format);
    const binade = 1n << BigInt(format.mantissaBits);
    centres.push(binade / 2n, binade, power(-1), power(0), largest + 1n);
    // Half a last place of the largest value, and of one.
    centres.push(largest + 1n - binade * BigInt(format.mantissaBits + 2));
    centres.push(power(-format.mantissaBits - 1));
  }
  const near = centres.flatMap((centre) => [centre - 1n, centre, centre + 1n]);
  return [
    ...new Set(near.flatMap((code) => [code, code ^ sign]).map((code) => code & ones(width))),
  ];
}

function ascending(numbers: readonly bigint[]): BigUint64Array {
  return BigUint64Array.from(new Set(numbers)).sort();
}

/** Every code of a narrow format, or a sample. */
export function testCodes(format: Format, seed = 0): BigUint64Array {
  const codes = codesOf(format, seed);
  const chosen =
    codes.width <= EXHAUSTIVE_CODE_BITS
      ? every(codes.width)
      : [
          ...landmarks(format, codes),
          ...Array.from({ length: RANDOM_CODES }, () => codes.random()),
        ];
  return ascending(chosen.map((code) => code << codes.padding));
}

/** Each has `a` in its low word and `b` in its high one. Every pair of a narrow format, or a sample. */
export function testPairs(format: Format, seed = 0): BigUint64Array {
  const codes = codesOf(format, seed);
  const { width, padding, random } = codes;
  const pair = (a: bigint, b: bigint): bigint => ((b << 32n) | a) << padding;
  const crossed = (all: bigint[]): bigint[] => all.flatMap((b) => all.map((a) => pair(a, b)));
  if (width <= EXHAUSTIVE_PAIR_BITS) return BigUint64Array.from(crossed(every(width)));

  // Operands that share their top bits cancel, and tie.
  const sampled = Array.from({ length: RANDOM_PAIRS }, (_, index) => {
    const a = random();
    const sign = random(1) << BigInt(width - 1);
    return pair(a, a ^ sign ^ random(Math.max(width - (index % width), 1)));
  });
  const unrelated = Array.from({ length: RANDOM_PAIRS / 3 }, () => pair(random(), random()));
  return ascending([...crossed(landmarks(format, codes)), ...sampled, ...unrelated]);
}
