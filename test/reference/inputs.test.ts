import { expect, test } from "vitest";
import { referenceCast, testInputs } from "../../generator/reference/index.ts";
import { castBetween } from "../support/specs.ts";

test("a source of up to 16 bits is tried on every code", () => {
  expect(new Set(testInputs(castBetween("bf16", "e4m3"))).size).toBe(2 ** 16);
});

test.for([
  ["f32", "e4m3", "nearest-even"],
  ["f32", "ue8m0", "toward-positive"],
  ["f64", "e5m2", "nearest-away"],
  ["f64", "e2m1", "toward-zero"],
  ["f32", "u8", "nearest-zero"],
  ["i64", "e5m2", "nearest-even"],
])("%s to %s, %s: the result changes only between adjacent inputs", ([from, to, rounding]) => {
  const cast = castBetween(from, to, { rounding });
  const inputs = testInputs(cast);
  const results = inputs.map((code) => referenceCast(cast, code));
  const steps = [...inputs.keys()].filter((at) => at > 0 && results[at] !== results[at - 1]);
  expect(steps.length).toBeGreaterThan(10);
  expect(steps.filter((at) => inputs[at] - inputs[at - 1] !== 1n)).toEqual([]);
});

test("a wide source is tried on its special values", () => {
  const specials = [0n, 1n, 0x7fffffn, 0x7f7fffffn, 0x7f800000n, 0x7f800001n, 0x7fc00000n];
  const inputs = [...testInputs(castBetween("f32", "i32"))];
  expect(inputs).toEqual(
    expect.arrayContaining(specials.flatMap((code) => [code, code + 2n ** 31n])),
  );
});
