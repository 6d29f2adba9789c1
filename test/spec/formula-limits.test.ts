import { expect, test } from "vitest";
import { LIMITS } from "../../generator/spec/limits.ts";
import { BYTE, entry, formulasIn, matrix, problemsIn, record } from "./formula-support.ts";

/** The fields f0 to f<count>. Each is made of the one before it, and the last is written first. */
function chain(count: number, make: (earlier: string) => string, first = BYTE): string[] {
  const links = Array.from({ length: count }, (_, at) => `  f${at + 1}: ${make(`f${at}`)}`);
  return ["fields:", ...links.reverse(), `  f0: ${first}`];
}

function repeated(count: number, item: (at: number) => string): string[] {
  return Array.from({ length: count }, (_, at) => item(at));
}

const sum = `${"i + ".repeat(40)}i`;

test.for<[string, string, string]>([
  ["a long expression", record(BYTE + " + 1".repeat(50_000)), "limit of 1000 characters"],
  ["deep brackets", record(`1 + ${"[".repeat(990)}`), "brackets are nested deeper"],
  ["a deep expression", record(BYTE + "+1".repeat(400)), "limit of 100 levels"],
  [
    "a deep chain of fields",
    record("f200", ...chain(200, (f) => `${f} + 1`)),
    "limit of 100 levels",
  ],
  [
    "signs that nest through fields",
    record("f200", ...chain(200, (f) => "+ ".repeat(250) + f)),
    "limit of 100 levels",
  ],
  [
    "many operations",
    record(BYTE, "fields:", ...repeated(200, (at) => `  f${at}: ${sum}`)),
    "limit of 1000 operations",
  ],
  [
    "many fields",
    record(BYTE, "fields:", ...repeated(300, (at) => `  f${at}: nope`)),
    "limit of 256 names",
  ],
  [
    "many tensors",
    entry("tensors:", ...repeated(8, (at) => `  t${at}: u8`), "value: t0"),
    "limit of 7 tensors",
  ],
  ["many dimensions", matrix("w", "u8[1][1][1][1][1]"), "up to 4 sizes"],
  [
    "large tables",
    record(BYTE, "tables:", `  t: [&row [${repeated(256, String)}]${", *row".repeat(256)}]`),
    "limit of 65536 entries",
  ],
  ["many blocks", `blocks: [${"awq_int4, ".repeat(LIMITS.blocks + 1)}]`, "limit of 2000 blocks"],
  [
    "integers that square each other",
    record("f90", ...chain(90, (f) => `${f} * ${f}`)),
    "does not fit 32 bits",
  ],
  [
    "a stored code of 2^90 pieces",
    record("f90", ...chain(90, (f) => `${f} | ${f}`), "quantize: { store: { f90: x } }"),
    "cannot be stored",
  ],
])("%s is refused, with one error", ([, text, words]) => {
  expect(problemsIn(text).map(({ cause, fix }) => `${cause}. ${fix}`)).toEqual([
    expect.stringContaining(words),
  ]);
});

// Spelled out, each of these would have 2^40 operations.
test.for([
  ["a record", record("f40", ...chain(40, (f) => `min(${f}, ${f})`))],
  ["a matrix", matrix("f40", undefined, ...chain(40, (f) => `${f} * ${f}`, "0.5 * w[r][c]"))],
  ["an index", matrix("w[r][f40]", undefined, ...chain(40, (f) => `max(${f}, ${f})`, "c"))],
])("fields that share each other count once, in %s", ([, text]) => {
  expect(formulasIn(text!)).toHaveLength(1);
});
