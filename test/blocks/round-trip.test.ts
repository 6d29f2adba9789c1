// Under every scale rule, finite values of any magnitude come back finite and near themselves.
import { describe, expect, test } from "vitest";
import { SCALE_RULES } from "../../generator/model/block.ts";
import { dyadicToNumber, extent, hasInfinity, unitExponent } from "../../generator/model/format.ts";
import { quantizeBlock } from "../../generator/reference/blocks.ts";
import { loadSpecs } from "../../generator/spec/index.ts";
import { Dice } from "../support/draw.ts";
import { builtInShorthands, drawBlocks } from "./draw.ts";
import { floatOf, interpret, METHODS } from "./interpret.ts";

const SEED = Number(process.env.NARROWCAST_SEED ?? 1);
const [TINIEST, HUGEST] = [floatOf(1), floatOf(0x7f7fffff)];

const SPEC = `
formats:
  under_one: { exponentBits: 2, mantissaBits: 2, nanEncoding: none, bias: 4 }
  under_half: { exponentBits: 3, mantissaBits: 6, nanEncoding: all-ones, bias: 9 }
  zeroless: { exponentBits: 4, mantissaBits: 3, nanEncoding: none, hasZero: false }
blocks:
  - { name: small, element: under_one, scale: under_half, scaleRule: two-level }
  - { name: lopsided, element: i4, scale: f16, scaleRule: two-level, rounding: toward-negative }
  - { name: pair, element: i2, scale: bf16, scaleRule: amax, rounding: toward-negative }
  - { name: fine, element: under_one, scale: f32, scaleRule: two-level }
${SCALE_RULES.filter((rule) => rule !== "two-level")
  .flatMap((rule) => ["f32", "bf16", "zeroless"].map((scale) => [rule, scale]))
  .map(
    ([rule, scale]) =>
      `  - { name: ${rule.replace("-", "_")}_${scale}, element: i8, scale: ${scale}, scaleRule: ${rule}, rounding: half-ulp-truncate }`,
  )
  .join("\n")}`;

const largestOf = (format) => dyadicToNumber(extent(format, false));

/** The distance between a format's values around `size`. */
function gapAt(format, size) {
  const unit = 2 ** unitExponent(format);
  if (format.kind === "integer") return unit;
  const least = format.hasZero ? unit : unit * 2 ** format.mantissaBits;
  return Math.max(least, size * 2 ** -format.mantissaBits);
}

/** What the format's own coarseness allows a value to be off by; infinity if it cannot hold the block. */
function allowanceFor(block, amax, tensorScale) {
  const { element, scale, scaleRule } = block;
  const fraction = 2 ** -block.fractionBits;
  const top = largestOf(element) * fraction;
  const ideal = amax / top;
  const largestStep = Math.min(largestOf(scale) * tensorScale, HUGEST);
  const isByPower = !["two-level", "amax", "signed-max"].includes(scaleRule);
  if (ideal > (isByPower ? largestStep / 2 : largestStep * (1 + 2 ** -20))) return () => Infinity;

  const scaleGap = gapAt(scale, ideal / tensorScale) * tensorScale;
  const leastStep =
    scaleRule === "two-level" ? 2 ** (1 - scale.bias) * tensorScale : gapAt(scale, 0);
  const step = Math.max(isByPower ? 4 * ideal : ideal + scaleGap, leastStep) + TINIEST;
  const clipped = {
    floor: 1 - top / 2 ** (Math.floor(Math.log2(top)) + 1),
    even: 1 - top / 2 ** (Math.floor(Math.log2(top)) + 1),
    ceil: 0,
    "round-up": 0,
    "two-level": 2 ** -scale.mantissaBits + 2 ** -18,
  }[scaleRule];
  // Under amax and signed-max, an element does not make up for the rounding of its scale.
  const share = clipped ?? (scaleGap > TINIEST ? scaleGap / ideal : 0) + 2 ** -18;
  return (size) =>
    size * share +
    Math.max(
      gapAt(element, 0) * fraction * step,
      ((size * (1 + share) * gapAt(element, top)) / top) * Number(element.kind === "float"),
    ) +
    TINIEST;
}

function magnitudes(dice) {
  const binades = Array.from({ length: 24 }, () => dice.between(0, 254));
  const ends = [0, 0, 1, 2, 3, 5, 7, 9, 12, 253, 254, 254];
  return [
    ...[TINIEST, 9 * TINIEST, 4000 * TINIEST, 2 ** -128, 6e-36, 3e38, HUGEST].map(Math.fround),
    ...Array.from({ length: 8 }, () => floatOf(dice.between(1, 2 ** dice.between(1, 22)))),
    ...[...ends, ...binades].map((field) =>
      floatOf(field * 2 ** 23 + dice.between(1, 2 ** 23 - 1)),
    ),
  ];
}

