/** One group for each kind of fault that converters are known for, with results worked out by hand. */
import { describe, expect, test } from "vitest";
import { referenceCast } from "../../generator/reference/index.ts";
import { testEverywhere } from "../support/scratch.ts";
import { builtIn, castBetween, named } from "../support/specs.ts";

// Each row: source, target, options, then "input:result" in hex.
const PITFALLS = {
  "double rounding": [
    // 2 + 2^-10 is a tie in f16; the last bit of the f64 lifts it, unless f32 drops it first.
    ["f64", "f16", {}, "4000020000000001:4001 4000020000000000:4000"],
    ["f64", "f16", { via: builtIn("f32") }, "4000020000000001:4000"],
    // 2^40 + 2^32 is a tie in bf16.
    ["i64", "bf16", {}, "10100000001:5381 10100000000:5380"],
  ],
  "lost sticky bits": [
    // 2^-10 is half of e4m3's smallest value.
    ["f32", "e4m3", {}, "3a800000:00 3a800001:01 ba800001:81"],
    ["u64", "f32", {}, "8000008000000000:5f000000 8000008000000001:5f000001"],
  ],
  "tie rule": [
    // 0.25, 0.75, 2.5, 3.5 and 5 lie midway between e2m1 values.
    ["f32", "e2m1", {}, "3e800000:0 3f400000:2 40200000:4 40600000:6 40a00000:6"],
    ["f32", "e2m1", { rounding: "nearest-away" }, "3e800000:1 40200000:5 c0a00000:f"],
    ["f32", "e2m1", { rounding: "nearest-zero" }, "3f400000:1 40600000:5 c0600000:d"],
    // Without mantissa bits the even code wins: 1.5 and 3 both give 2.
    ["f32", "ue8m0", {}, "3fc00000:80 40400000:80"],
  ],
  "lost carry": [
    // Into the next binade, from the subnormals into the normals, and into infinity.
    ["f32", "f16", {}, "407fffff:4400 387fffff:0400 477ff000:7c00 477fefff:7bff"],
    ["f64", "f32", {}, "3fffffffffffffff:40000000"],
  ],
  "wrong rounding mode": [
    // The f32 just beyond 1 and -1, then the smallest f32.
    ["f32", "bf16", { rounding: "toward-positive" }, "3f800001:3f81 bf800001:bf80 1:0001"],
    ["f32", "bf16", { rounding: "toward-negative" }, "3f800001:3f80 bf800001:bf81 1:0000"],
    ["f32", "bf16", { rounding: "to-odd" }, "3f800001:3f81 3f81ffff:3f81 3f800000:3f80"],
    ["i32", "bf16", {}, "1ff:4400 107:4384"],
  ],
  "special values": [
    // A NaN with a low payload must not be truncated to infinity.
    ["f32", "bf16", { rounding: "half-ulp-truncate" }, "7f800001:7fff ffffffff:7fff"],
    // The code of -0 is this format's NaN.
    ["f32", "e4m3fnuz", {}, "80000000:00 80000001:00 7fc00000:80"],
    // e4m3's top exponent holds numbers: 256 and 448.
    ["e4m3", "f16", {}, "78:5c00 7e:5f00 7f:7fff"],
  ],
  subnormals: [
    ["f16", "f32", {}, "0001:33800000 83ff:b87fc000"],
    // ue8m0's smallest value, 2^-127, is subnormal in f32.
    ["ue8m0", "f32", {}, "00:00400000 01:00800000"],
  ],
  "overflow policy": [
    ["f32", "e5m2", { overflow: "saturate" }, "7f800000:7b ff7fffff:fb"],
    ["f32", "e5m2", { overflow: "saturate-propagate" }, "7f800000:7c ff7fffff:fb"],
    ["f32", "f16", { rounding: "toward-zero" }, "7f7fffff:7bff ff800000:fc00"],
    ["i32", "i4", {}, "9:7 fffffff7:8 80000000:8"],
    ["i32", "i4", { overflow: "wrap" }, "9:9 fffffff7:7"],
  ],
};

const conversions = Object.entries(PITFALLS).flatMap(([kind, rows]) =>
  rows.map(([from, to, options, pairs], index) => {
    const column = (at) =>
      BigUint64Array.from(pairs.split(" "), (pair) => BigInt(`0x${pair.split(":")[at]}`));
    return {
      ...named(`${kind.replaceAll(" ", "_")}${index}`, castBetween(from, to, options), [2]),
      title: `${kind}: ${from} to ${to}, ${pairs}`,
      cases: () => ({ inputs: column(0), results: column(1) }),
    };
  }),
);

describe("the reference", () => {
  for (const conversion of conversions) {
    test(conversion.title, () => {
      const { inputs, results } = conversion.cases();
      expect(inputs.map((code) => referenceCast(conversion, code))).toEqual(results);
    });
  }
});

describe("generated code", () => void testEverywhere(conversions));
