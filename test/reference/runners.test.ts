/** The golden runners pack and draw in fast arithmetic; the reference says what they must give. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compressColumn } from "../../generator/emit/golden/columns.ts";
import { casesFor, factsOf } from "../../generator/emit/golden/subjects.ts";
import { storageOf } from "../../generator/model/storage.ts";
import { packCodes, randomWord, testInputs, unpackCodes } from "../../generator/reference/index.ts";
import { expandColumn } from "../../templates/golden/support/columns.ts";
import { verify } from "../../templates/golden/support/conversions/trial.ts";
import { arrayLayout, readCode, writeCodes } from "../../templates/golden/support/layout.ts";
import { randomWords } from "../../templates/golden/support/random.ts";
import { Dice, drawConversion } from "../support/draw.ts";
import { builtIn, castBetween, named } from "../support/specs.ts";

test("the random words are those that the docs list", () => {
  const page = readFileSync(new URL("../../docs/conversions.md", import.meta.url), "utf8");
  const rows = [...page.matchAll(/^\| (\d+) +\| (\d+) +\| `(\w{8})` \|$/gm)];
  expect(rows.length).toBe(4);
  for (const [, seed, index, word] of rows) {
    expect(randomWord(Number(seed), BigInt(index))).toBe(parseInt(word, 16));
  }
});

test.for([0, 2 ** 32 - 20, 2 ** 53 - 100])("the runners' random words from index %i", (start) => {
  const expected = Array.from({ length: 40 }, (_, at) =>
    randomWord(0xfedcba98, BigInt(start + at)),
  );
  expect([...randomWords(0xfedcba98, start, 40)]).toEqual(expected);
});

test.for([
  ["e2m1", "dense", [0x21, 0x03]],
  ["e2m1", "padded", [0x01, 0x02, 0x03]],
  ["e2m1", "high-first", [0x12, 0x30]],
  ["u2", "high-first", [0b01101100]],
  ["e3m2", "dense", [0b10000001, 0b00110000, 0]],
])("the codes 1, 2 and 3 of %s, %s", ([format, packing, bytes]) => {
  const storage = storageOf(builtIn(format), packing);
  expect([...packCodes(storage, [1n, 2n, 3n])]).toEqual(bytes);
  expect(unpackCodes(storage, Uint8Array.from(bytes), 3)).toEqual([1n, 2n, 3n]);
});

test("the runners pack random formats as the reference does", () => {
  const dice = new Dice(5);
  for (let trial = 0; trial < 40; trial++) {
    const conversion = drawConversion(dice, "drawn");
    const inputs = testInputs(conversion);
    const codes = new BigUint64Array(37).map(() => dice.pick(inputs));
    const layout = arrayLayout(factsOf(conversion, false).from);
    const bytes = new Uint8Array(layout.byteLength(codes.length));
    writeCodes(bytes, layout, codes, 0, layout.slotBits);
    expect(bytes).toEqual(packCodes(storageOf(conversion.from, conversion.packing.from), codes));
    expect(codes.map((_, at) => readCode(bytes, layout, at))).toEqual(codes);
  }
});

test("columns of vectors read back as they were written", () => {
  const dice = new Dice(6);
  for (let trial = 0; trial < 20; trial++) {
    const conversion = drawConversion(dice, "drawn");
    const { inputs, results, stochastic } = casesFor(conversion, testInputs(conversion));
    for (const column of Object.values({ inputs, results, ...stochastic })) {
      expect(expandColumn(compressColumn(column)).join()).toBe(column.join());
    }
  }
});

test("the results of all 65,536 codes of f16 take under a kilobyte", () => {
  const cast = castBetween("f16", "bf16");
  expect(compressColumn(casesFor(cast, testInputs(cast)).results).length).toBeLessThan(1000);
});

test("a verdict names the failing input, and sees spare bits and lengths", () => {
  const subject = factsOf(named("shrink", castBetween("f16", "e2m1")), false);
  const batch = {
    inputs: BigUint64Array.of(0n, 0x3c00n, 0x4000n),
    results: BigUint64Array.of(0n, 2n, 4n),
  };
  const trial = { subject, label: "shrink", batch, to: arrayLayout(subject.to) };
  const verdict =
    (...bytes) =>
    () =>
      verify(trial, Uint8Array.from(bytes));
  expect(verdict(0x20, 0x04)).not.toThrow();
  expect(verdict(0x30, 0x04)).toThrow("shrink: input 0x3c00 gave 0x3, expected 0x2");
  expect(verdict(0x20, 0x14)).toThrow("byte 1 is 0x14, expected 0x4");
  expect(verdict(0x20)).toThrow("gave 1 bytes, expected 2");
});
