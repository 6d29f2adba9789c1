/** The reference's fma and integer arithmetic, against C's and the engine's. */
import { describe, expect, test } from "vitest";
import { defaultCast } from "../../generator/model/conversion.ts";
import { BINARY32, BINARY64, integerRange } from "../../generator/model/format.ts";
import { decode, referenceCast } from "../../generator/reference/index.ts";
import { testPairs, testTriples } from "../../generator/reference/operands.ts";
import { operandOf, referenceOperation } from "../../generator/reference/operations.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { cudaHost } from "../../templates/golden/support/machines.ts";
import { builtIn } from "../support/specs.ts";
import { GENERATED, runCpp } from "../types/support.ts";

function reference(format, operation, options = {}) {
  const operate = referenceOperation(
    { ...defaultCast(format, format), format, ...options },
    operation,
  );
  return (codes) => operate(...codes.map((code) => operandOf(format, code)));
}

function numberOf(format, code) {
  const bits = referenceCast(defaultCast(format, BINARY64), code);
  return new Float64Array(BigUint64Array.of(bits).buffer)[0];
}

function codeOf(format, value) {
  const [bits] = new BigUint64Array(Float64Array.of(value).buffer);
  return referenceCast(defaultCast(BINARY64, format), bits);
}

describeBackend(cudaHost, "the reference's fma", () => {
  const MODES = {
    "nearest-even": "FE_TONEAREST",
    "toward-zero": "FE_TOWARDZERO",
    "toward-positive": "FE_UPWARD",
    "toward-negative": "FE_DOWNWARD",
  };

  test("is C's fmaf under each of its roundings", async () => {
    const triples = testTriples(BINARY32);
    const source = `#include <cfenv>
      #include <cmath>
      #include <cstdio>
      #include <cstring>
      const unsigned codes[][3] = {${triples.map((codes) => `{${codes.join("u, ")}u}`).join(",\n")}};
      // The compiler must not fold a call, or move it across a change of mode.
      float (*volatile fused)(float, float, float) = fmaf;
      int main() {
        const int modes[] = {${Object.values(MODES)}};
        for (const int mode : modes) {
          std::fesetround(mode);
          for (const auto& triple : codes) {
            float x[3];
            std::memcpy(x, triple, sizeof x);
            const float result = fused(x[0], x[1], x[2]);
            unsigned bits;
            std::memcpy(&bits, &result, sizeof bits);
            std::printf("%u\\n", bits);
          }
        }
      }`;
    const anyNan = (code) => (decode(BINARY32, code).kind === "nan" ? "NaN" : code);
    const theirs = (await runCpp(GENERATED, source)).trim().split("\n").map(BigInt);
    const ours = Object.keys(MODES).flatMap((rounding) =>
      triples.map(reference(BINARY32, "fma", { rounding })),
    );
    expect(ours.map(anyNan)).toEqual(theirs.map(anyNan));
  });
});

test.for(["e4m3", "e4m3fnuz", "ue4m3", "e3m2", "e2m1"])(
  "fma in %s rounds the exact double",
  (name) => {
    const format = builtIn(name);
    const fma = reference(format, "fma");
    const wrong = testTriples(format).filter((codes) => {
      const [a, b, c] = codes.map((code) => numberOf(format, code));
      return fma(codes) !== codeOf(format, a * b + c);
    });
    expect(wrong).toEqual([]);
  },
);

test.for(["f16", "bf16", "tf32"])("the triples of %s catch an fma that rounds twice", (name) => {
  const format = builtIn(name);
  const fma = reference(format, "fma");
  const caught = (impostor) =>
    testTriples(format).filter(
      (codes) =>
        fma(codes) !== codeOf(format, impostor(...codes.map((code) => numberOf(format, code)))),
    ).length;
  expect(caught((a, b, c) => numberOf(format, codeOf(format, a * b)) + c)).toBeGreaterThan(50);
  expect(caught((a, b, c) => Math.fround(a * b + c))).toBeGreaterThan(5);
});

test("the first NaN operand of fma comes before later ones, and before an invalid product", () => {
  const fma = reference(builtIn("f16"), "fma", { nan: "payload" });
  expect(fma([0x7c02n, 0x7c03n, 0x7c04n])).toBe(0x7c02n);
  expect(fma([0n, 0xfc03n, 0x7c04n])).toBe(0xfc03n);
  expect(fma([0n, 0x7c00n, 0xfc04n])).toBe(0xfc04n);
});

describe.for(["i4", "u4", "i16", "i32", "u32"])("arithmetic in %s", (name) => {
  const format = builtIn(name);
  const { min, max } = integerRange(format);
  const valueOf = (code) => (code > max ? code - 2n ** BigInt(format.bits) : code);
  const pairs = Array.from(testPairs(format), (pair) => [BigInt.asUintN(32, pair), pair >> 32n]);
  // Out of every range, and a multiple of every modulus.
  const infinity = 2n ** 64n;
  const EXACT = {
    neg: (a) => -a,
    abs: (a) => (a < 0n ? -a : a),
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => a * b,
    div: (a, b) => (b !== 0n ? a / b : a === 0n ? 3n : a * infinity),
    fma: (a, b, c) => a * b + c,
  };
  const LIMITS = { wrap: (x) => x, saturate: (x) => (x < min ? min : x > max ? max : x) };

  test.for(Object.keys(LIMITS))("is BigInt's, under %s", (overflow) => {
    for (const [operation, exact] of Object.entries(EXACT)) {
      const ours = reference(format, operation, { overflow, nan: { positive: 3n, negative: 5n } });
      const wrong = (operation === "fma" ? testTriples(format) : pairs).find(
        (codes) =>
          ours(codes) !==
          BigInt.asUintN(format.bits, LIMITS[overflow](exact(...codes.map(valueOf)))),
      );
      expect(wrong, operation).toBeUndefined();
    }
  });
});
