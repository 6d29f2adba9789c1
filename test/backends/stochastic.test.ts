import { beforeAll, describe, expect, test } from "vitest";
import { importFresh } from "../../templates/golden/support/modules.ts";
import { scratchSuite } from "../support/scratch.ts";
import { castBetween, named } from "../support/specs.ts";

const stochastic = (to, randomBits) =>
  castBetween("f32", to, { rounding: "stochastic", randomBits, overflow: "saturate" });

describe("stochastic rounding", () => {
  const suite = scratchSuite(
    [
      ...[
        ["bf16", 16],
        ["e4m3", 12],
        ["e2m1", 1],
        ["ue8m0", 8],
        ["i8", 5],
      ].flatMap(([to, bits]) => [
        named(`to_${to}`, stochastic(to, bits)),
        named(`from_${to}`, castBetween(to, "f32")),
      ]),
    ],
    { targets: ["ts"] },
  );
  let generated;
  beforeAll(async () => void (generated = await importFresh(suite)));

  // `step` is the distance between the target's values on either side of the input.
  test.for([
    { to: "Bf16", bits: 16, value: Math.PI, step: 2 ** -6 },
    { to: "Bf16", bits: 16, value: -3e-40, step: 2 ** -133 },
    { to: "E4m3", bits: 12, value: -1.9999, step: 2 ** -3 },
    { to: "E4m3", bits: 12, value: 1e-4, step: 2 ** -9 },
    { to: "E4m3", bits: 12, value: 448, step: 32 },
    { to: "E2m1", bits: 1, value: 5, step: 2 },
    { to: "E2m1", bits: 1, value: 0.4, step: 0.5 },
    { to: "Ue8m0", bits: 8, value: 100.3, step: 64 },
    { to: "I8", bits: 5, value: -17.3, step: 1 },
  ])(
    "the mean of $value in $to is the input, cut to $bits more bits",
    ({ to, bits, value, step }) => {
      const input = Math.fround(value);
      let sum = 0;
      for (let random = 0; random < 2 ** bits; random++) {
        sum += generated[`from${to}`](generated[`to${to}`](input, random));
      }
      const precision = step / 2 ** bits;
      expect(sum / 2 ** bits).toBe(Math.trunc(input / precision) * precision);
    },
  );

  test("an array gives the same bits however it is cut", () => {
    const src = Float32Array.from({ length: 5000 }, (_, at) => 100 * Math.sin(at));
    const startIndex = 2 ** 32 - 2500;
    const pieces = new Uint8Array(src.length);
    const cuts = [0, 1, 4, 131, 260, 2499, 2501, 4999, 5000];
    for (const [piece, end] of cuts.slice(1).entries()) {
      const start = cuts[piece];
      const options = { seed: 7, startIndex: startIndex + start };
      generated.toE4m3Array(src.subarray(start, end), pieces.subarray(start, end), options);
    }
    expect(pieces).toEqual(generated.toE4m3Array(src, undefined, { seed: 7, startIndex }));
  });

  test("an array rounds up as often as it should, whatever its neighbour or another seed did", () => {
    const count = 2 ** 18;
    const src = new Float32Array(count).fill(0.25);
    const [first, second] = [1, 2].map((seed) => generated.toI8Array(src, undefined, { seed }));
    const share = (holds) => first.filter(holds).length / count;
    // Five standard deviations of these shares are below 0.005.
    expect(share((up) => up)).toBeCloseTo(1 / 4, 2);
    expect(share((up, at) => up && first[at + 1])).toBeCloseTo(1 / 16, 2);
    expect(share((up, at) => up && second[at])).toBeCloseTo(1 / 16, 2);
  });
});
