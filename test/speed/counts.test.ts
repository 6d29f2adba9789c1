import { join } from "node:path";
import { expect, test } from "vitest";
import { misses } from "../../tools/counts/peers.ts";
import { differences, parseTable, printTable } from "../../tools/counts/table.ts";
import { operationsOfReader, wasmInstructions, wgslOperations } from "../../tools/counts/text.ts";
import { usualPath } from "../../tools/cuda/toolkit.ts";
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

test("the table meets its targets, and a count beyond one or without its peer is a miss", () => {
  expect(misses(table.counts)).toEqual([]);
  const isOf = (wanted) => (count) => count[0] === wanted && count[1] === "sm_90";
  const peer = table.counts.find(isOf("packed_u4_to_f16_cutlass"));
  expect(misses([...table.counts, ["packed_u4_to_f16", "sm_90", peer[2] + 1]])).toEqual([
    `MISSED packed_u4_to_f16 sm_90: ${peer[2] + 1}, at most ${peer[2]}`,
  ]);
  expect(misses(table.counts.filter((count) => count !== peer))).toHaveLength(1);
});

test("in a reader, conversions count, and an operation on a vector counts four times", () => {
  const text = "fn a() { let b = c >> 1u; let d = vec4<f32>(vec4(b) & e); return d * f; }";
  expect(operationsOfReader(text)).toBe(1 + 4 * 2 + 4);
});

test("the usual path leaves out what only leads to a call, but no other branch", () => {
  const lines = ["@P0 BRA 0x30", "MOV", "CALL 0x70", "@P1 BRA 0x50", "FADD", "STG", "EXIT", "RET"];
  expect(usualPath(lines.map((line, at) => [16 * at, line]))).toEqual([
    "@P0 BRA 0x30",
    ...lines.slice(3, 7),
  ]);
});
