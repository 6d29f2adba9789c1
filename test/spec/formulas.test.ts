import { describe, expect, test } from "vitest";
import { boundsByPlace } from "../../generator/model/formula/bounds.ts";
import { hasForm, tablesOf } from "../../generator/model/formula/formula.ts";
import { builtInBlocks } from "../../generator/spec/built-in.ts";
import { BYTE, formulasIn, matrix, record } from "./formula-support.ts";
import { expand } from "./support.ts";

/** An integer expression's value at each place of a record. */
function valuesOf(expression: string, ...more: string[]): number[] {
  const [formula] = formulasIn(record(`0 * ${BYTE} + (${expression})`, ...more));
  return boundsByPlace(formula!).map((of) => of(formula!.value.args[0]!).lo);
}

test.for<[string, number]>([
  ["1 + 2 * 3 << 1", 14],
  ["-7 / 2", -4],
  ["-7 % 4", 1],
  ["-7 >> 1", -4],
  ["6 & 3 | 8 ^ 1", 11],
  ["2 ^ 3", 1],
  ["1 < 2 & 2 <= 1", 0],
  ["0x10 + 0b11 + 1_000", 1019],
  ["ceilDiv(9, 4) + abs(-2) + min(3, 4) + max(3, 4)", 12],
  ["when(2, 5, 6)", 5],
  ["3 \u00d7 2 \u2212 1", 5],
])("%s is %i", ([expression, value]) => {
  expect(valuesOf(expression)[0]).toBe(value);
});

test.for([
  "in",
  "new",
  "if",
  "true",
  "this",
  "enum",
  "constructor",
  "toString",
  "bits",
  "min",
  "f16",
])("a field may be called %s", (name) => {
  expect(valuesOf(`2 * ${name}`, `fields: { ${name}: i + 1 }`).slice(0, 2)).toEqual([2, 4]);
});

test("a read or an index counts only where its test lets it happen", () => {
  const value = "when(i < 18, bits(i, 0, 8), t[i - 18] / (i - 17))";
  expect(formulasIn(record(value, `tables: { t: [${Array(14).fill(1)}] }`))).toHaveLength(1);
});

test("typographic signs are read as plain ones, in tables and in the words kept", () => {
  const text = record("t[bits(0, 0, 1)] \u00d7 2 \u2013 1", "tables: { t: [\u22121, \u20132] }");
  const [formula] = formulasIn(text);
  expect(formula!.source).toMatchObject({ value: "t[bits(0, 0, 1)] * 2 - 1" });
  expect(tablesOf([formula!.value])[0]!.entries).toEqual([-1, -2]);
});

test("a width may depend on the place", () => {
  const [formula] = formulasIn(record("bits(0, 0, 1 + i/8)"));
  const most = boundsByPlace(formula!).map((of) => of(formula!.value.args[0]!).hi);
  expect([most[0], most[8], most[31]]).toEqual([1, 3, 15]);
});

test("a matrix's limits are the widest at which its integers fit", () => {
  const limits = (...spec: Parameters<typeof matrix>) => formulasIn(matrix(...spec))[0]!.extent;
  expect(limits("w[r][c]")).toEqual({ side: 2 ** 31, values: 2 ** 31 });
  expect(limits("bits(w[r][0], 8 * c, 8)")).toEqual({ side: 2 ** 29, values: 2 ** 31 });
  expect(limits("bits(w[0], 8 * n, 8)", "u8[rows * cols]")).toMatchObject({ values: 2 ** 29 });
});

describe("extends", () => {
  const last = (...entries: string[]) => formulasIn(`blocks: [${entries.join(", ")}]`).at(-1)!;

  test("changes params, of numbers and of formats, and keeps the rest", () => {
    const mine = last(
      "{ extends: fp8_block128, name: a, params: { group: 32 } }",
      "{ extends: a, name: b, params: { scale: torch.bfloat16 } }",
    );
    expect(mine.quantizer!.group).toEqual({ rows: 32, cols: 32 });
    expect(mine.tensors.map(({ format }) => format.name)).toEqual(["e4m3", "bf16"]);
  });

  test("drops a quantiser that a new value may not suit", () => {
    expect(hasForm(last("{ extends: fp8_block128, value: q / d }"), "quantize")).toBe(false);
  });

  test("does not pass on only", () => {
    const first = "{ extends: fp8_block128, name: a, only: dequantise }";
    expect(hasForm(last(first), "quantize")).toBe(false);
    expect(hasForm(last(first, "{ extends: a, name: b }"), "quantize")).toBe(true);
  });

  test("means a spec's own block, though a built-in formula has its name", () => {
    const own = "{ name: awq_int4, element: i4, size: 128 }";
    expect(last(own, "{ extends: awq_int4, name: b }")).toMatchObject({ name: "b", size: 128 });
  });

  test("means the built-in block where an entry only varies it", () => {
    const varied = "{ extends: awq_int4, params: { group: 32 } }";
    const { source } = last(varied, "{ extends: awq_int4, name: b }");
    expect(source).toMatchObject({ params: { group: "128" } });
  });
});

test("only takes one form or a list", () => {
  expect(expand("from: f32, to: f16, only: Scalar")[0].only).toEqual(["scalar"]);
  expect(expand("from: f32, to: f16, only: [array, kernel, array]")[0].only).toEqual([
    "array",
    "kernel",
  ]);
});

test("every built-in block can be read, under its own name", () => {
  const blocks = builtInBlocks();
  expect([...blocks.values()].map(({ block }) => block.name)).toEqual([...blocks.keys()]);
  expect(blocks.size).toBeGreaterThanOrEqual(15);
});
