/** The prover's pieces on constants, where they fold to plain values and need no solver. */
import { describe, expect, test } from "vitest";
import { defaultCast } from "../../generator/model/conversion.ts";
import { codeBits } from "../../generator/model/format.ts";
import { isRightResult, isViaCode } from "../../generator/proof/relation/conversion.ts";
import { int, variable } from "../../generator/proof/terms.ts";
import { referenceCast, stochasticThreshold, testInputs } from "../../generator/reference/index.ts";
import { Dice, drawConversion } from "../support/draw.ts";
import { castBetween, named, specText } from "../support/specs.ts";
import { subjectIn } from "./support.ts";

test("the relation accepts the reference's result, and no code beside it", () => {
  const dice = new Dice(8);
  for (let index = 0; index < 60; index++) {
    const cast = drawConversion(dice, "drawn");
    const codes = testInputs(cast, { seed: index });
    for (let sample = 0; sample < 12; sample++) {
      const code = dice.pick(codes);
      const random = (stochasticThreshold(cast, code) - dice.between(0, 1)) >>> 0;
      const viaCode = cast.via ? referenceCast(defaultCast(cast.from, cast.via), code) : 0n;
      const inputs = { code: int(code), random: int(random), viaCode: int(viaCode) };
      const right = referenceCast(cast, code, random);
      const step = 1n << BigInt(cast.to.paddingBits ?? 0);
      const flipped = right ^ (1n << BigInt(dice.between(0, codeBits(cast.to))));
      const accepted = [right, right + step, right - step, flipped].filter(
        (result) => isViaCode(cast, inputs).and(isRightResult(cast, inputs, int(result))).value,
      );
      expect(accepted, `${specText([cast])} on ${code}, ${random}`).toEqual([right]);
    }
  }
});

const CONVERSION = named("edited", castBetween("f32", "f16", { rounding: "stochastic" }));
const fileWith = (body, rest = "") =>
  `export function editedBits(a: number, b: number): number {\n${body}\n}\n${rest}`;
const SCRATCH = `const scratchCache = {};
  const scratchViews = () => scratchCache.views ?? createViews();
  function createViews() {
    const f64 = new Float64Array(1);
    return (scratchCache.views = { words: new Uint32Array(f64.buffer), f32: new Float32Array(f64.buffer), f64 });
  }`;
const TABLE = `function entryOf(index) { return index * 0x30000000; }
  const tabled = (cache, entryOf, length, index) => (cache.entries ?? fillTable(cache, entryOf, length))[index];
  function fillTable(cache, entryOf, length) {
    return (cache.entries = new Int32Array(length).map((_, index) => entryOf(index)));
  }
  const own = {};`;
const USES_TABLE = "return tabled(own, entryOf, 8, a & 7);";