const blocks = [
  ...builtInShorthands(),
  ...loadSpecs([{ path: "ends.yaml", text: SPEC }])[0].blocks,
  ...drawBlocks(SEED, Number(process.env.RUNS ?? 25)).blocks,
];

test.for(blocks)("$name ($scaleRule) comes back", (whole) => {
  const block = { ...whole, size: 8 };
  const dice = new Dice(SEED);
  const runs = METHODS.map((method) => interpret(block, method));
  const hasTwoLevels = block.scaleRule === "two-level";
  for (const [index, tensorAmax] of magnitudes(dice).entries()) {
    const run = runs[index % 2];
    const tensorScale = hasTwoLevels ? run.tensorScale(tensorAmax) : 1;
    expect(tensorScale > 0 && tensorScale < Infinity, `the tensor scale for ${tensorAmax}`).toBe(
      true,
    );

    // A tensor has blocks far below its largest value too.
    for (const amax of hasTwoLevels
      ? [1, 0.3, 1e-4, 0].map((share) => Math.fround(share * tensorAmax))
      : [tensorAmax]) {
      const shares = [1, 0.5, 0.17, 0, 0.08, 1, 0.93, 1e-3];
      const signed = (size) => (block.element.signed && dice.oneIn(2) ? -size : size);
      const values = shares.map((share) => Math.fround(signed(share * amax)));
      const codes = run.quantize(values, tensorScale);
      const context = JSON.stringify({ block, tensorScale, values });
      expect(codes, context).toEqual(quantizeBlock(block, values, { tensorScale }));

      const allowance = allowanceFor(block, amax, tensorScale);
      for (const [at, result] of run.dequantize(codes, tensorScale).map(floatOf).entries()) {
        const size = Math.abs(values[at]);
        if (!Number.isFinite(result) && isExcused(block, amax, size + allowance(size))) continue;
        expect(Number.isFinite(result), `${values[at]} gave ${result}: ${context}`).toBe(true);
        expect(
          Math.abs(result - values[at]),
          `${values[at]} gave ${result}: ${context}`,
        ).toBeLessThanOrEqual(allowance(size));
      }
    }
  }
});

/** The two overflows that contracts state, and that the formats' own writers have too. */
function isExcused({ scaleRule, element, scale }, amax, reach) {
  if (scaleRule === "two-level") return false;
  if (!["amax", "signed-max"].includes(scaleRule)) return reach > HUGEST;
  return (
    hasInfinity(scale) &&
    largestOf(scale) < 2 ** 127 &&
    amax / largestOf(element) > largestOf(scale)
  );
}

describe("a tensor scale that the caller gives", () => {
  const nvfp4 = builtInShorthands().find(({ name }) => name === "nvfp4");
  test.for([
    [1e-44, 3e-42],
    [1e-39, 6e-37],
    [1e-37, 2e-38],
    [1e36, HUGEST],
    [1.3e35, 3.39e38],
    [3e38, 3.3e38],
  ])("%d keeps %d", (pair) => {
    const [tensorScale, amax] = pair.map(Math.fround);
    const values = [amax, Math.fround(-amax / 2), 0];
    for (const run of METHODS.map((method) => interpret(nvfp4, method))) {
      const codes = run.quantize(values, tensorScale);
      expect(codes).toEqual(quantizeBlock(nvfp4, values, { tensorScale }));
      for (const [at, result] of run.dequantize(codes, tensorScale).map(floatOf).entries()) {
        expect(Math.abs(result - values[at])).toBeLessThanOrEqual(amax / 7);
      }
    }
  });
});

test.for([
  ["amax", "ue8m0", 3.3e38, 1],
  ["amax", "f32", 3.39e38, 1],
  ["two-level", "ue4m3", 3.39e38, 3.39e38 / 127 / 448],
])(
  "under %s with %s, the spare negative integer does not lower a scale",
  ([scaleRule, scale, ...numbers]) => {
    const text = `blocks: [{ name: b, element: i8, scale: ${scale}, scaleRule: ${scaleRule} }]`;
    const [block] = loadSpecs([{ path: "b.yaml", text }])[0].blocks;
    const [amax, tensorScale] = numbers.map(Math.fround);
    const run = interpret(block, METHODS[0]);
    for (const value of [amax, -amax]) {
      const [result] = run.dequantize(run.quantize([value], tensorScale), tensorScale).map(floatOf);
      expect(result / value).toBeCloseTo(1, scale === "ue8m0" ? 1 : 5);
    }
  },
);
