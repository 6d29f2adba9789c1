import { join } from "node:path";
import { expect, test } from "vitest";
import { differences, parseTable, printTable } from "../../tools/counts/table.ts";
import { wasmInstructions, wgslOperations } from "../../tools/counts/text.ts";
import { read, ROOT, write } from "../cli/support.ts";
import { scratchFolder } from "../support/scratch.ts";

const text = read(join(ROOT, "bench/counts.txt"));
const table = parseTable(text);

test("the table reads back whole", () => expect(printTable(table)).toBe(text));

test("a count that grows, falls, comes or goes is a difference", () => {
  const tableOf = (...counts) => ({ toolchain: "", counts });
  const before = tableOf(["a", "wgsl", 5], ["a", "sm_90", 5], ["b", "bytes", 5], ["c", "wasm", 5]);
  const after = tableOf(["a", "wgsl", 6], ["a", "sm_90", 4], ["b", "bytes", 5], ["d", "wasm", 5]);
  expect(differences(before, after)).toEqual([
    "fell a sm_90: 5 to 4",
    "GREW a wgsl: 5 to 6",
    "gone c wasm: 5",
    "new  d wasm: 5",
  ]);
});

const folder = scratchFolder();

test("an added operation is counted, in its callers too", () => {
  write(
    join(folder, "wgsl/a.wgsl"),
    "fn one(a: u32) -> u32 {\n  // a + a\n  return min(a >> 1u, 3u);\n}\nfn two(a: u32) -> vec2<u32> {\n  return vec2<u32>(one(a) | one(a));\n}\n",
  );
  write(
    join(folder, "wat/a/b.wat"),
    "(v128.store (i32.const 0) (i32x4.add (v128.const i32x4 0 0 0 0) (local.get $a)))",
  );
  expect(wgslOperations(folder, () => true)).toEqual([
    ["one", "wgsl", 2],
    ["two", "wgsl", 5],
  ]);
  expect(wasmInstructions(folder)).toEqual([["b.wat", "wasm", 2]]);
});
