/** The operands on which a type's operations are most likely to be wrong. */
import { defaultCast, type Policy } from "../model/conversion.ts";
import { codeBits, ones, type Format } from "../model/format.ts";
import { exactResult, negated } from "./arithmetic.ts";
import { encode } from "./encode.ts";
import { randomWord } from "./random.ts";
import { decode, finite, landmarksOf, valueAt, type ExactValue } from "./value.ts";

const EXHAUSTIVE_PAIR_BITS = 8;
const EXHAUSTIVE_CODE_BITS = 12;
const RANDOM_CODES = 256;
const RANDOM_PAIRS = 768;
const EXHAUSTIVE_TRIPLE_BITS = 4;
const ROUNDS_OF_TRIPLES = 96;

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

/** An integer's code, of either sign, whose length is as likely to be one as another. */
function ofAnySize({ width, random }: Codes): bigint {
  const size = random(1 + (Number(random(16)) % width));
  return random(1) ? size : ones(width) - size;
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
  // Two large integers only ever overflow, and their quotient is only ever small.
  const operand = format.kind === "integer" ? (): bigint => ofAnySize(codes) : random;
  const unrelated = Array.from({ length: RANDOM_PAIRS / 3 }, () => pair(operand(), operand()));
  return ascending([...crossed(landmarks(format, codes)), ...sampled, ...unrelated]);
}

export type Triple = readonly [a: bigint, b: bigint, c: bigint];

/** The zeros, the ones, the least and the largest value, and what follows that: infinity and NaN. */
function specials(format: Format, { width, padding }: Codes, policy: Policy): bigint[] {
  const sign = 1n << BigInt(width - 1);
  if (format.kind === "integer") return [0n, 1n, 2n, sign - 1n, sign, ones(width)];
  const one = encode(format, finite(false, 1n), policy) >> padding;
  const { largest } = landmarksOf(format);
  const signed = [0n, one, largest + 1n].flatMap((code) => [code, code ^ sign]);
  return [...new Set([...signed, 1n, largest, largest + 2n].map((code) => code & ones(width)))];
}

/** One triple of each kind that takes an aim to hit. */
function aimedTriples(format: Format, codes: Codes, policy: Policy): Triple[] {
  const { width, padding, random } = codes;
  const valueOf = (code: bigint): ExactValue => decode(format, code << padding);
  const codeOf = (value: ExactValue): bigint => encode(format, value, policy) >> padding;
  const near = (code: bigint): bigint => (code + (random(16) % 3n) - 1n) & ones(width);
  const signed = (code: bigint): bigint => code ^ (random(1) << BigInt(width - 1));
  const exact = (operation: "sub" | "mul" | "div", x: ExactValue, y: ExactValue): ExactValue =>
    exactResult(operation, x, y, policy);
  const withProduct = (product: ExactValue, a: bigint, c: bigint): Triple => [
    a,
    near(codeOf(exact("div", product, valueOf(a)))),
    c,
  ];
  const cancelling = (a: bigint, b: bigint): Triple => [
    a,
    b,
    near(codeOf(negated(exact("mul", valueOf(a), valueOf(b))))),
  ];
  const endingAt = (result: bigint, a: bigint, c: bigint): Triple =>
    withProduct(exact("sub", valueOf(result), valueOf(c)), a, c);

  if (format.kind === "integer") {
    const any = (): bigint => ofAnySize(codes);
    return [
      [any(), any(), any()],
      cancelling(any(), any()),
      endingAt(signed(near(0n)), any(), random()),
    ];
  }

  const { mantissaBits } = format;
  const { top, largest } = landmarksOf(format);
  const one = codeOf(finite(false, 1n));
  const moderate = (): bigint => signed(one ^ random(Math.min(mantissaBits + 2, width)));
  const tiny = (): bigint => signed(random(Math.min(mantissaBits + 1, width)));
  const c = random();
  const halfPlace = finite(random(1) === 1n, 1n, 2n, valueAt(format, false, c & top).exponent);
  const threeHalves = codeOf(finite(false, 3n, 2n));
  const large = signed(top - (random() % (top / 4n + 1n)));
  const [a, b] = [moderate(), random()];
  return [
    [random(), random(), random()],
    cancelling(a, b),
    // The terms overlap in part.
    [
      a,
      b,
      (b + (random(5) - 16n) * (1n << BigInt(mantissaBits)) + random(mantissaBits)) & ones(width),
    ],
    // Rounding twice goes wrong where only the product's last bits, or a tiny c, decide a tie.
    withProduct(halfPlace, near(one), c),
    [threeHalves, large | 1n, signed(random(2))],
    [moderate(), tiny(), tiny()],
    // The product alone may overflow.
    endingAt(
      signed(largest),
      moderate(),
      signed(largest - (random(mantissaBits + 2) % (largest + 1n))),
    ),
  ];
}

/** Operands of `a * b + c`: every triple of a narrow format, or a sample. */
export function testTriples(format: Format, seed = 0): Triple[] {
  const codes = codesOf(format, seed);
  const policy: Policy = { ...defaultCast(format, format), overflow: "saturate" };
  const crossed = (all: bigint[]): Triple[] =>
    all.flatMap((c) => all.flatMap((b) => all.map((a): Triple => [a, b, c])));
  const triples =
    codes.width <= EXHAUSTIVE_TRIPLE_BITS
      ? crossed(every(codes.width))
      : [
          ...crossed(specials(format, codes, policy)),
          ...Array.from({ length: ROUNDS_OF_TRIPLES }, () =>
            aimedTriples(format, codes, policy),
          ).flat(),
        ];
  return triples.map(([a, b, c]) => [a << codes.padding, b << codes.padding, c << codes.padding]);
}
