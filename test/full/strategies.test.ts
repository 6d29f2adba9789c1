// Interpreting programs is far quicker than compiling them, so this tries many more formats than
// the tests of the backends can. The interpreter also checks every bound that folding relied on.
import fc from "fast-check";
import { expect, test } from "vitest";
import { scalarProgram, wordCount } from "../../generator/algorithms/convert.ts";
import { evaluator } from "../../generator/ir/evaluate.ts";
import { lowerForSimd } from "../../generator/ir/lower.ts";
import {
  NAN_RULES,
  OUTSIDE_RULES,
  OVERFLOWS,
  ROUNDINGS,
} from "../../generator/model/conversion.ts";
import { codeBits, NAN_ENCODINGS } from "../../generator/model/format.ts";
import { randomWord, referenceCast, testInputs } from "../../generator/reference/index.ts";
import { builtInFormats, loadSpecs, SpecError } from "../../generator/spec/index.ts";

const often = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 3 }, rare);
const between = (min, max) => fc.noBias(fc.integer({ min, max }));

const float = fc.record({
  exponentBits: between(0, 11),
  mantissaBits: often(between(0, 7), between(0, 32)),
  nanEncoding: fc.constantFrom(...NAN_ENCODINGS),
  signed: often(fc.constant(true), fc.constant(false)),
  hasZero: often(fc.constant(true), fc.constant(false)),
  paddingBits: often(fc.constant(0), between(0, 8)),
  bias: fc.oneof(fc.constant(undefined), between(-40, 160), between(-1000, 1060)),
});
const integer = fc.record({
  integerBits: often(between(1, 32), fc.constant(64)),
  signed: fc.boolean(),
});
const format = fc.oneof(
  { arbitrary: float, weight: 5 },
  { arbitrary: integer, weight: 2 },
  { arbitrary: fc.constantFrom(...builtInFormats().keys()), weight: 2 },
  { arbitrary: fc.constantFrom("f32", "f64"), weight: 2 },
);
const options = fc.record({
  rounding: fc.constantFrom(...ROUNDINGS),
  randomBits: between(1, 32),
  overflow: fc.constantFrom(undefined, ...OVERFLOWS),
  nan: fc.constantFrom(...NAN_RULES, { positive: 0, negative: 1 }),
  outside: fc.constantFrom(...OUTSIDE_RULES),
});

function load(sides, chosen) {
  const given = Object.entries(sides).filter(([, side]) => side !== undefined);
  const own = given.filter(([, side]) => typeof side !== "string");
  const names = given.map(([key, side]) => [key, typeof side === "string" ? side : `own_${key}`]);
  const text = JSON.stringify({
    formats: Object.fromEntries(own.map(([key, side]) => [`own_${key}`, side])),
    conversions: [{ ...Object.fromEntries(names), ...chosen }],
  });
  try {
    return loadSpecs([{ path: "random.json", text }])[0].conversions[0];
  } catch (error) {
    if (error instanceof SpecError) return undefined;
    throw error;
  }
}

function firstMismatch(cast) {
  const programs = {
    integer: scalarProgram(cast),
    simd: lowerForSimd(scalarProgram(cast, "float")),
  };
  const runners = Object.entries(programs).map(([name, program]) => [name, evaluator(program)]);
  const all = testInputs(cast);
  const stride = Math.ceil(all.length / 400) | 1;
  const ends = [0, all.length >> 1, all.length].flatMap((at) => [at - 2, at - 1, at, at + 1]);
  for (const [index, code] of all.entries()) {
    if (index % stride !== 0 && !ends.includes(index)) continue;
    const random = [0, 0xffffffff][index % 5] ?? randomWord(1, BigInt(index));
    const expected = referenceCast(cast, code, random);
    const noisy = code | (BigInt(random) << BigInt(codeBits(cast.from)));
    const words = [noisy, noisy >> 32n].map((word) => Number(BigInt.asUintN(32, word)));
    for (const [name, run] of runners) {
      const [low, high = 0] = run([...words.slice(0, wordCount(cast.from)), random]);
      const actual = BigInt(low) | (BigInt(high) << 32n);
      if (actual !== expected) return { name, code, random, expected, actual };
    }
  }
  return undefined;
}

test("both strategies match the reference on random formats and options", () => {
  const via = fc.oneof({ arbitrary: fc.constant(undefined), weight: 12 }, format);
  fc.assert(
    fc.property(fc.record({ from: format, to: format, via }), options, (sides, chosen) => {
      const cast = load(sides, chosen);
      fc.pre(cast !== undefined);
      expect(firstMismatch(cast)).toBeUndefined();
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 600) },
  );
}, 900_000);
