/** The algorithms on many more random types than could be compiled, and the facts about each. */
import { describe, expect, test } from "vitest";
import { operationProgram } from "../../generator/algorithms/operations.ts";
import { factsOf } from "../../generator/emit/types/facts.ts";
import { canComputeInF32 } from "../../generator/algorithms/through-f32.ts";
import { evaluator } from "../../generator/ir/evaluate.ts";
import { BINARY32, codeBits } from "../../generator/model/format.ts";
import { conversionAs, conversionFrom, OPERATIONS } from "../../generator/model/type.ts";
import { operationsOf } from "../../generator/model/type.ts";
import { referenceCast } from "../../generator/reference/index.ts";
import { testCodes, testPairs, testTriples } from "../../generator/reference/operands.ts";
import { operandOf, referenceOperation } from "../../generator/reference/operations.ts";
import { Dice } from "../support/draw.ts";
import { drawTypeSpec, seedOr, typesOf } from "./support.ts";

const dice = new Dice(seedOr(6));
const COUNT = 32;

function sampled(inputs, count) {
  const length = Math.min(count, inputs.length);
  return Array.from({ length }, (_, at) => {
    const input = length === inputs.length ? inputs[at] : dice.pick(inputs);
    return [BigInt.asUintN(32, input), input >> 32n];
  });
}

function numberOf(type, code) {
  const bits = referenceCast(conversionAs(type, "f64"), BigInt(code));
  return new Float64Array(BigUint64Array.of(bits).buffer)[0];
}

const isSmallFloat = (format) => format.kind === "float" && codeBits(format) <= 16;
const specs = Array.from({ length: COUNT }, (_, index) =>
  drawTypeSpec(dice, "drawn", index % 4 === 0 ? undefined : isSmallFloat),
);

// Sums and products of these take two words or three, and their quotients are estimated.
const isWideFloat = (format) => format.kind === "float" && format.mantissaBits >= 14;
const isInteger = (format) => format.kind === "integer";
const others = [isWideFloat, isInteger].flatMap((accepts) =>
  Array.from({ length: COUNT / 2 }, () => drawTypeSpec(dice, "drawn", accepts)),
);

describe.each([...specs, ...others].map((spec) => JSON.stringify(spec)))("%s", (text) => {
  const [type] = typesOf(JSON.parse(text));
  const { format } = type;

  test("every operation gives the reference's bits", () => {
    const operands = [
      sampled(testCodes(format), 256),
      sampled(testPairs(format), 256),
      testTriples(format).filter(() => dice.oneIn(3)),
    ];
    for (const operation of operationsOf(format)) {
      const [ours, reference] = [
        evaluator(operationProgram(type, operation)),
        referenceOperation(type, operation),
      ];
      const wrong = operands[OPERATIONS[operation].operands - 1].find((codes) => {
        const expected = reference(...codes.map((code) => operandOf(format, code)));
        return ours(codes.map(Number))[0] !== Number(expected);
      });
      expect(wrong, operation).toBeUndefined();
    }
  });

  if (codeBits(format) > 10) return;
  test("its facts and neighbours agree with its values", () => {
    const facts = Object.fromEntries(
      factsOf(type).map(({ name, text }) => [
        name,
        JSON.parse(text.startsWith("0x") ? `${+text}` : text),
      ]),
    );
    const codes = Array.from(testCodes(format), Number);
    const values = codes.map((code) => numberOf(type, code));
    const finite = values.filter(Number.isFinite);
    expect([facts.lowest_value + 0, facts.max_value]).toEqual([
      Math.min(...finite) + 0,
      Math.max(...finite),
    ]);
    for (const limit of ["max", "lowest", "min_normal", "min_subnormal"]) {
      const code = facts[`${limit}_code`];
      expect(code === undefined ? code : numberOf(type, code), limit).toBe(facts[`${limit}_value`]);
    }
    if (format.kind === "float") {
      const least = Math.min(...finite.filter((value) => value > 0));
      expect(facts.min_subnormal_value ?? facts.min_normal_value).toBe(least);
      expect(facts.has_nan).toBe(values.some(Number.isNaN));
      expect(facts.has_infinity).toBe(values.includes(Infinity));
      if (facts.has_nan) expect(numberOf(type, facts.nan_code)).toBeNaN();
      if (facts.has_infinity) expect(numberOf(type, facts.infinity_code)).toBe(Infinity);
      expect("epsilon_code" in facts).toBe(values.includes(facts.epsilon));
    }

    const line = [...new Set(values.filter((value) => !Number.isNaN(value)))].sort((a, b) => a - b);
    for (const [operation, step] of [
      ["next_up", 1],
      ["next_down", -1],
    ]) {
      const next = evaluator(operationProgram(type, operation));
      const reached = codes.map((code) => numberOf(type, next([code])[0]) + 0);
      const neighbour = (value) =>
        Number.isNaN(value) ? NaN : (line[line.indexOf(value) + step] ?? value);
      expect(reached).toEqual(values.map((value) => neighbour(value) + 0));
    }
  });
});

describe("arithmetic through f32, as a CUDA device does it", () => {
  const IN_F32 = {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => a * b,
    div: (a, b) => a / b,
  };
  const floats = new Float32Array(2);
  const words = new Uint32Array(floats.buffer);

  function firstDifference(type, pairs) {
    const [widen, narrow] = [conversionAs(type, "f32"), conversionFrom(type, "f32")];
    for (const [operation, operate] of Object.entries(IN_F32)) {
      const reference = referenceOperation(type, operation);
      for (const pair of pairs) {
        words.set(pair.map((code) => Number(referenceCast(widen, code))));
        floats[0] = operate(floats[0], floats[1]);
        const expected = reference(...pair.map((code) => operandOf(type.format, code)));
        if (referenceCast(narrow, BigInt(words[0])) !== expected) return { operation, pair };
      }
    }
  }

  const drawn = specs.map(({ formats, types }) => {
    const [type] = typesOf({ formats, types });
    return { ...type, rounding: "nearest-even", nan: "canonical" };
  });
  const named = typesOf({ types: [{ format: "f16" }, { format: "bf16" }, { format: "e5m2fnuz" }] });

  test("gives the reference's bits wherever it is chosen", () => {
    expect(named.every(canComputeInF32)).toBe(true);
    const chosen = [...named, ...drawn.filter(canComputeInF32)];
    for (const type of chosen) {
      const pairs = sampled(testPairs(type.format), named.includes(type) ? 1000 : 200);
      expect(firstDifference(type, pairs), JSON.stringify(type.format)).toBeUndefined();
    }
  });

  test.each([
    ["has too much precision", { exponentBits: 4, mantissaBits: 12, bias: 7, signed: false }, {}],
    ["reaches f32's smallest step", { mantissaBits: 7, bias: 142 }, {}],
    ["keeps finite overflows finite", { mantissaBits: 7 }, { overflow: "saturate-propagate" }],
    ["rounds otherwise", { mantissaBits: 7 }, { rounding: "toward-zero" }],
  ])("is not chosen for a type that %s, where it would be wrong", (_, facts, options) => {
    const type = { ...named[0], format: { ...BINARY32, name: "own", ...facts }, ...options };
    expect(canComputeInF32(type)).toBe(false);
    const pairs = sampled(testPairs(type.format), Infinity);
    expect(firstDifference(type, pairs)).toBeDefined();
  });
});
