/** The TypeScript arrays, held to what a typed array does with the same calls. */
import { inspect } from "node:util";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { importFresh } from "../../templates/golden/support/modules.ts";
import { scratchFiles, seedOr } from "./support.ts";

const SPEC = {
  formats: { u3: { integerBits: 3, signed: false }, i13: { integerBits: 13, signed: true } },
  types: [
    { format: "u3" },
    { format: "i13" },
    { format: "e2m1", name: "nibble", packing: "high-first" },
    { format: "e3m2", packing: "padded" },
    { format: "i8" },
    { format: "f16" },
  ],
};

const files = scratchFiles(SPEC, { targets: ["ts"] });
let ours;
beforeAll(async () => void (ours = await importFresh(files)));

const position = fc.oneof(
  { arbitrary: fc.integer({ min: -20, max: 220 }), weight: 6 },
  fc.constantFrom(undefined, NaN, 1.5, -0.5, Infinity, -Infinity, 2 ** 32, 2 ** 32 + 1),
);
const value = fc.integer({ min: -40, max: 40 }).map((quarters) => quarters / 4);
const step = fc.record({
  kind: fc.constantFrom("set", "fill", "bulk", "copy", "slice", "subarray"),
  first: position,
  second: position,
  value,
});

function outcome(action) {
  try {
    action();
  } catch (error) {
    return error.name;
  }
}

describe.each([
  ["U3", "u3"],
  ["I13", "i13"],
  ["Nibble", "nibble"],
  ["E3m2", "e3m2"],
  ["I8", "i8"],
  ["F16", "f16"],
])("%sArray", (className, name) => {
  test("follows a Float64Array of rounded values through any calls on any views", () => {
    const round = (number) => ours[`${name}Decode`](ours[`${name}Encode`](number));
    const initial = fc.array(value, { maxLength: 220, size: "max" });
    const property = fc.property(initial, fc.array(step, { minLength: 6 }), (values, steps) => {
      const whole = ours[`${className}Array`].from(values);
      const wholeModel = Float64Array.from(values, round);
      let [view, model] = [whole, wholeModel];
      for (const { kind, first, second, value } of steps) {
        const offset = Math.trunc(Math.abs(first) % 12) || 0;
        if (kind === "set") {
          view.set(first ?? 0, value);
          model[first ?? 0] = round(value);
          expect(view.get(first ?? 0)).toBe(model[first ?? 0]);
          expect(view.at(second)).toBe(model.at(second));
        } else if (kind === "fill") {
          expect(view.fill(value, first, second)).toBe(view);
          // Against the standard, V8 ignores the end when the start is undefined.
          model.fill(round(value), first ?? 0, second);
        } else if (kind === "bulk") {
          const source = Float32Array.from(values.slice(second), (each) => each * value);
          const expected = outcome(() => model.set(Array.from(source, round), offset));
          expect(outcome(() => view.set(source, offset))).toBe(expected);
        } else if (kind === "copy") {
          const expected = outcome(() => model.set(wholeModel.subarray(second), offset));
          expect(outcome(() => view.set(whole.subarray(second), offset))).toBe(expected);
        } else if (kind === "slice") {
          const copy = view.slice(first, second);
          expect([...copy]).toEqual([...model.slice(first, second)]);
          copy.fill(value);
        } else {
          [view, model] = [view, model].map((each) => each.subarray(offset, second));
        }
        expect(view.toFloat32Array().join()).toBe(model.join());
        expect(whole.toFloat64Array().join()).toBe(wholeModel.join());
      }
    });
    fc.assert(property, { seed: seedOr(6), numRuns: 40 });
  });
});