describe("the model of JavaScript", () => {
  const EDGES = [
    0,
    1,
    31,
    32,
    2 ** 31 - 1,
    2 ** 31,
    2 ** 32 - 1,
    -1,
    -(2 ** 31),
    -(2 ** 32),
    0x1234567,
  ];
  test.each([
    ...["+", "-", "&", "|", "^", "<<", ">>", ">>>", "&&", "||"].map((op) => `return a ${op} b;`),
    ...["===", "!==", "==", "!=", "<", "<=", ">", ">="].map((op) => `return Number(a ${op} b);`),
    ...["min", "max", "imul"].map((name) => `return Math.${name}(a, b);`),
    "return Math.clz32(a) * -b + ~a + LIMIT + (!a === false ? 1 : 0);",
    "return Number(BigInt.asIntN(40, (BigInt(a) << 32n) | ~BigInt(b)) >> 3n);",
    "return Number(BigInt.asUintN(33, BigInt(a) * BigInt(b) - 0x1_0n) ^ (BigInt(b) & 0xffn));",
    "let c = a; if (a < b) { const a = 3; c += a; } else if (b) return 7; else c >>>= 1; return c;",
    "const { words } = scratchViews(); words[1] = a; if (b) store(words, 0, b); return words[1]!;",
    USES_TABLE,
    "return twice(a) + b;",
  ])("agrees with the engine on %s", (body) => {
    const rest = `const LIMIT = 0x7e; function store(out, at, x) { out[at + 1] = x; }
      const twice = (x) => { return x + x; };\n${SCRATCH}\n${TABLE}`;
    const subject = subjectIn(fileWith(body, rest), CONVERSION);
    const pairs = EDGES.flatMap((a) => EDGES.map((b) => [BigInt(a), BigInt(b)]));
    expect(pairs.map(([a, b]) => subject.run(int(a), int(b)).result.value)).toEqual(
      pairs.map(([a, b]) => subject.replay(a, b)),
    );
  });

  test.each([
    ["return a << b;", "scratch.ts:2: `a << b` shifts by 2147483647"],
    ["return (a * b) | 0;", /scratch.ts:2: `a \* b` is \d+, where numbers are not exact/],
    ["if (a === 0) return 0;", "scratch.ts:1: `editedBits` ends without returning a value"],
    ["const { words } = scratchViews(); return words[0];", "is read before it is written"],
    ["return tabled(own, entryOf, 7, a & 7);", "reads outside its table"],
  ])("sets a condition on %s", (body, fault) => {
    const big = int(2 ** 31 - 1);
    const { conditions } = subjectIn(fileWith(body, `${SCRATCH}\n${TABLE}`), CONVERSION).run(
      big,
      big,
    );
    expect(conditions.find(({ holds }) => !holds.value).fault()).toMatch(fault);
  });

  const USES_SCRATCH = "const { words } = scratchViews(); words[0] = a; return words[0];";
  test.each([
    [2, "return a / 2;"],
    [2, "return a + 0.5;"],
    [2, "return Math.fround(a);"],
    [2, "return a + 1n;"],
    [2, "return a +;"],
    [2, "for (;;) return a;"],
    [2, "let c = a; c++; return c;"],
    [2, "let c = a; return (c = 1);"],
    [2, "const c = a; c = 1; return c;"],
    [2, "const a = 1; return a;"],
    [2, "{ const c = a; const a = 1; return c; }"],
    [2, "return a; var c = 1;"],
    [2, "return Math.min(a, b); function Math() {}"],
    [2, "return TABLE[a & 1];", "const TABLE = [1, 2];"],
    [1, "return editedBits(a, b);"],
    [1, "return a > b;"],
    [2, "return Math.min(a, b);", "const Math = { min: (a) => a };"],
    [4, "return Math.min(a, b);", "export function later() { (Math as any).min = () => 0; }"],
    [4, "return LIMIT;", "let LIMIT = 1; export function later() { [LIMIT] = [2]; }"],
    [4, "return a;", "export function editedBits() { return 0; }"],
    [4, "return a;", "editedBits = () => 0;"],
    [4, "return a;", 'import "./other.ts";'],
    [4, "return a;", "const patched = patch();"],
    [5, USES_SCRATCH, SCRATCH.replace("Uint32Array", "Uint16Array")],
    [5, USES_TABLE, TABLE.replace("Int32Array", "Int16Array")],
    [4, USES_TABLE, TABLE.replace("return index", "if (index > 8) throw 0; return index")],
    [4, USES_TABLE, `${TABLE.replace("return index", "scratchViews(); return index")}${SCRATCH}`],
    [2, USES_TABLE, TABLE.replace("own = {}", "own = { entries: [] }")],
    [2, USES_TABLE, TABLE.replace("const own", "export const own")],
    [2, USES_TABLE, `${TABLE} export function spoil() { fillTable(own, Math.abs, 8); }`],
    [2, "return tabled(own, entryOf, a, 0);", TABLE],
  ])("refuses line %i of %s %s", (line, body, rest) => {
    const word = variable("word", 32);
    expect(() => subjectIn(fileWith(body, rest), CONVERSION).run(word, word)).toThrow(
      new RegExp(`^scratch.ts:${line}: (cannot model|syntax error)`),
    );
  });
});
