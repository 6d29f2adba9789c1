/** The rules of docs/conversions.md, on results worked out by hand or by the JavaScript engine. */
import { describe, expect, test } from "vitest";
import { defaultCast } from "../../generator/model/conversion.ts";
import {
  decode,
  encode,
  finite,
  referenceCast,
  testInputs,
} from "../../generator/reference/index.ts";
import { Dice, drawFormat } from "../support/draw.ts";
import { builtIn, castBetween } from "../support/specs.ts";

const f32Bits = (value) => BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]);

test.for([
  ["nearest-even", [2, 2, 4, -2]],
  ["nearest-away", [2, 3, 4, -3]],
  ["nearest-zero", [2, 2, 3, -2]],
  ["toward-zero", [2, 2, 3, -2]],
  ["toward-positive", [3, 3, 4, -2]],
  ["toward-negative", [2, 2, 3, -3]],
  ["to-odd", [3, 3, 3, -3]],
  ["half-ulp-truncate", [2, 3, 4, -3]],
])("%s rounds 2.25, 2.5, 3.5 and -2.5 to %j", ([rounding, expected]) => {
  const cast = castBetween("f32", "i8", { rounding });
  const round = (value) => Number(BigInt.asIntN(8, referenceCast(cast, f32Bits(value))));
  expect([2.25, 2.5, 3.5, -2.5].map(round)).toEqual(expected);
});

test.for([
  ["f32", "f16", { nan: "canonical" }, "7fa55555:7fff ff800001:7fff"],
  ["f32", "f16", { nan: "keep-sign" }, "7fa55555:7fff ff800001:ffff"],
  ["f32", "f16", { nan: "payload" }, "7fa55555:7d2a ff800001:fc01"],
  ["f32", "f16", { nan: "payload-quiet" }, "7fa55555:7f2a ff800001:fe00"],
  ["f32", "e2m1", { nan: "payload" }, "7fc00000:7 ffc00000:f"],
  ["f32", "i8", { nan: "keep-sign" }, "ffc00000:0"],
  ["e4m3fnuz", "f16", { nan: "keep-sign" }, "80:ffff"],
  ["ue8m0", "f16", { nan: "payload" }, "ff:7c01"],
  ["f32", "e4m3", { overflow: "ieee" }, "43e80000:7e 43e80001:7f c3e80001:ff"],
  ["f32", "e4m3", { overflow: "saturate-propagate" }, "ff7fffff:fe ff800000:ff"],
  ["f32", "e4m3", { overflow: "ieee", rounding: "to-odd" }, "7f7fffff:7e 7f800000:7f"],
  ["f32", "f16", { rounding: "toward-positive" }, "7f7fffff:7c00 ff7fffff:fbff"],
  ["f32", "u8", { overflow: "wrap" }, "43960000:2c bf800000:ff 7f800000:0"],
  ["f32", "ue8m0", { rounding: "toward-positive" }, "bfc00000:80 80000000:0 1:0"],
  ["f32", "ue4m3", { outside: "clamp" }, "bf800000:0 ff800000:0"],
  ["f32", "ue4m3", { outside: "nan" }, "80000001:7f 80000000:0"],
  ["f32", "ue8m0", { outside: "nan" }, "0:ff 80000000:ff 1:0"],
  ["f32", "f16", { via: builtIn("i8"), nan: "payload" }, "43960000:57f0 7fa55555:7d2a"],
  ["tf32", "f32", {}, "3f801fff:3f800000 7f801fff:7f800000"],
  ["i4", "i8", {}, "ff7:07 8:f8"],
])("%s to %s with %j: %s", ([from, to, options, pairs]) => {
  const cast = castBetween(from, to, options);
  for (const pair of pairs.split(" ")) {
    const [input, result] = pair.split(":").map((digits) => BigInt(`0x${digits}`));
    expect(referenceCast(cast, input), pair).toBe(result);
  }
});

test("an overflow that the target cannot express is refused", () => {
  const cast = castBetween("f32", "e2m1", { overflow: "ieee" });
  expect(() => referenceCast(cast, f32Bits(100))).toThrow(/e2m1 has no code for an overflow/);
});

describe("against the engine's own arithmetic", () => {
  test("f64 to f32 is Math.fround", () => {
    const cast = castBetween("f64", "f32");
    const inputs = testInputs(cast, { randomCount: 2000 });
    const values = new Float64Array(inputs.buffer);
    const wrong = inputs.filter(
      (code, at) => !Number.isNaN(values[at]) && referenceCast(cast, code) !== f32Bits(values[at]),
    );
    expect([...wrong]).toEqual([]);
  });

  test("a ratio encodes as division rounds it", () => {
    const dice = new Dice(3);
    const policy = castBetween("f64", "f64");
    for (let trial = 0; trial < 500; trial++) {
      const [a, b] = [dice.between(0, 2 ** 31), dice.between(1, 2 ** 31)];
      const [quotient] = new BigUint64Array(Float64Array.of(-a / b).buffer);
      expect(encode(policy.to, finite(true, BigInt(a), BigInt(b)), policy)).toBe(quotient);
    }
  });
});

test("in random formats, every code that is not NaN encodes back to itself", () => {
  const dice = new Dice(4);
  for (let trial = 0; trial < 60; trial++) {
    const format = drawFormat(dice, "drawn");
    const cast = defaultCast(format, format);
    const changed = testInputs(cast).filter(
      (code) => decode(format, code).kind !== "nan" && referenceCast(cast, code) !== code,
    );
    expect([...changed], JSON.stringify(format)).toEqual([]);
  }
});