test("a view over a buffer starts at a byte, and a subarray at any bit", () => {
  const bytes = Uint8Array.of(0xff, 0b10_001_000, 0b1_100_011_0, 0b111_110_10);
  const array = new ours.U3Array(bytes.buffer, 1);
  expect([...array]).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
  expect(array.subarray(3, 6)).toMatchObject({ byteOffset: 2, bitOffset: 1, byteLength: 2 });
  expect(array.buffer).toBe(bytes.buffer);

  const shared = new SharedArrayBuffer(4);
  new ours.F16Array(shared, 2, 1).set(0, 1);
  expect([...new Uint16Array(shared)]).toEqual([0, 0x3c00]);
});

test("an element beyond the length is out of range, even within the last byte", () => {
  const bytes = new Uint8Array(1);
  const array = new ours.NibbleArray(bytes.buffer, 0, 1);
  for (const index of [1, -1, 0.5, NaN, 2 ** 32]) array.set(index, 6);
  expect([array.get(1), bytes[0]]).toEqual([undefined, 0]);
  array.setCode(0, 0xff);
  expect(bytes[0]).toBe(0xf0);
});

test.each([
  [() => new ours.U3Array(-1), /length must be a whole number/],
  [() => new ours.U3Array(new ArrayBuffer(3), 4), /byteOffset .* from 0 to 3, not 4/],
  [() => new ours.U3Array(new ArrayBuffer(3), 0, 9), /length .* from 0 to 8, not 9/],
  [() => new ours.F16Array(new ArrayBuffer(4), 1), /multiple of 2/],
  [() => new ours.U3Array(2).set([1, 2], 1), /offset .* from 0 to 0, not 1/],
])("bad arguments are a RangeError: %s", (action, message) => {
  expect(action).toThrow(RangeError);
  expect(action).toThrow(message);
});

test("it is made from any iterable or array, with one rounding", () => {
  const { F16Array, E3m2Array } = ours;
  const aboveTie = 1 + 2 ** -11 + 2 ** -40;
  expect([...F16Array.of(aboveTie)]).toEqual([1 + 2 ** -10]);
  expect([...F16Array.from(new Set([1, 2]))]).toEqual([1, 2]);
  expect([...F16Array.from({ length: 2 }, (_, index) => index / 4)]).toEqual([0, 0.25]);
  expect([...new F16Array(Int8Array.of(-3))]).toEqual([-3]);
  expect([...new E3m2Array(F16Array.of(1.1, 1000)).entries()]).toEqual([
    [0, 1],
    [1, 28],
  ]);
});

test("a slice keeps a NaN's bits", () => {
  const array = new ours.F16Array(Uint16Array.of(0, 0xfd01).buffer);
  expect(array.slice(1).getCode(0)).toBe(0xfd01);
});

test("console.log shows values, and cuts a long array short", () => {
  expect(inspect(ours.NibbleArray.of(0.5, -0, 6))).toBe("NibbleArray(3) [ 0.5, -0, 6 ]");
  const long = inspect(new ours.U3Array(1000), { maxArrayLength: 2 });
  expect(long).toBe("U3Array(1000) [ 0, 0, ... 998 more items ]");
});

test("no decimal with fewer digits reads back as the same f16", () => {
  const { f16Decode, f16Encode, f16ToString } = ours;
  const digitsOf = (text) =>
    Number(text)
      .toExponential()
      .replace(/e.*|\./g, "").length;
  const fewest = new Uint8Array(0x7c00).fill(5);
  for (let exponent = -11; exponent <= 4; exponent++) {
    for (let digits = 1; digits < 10_000; digits++) {
      const code = f16Encode(Number(`${digits}e${exponent}`));
      fewest[code] = Math.min(fewest[code], digitsOf(digits));
    }
  }
  const wrong = Array.from(fewest.keys()).filter((code) => {
    const text = f16ToString(code);
    return f16Encode(Number(text)) !== code || digitsOf(text) !== fewest[code];
  });
  expect(wrong.map(f16Decode)).toEqual([]);
  expect([0x8000, 0xfc00, 0x7e00].map(f16ToString)).toEqual(["-0", "-Infinity", "NaN"]);
});
