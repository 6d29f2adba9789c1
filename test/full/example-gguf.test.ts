// The example's reading of GGUF files, and its command.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ggufHeader } from "../../bench/harness/gguf.ts";
import { BAND_VALUES } from "../../examples/node/checkpoint/bands.ts";
import { writeNew } from "../../examples/node/output.ts";
import { ROOT } from "../cli/support.ts";
import {
  bytes,
  dequantized,
  expectRefusal,
  expectValues,
  folderWith,
  gguf,
} from "../examples/checkpoints.ts";
import { parseSafetensors, runDocumented } from "../examples/support.ts";

const [F32, F16, Q8_0, I16, I64, F64] = [0, 1, 8, 25, 27, 28];

/** Q8_0 records whose scale is 0.5. */
function records(seed, count) {
  const data = bytes(seed, 34 * count);
  for (let at = 0; at < count; at++) data.set([0x00, 0x38], 34 * at);
  return data;
}
const valuesOf = (data) => (r, c, n) => ((data[34 * (n >> 5) + 2 + (n % 32)] << 24) >> 24) / 2;

const A = ["a", Q8_0, [3, 32], records(1, 3)];
const B = ["b", Q8_0, [2, 1, 64], records(2, 4)];

test.for([1, 8, 32, 4096])(
  "reads quantised, plain and integer tensors aligned to %i",
  async (alignment) => {
    const integers = [
      ["shorts", I16, [3], Int16Array.of(-1, 2, 3)],
      ["longs", I64, [1], BigInt64Array.of(2n ** 62n + 1n)],
    ];
    const floats = [
      ["halves", F16, [3], Uint16Array.of(0x3c00, 0xc000, 1)],
      ["doubles", F64, [1], Float64Array.of(0.1)],
      ["empty", Q8_0, [0, 32], new Uint8Array(0)],
    ];
    const file = gguf([A, ...integers, ...floats, B], { "general.alignment": alignment });
    const { tensors } = await dequantized({ "m.gguf": file });
    for (const [name, , shape, data] of [A, B])
      expectValues(tensors.get(name), shape, valuesOf(data));
    expectValues(tensors.get("halves"), [3], (r, c) => [1, -2, 2 ** -24][c]);
    expectValues(tensors.get("doubles"), [1], () => 0.1);
    expect(tensors.get("empty").shape).toEqual([0, 32]);
    expect(integers.map(([name]) => tensors.get(name))).toMatchObject([
      { dtype: "I16", bytes: new Uint8Array(integers[0][3].buffer) },
      { dtype: "I64", bytes: new Uint8Array(integers[1][3].buffer) },
    ]);
  },
);

test("rounds to bf16 once", async () => {
  const file = gguf([
    ["single", F32, [2], Float32Array.of(1 + 2 ** -8, 1 + 3 * 2 ** -8)],
    ["double", F64, [1], Float64Array.of(1 + 2 ** -8 + 2 ** -40)],
  ]);
  const { tensors } = await dequantized({ "m.gguf": file }, { dtype: "BF16" });
  const codes = (name) => [...new Uint16Array(tensors.get(name).bytes.buffer)];
  expect([codes("single"), codes("double")]).toEqual([[0x3f80, 0x3f82], [0x3f81]]);
});

test("reads a tensor of several bands, after a large vocabulary", async () => {
  const rows = (2 * BAND_VALUES) / 64 + 3;
  const data = records(3, 2 * rows);
  const tokens = Array.from({ length: 260_000 }, (_, at) => `token ${at}`);
  const file = gguf([["w", Q8_0, [rows, 64], data]], { "tokenizer.ggml.tokens": tokens });
  expectValues(
    (await dequantized({ "m.gguf": file })).tensors.get("w"),
    [rows, 64],
    valuesOf(data),
  );
});

test("reads past metadata strings of many megabytes, unless the file ends in one", async () => {
  const metadata = { first: "x".repeat(9e6), "general.alignment": 4096, last: "y".repeat(5e6) };
  const file = gguf([A, B], metadata);
  const { tensors } = await dequantized({ "m.gguf": file });
  for (const [name, , shape, data] of [A, B])
    expectValues(tensors.get(name), shape, valuesOf(data));
  for (const length of [8e6, 13e6]) {
    await expectRefusal("The file is cut short", { "m.gguf": file.subarray(0, length) });
  }
});

const part = (no, tensors, total = 2) =>
  gguf(tensors, { "split.no": no, "split.count": 2, "split.tensors.count": total });
const [FIRST, SECOND] = ["m-00001-of-00002.gguf", "m-00002-of-00002.gguf"];

test.for(["", FIRST, SECOND])("reads a split model from '%s'", async (input) => {
  const { tensors } = await dequantized(
    { [FIRST]: part(0, [A]), [SECOND]: part(1, [B]) },
    { input },
  );
  for (const [name, , shape, data] of [A, B])
    expectValues(tensors.get(name), shape, valuesOf(data));
});

test("refuses a file that is cut anywhere", async () => {
  const whole = gguf([A, B], { name: "größe", tokens: ["x", "yz"], "general.alignment": 2 });
  for (let length = 4; length < whole.length; length++) {
    await expectRefusal("The file is cut short", { "m.gguf": whole.subarray(0, length) });
  }
});

const placed = (...offsets) => {
  const infos = offsets.map((offset, at) => ({ name: `w${at}`, type: F32, shape: [16], offset }));
  return { "m.gguf": Buffer.concat([ggufHeader(infos), Buffer.alloc(256)]) };
};
const alone = (...tensors) => ({ "m.gguf": gguf(tensors) });
const patched = (at, ...values) => {
  const file = gguf([]);
  file.set(values, at);
  return { "m.gguf": file };
};
test.for([
  ['"a" has GGUF type 31 (Q4_0_4_4), which cannot be read', alone(A.with(1, 31))],
  ['"a" has GGUF type 9 (Q8_1)', alone(A.with(1, 9))],
  ['"a" has GGUF type 137 (unknown)', alone(B, A.with(1, 137))],
  ['"a" has rows of 48, but Q8_0 has blocks of 32', alone(A.with(2, [2, 48]))],
  ['a tensor "a" already', alone(A, A)],
  ['reserves the name "__metadata__"', alone(A.with(0, "__metadata__"))],
  ['"w1" overlaps', placed(0, 32)],
  ['"w1" is not aligned to 32 bytes', placed(0, 72)],
  ["24, is not a power of two", { "m.gguf": gguf([A], { "general.alignment": 24 }) }],
  ['unsupported version "9"', patched(4, 9)],
  ["big-endian", patched(4, 0, 0, 0, 3)],
  [`${SECOND} is missing`, { [FIRST]: part(0, [A]) }],
  ["part 1 of 2, but its name part 1 of 1", { "m.gguf": part(0, [A]) }],
  ["part 1 of 2, but its name part 2 of 2", { [FIRST]: part(0, [A]), [SECOND]: part(0, [B]) }],
  [
    "hold 2 tensors, but their headers count 3",
    { [FIRST]: part(0, [A], 3), [SECOND]: part(1, [B], 3) },
  ],
  ["several models. Name one of: a.gguf, b.gguf", { "a.gguf": gguf([A]), "b.gguf": gguf([B]) }],
  ["has no .gguf or .safetensors file", {}],
  ["There is no file or folder", {}, "absent"],
  ["a Git LFS pointer", { "m.gguf": "version https://git-lfs.github.com/spec/v1\n" }],
  ["a zip archive", { "m.bin": "PK\x03\x04 and so on" }, "m.bin"],
  ["neither a GGUF nor a safetensors file", { "m.gguf": "<!doctype html>" }],
])("refuses: %s", ([message, files, input]) => expectRefusal(message, files, input));

describe("the command", () => {
  const line = (...args) => [
    "--import",
    import.meta.resolve("tsx"),
    join(ROOT, "examples/node/dequantize.ts"),
    ...args,
  ];
  const run = (cwd, args, nodeFlags = []) =>
    spawnSync(process.execPath, [...nodeFlags, ...line(...args)], { cwd, encoding: "utf8" });

  test("runs as the README says", () => {
    const folder = folderWith({ "model.gguf": gguf([A]) });
    symlinkSync(join(ROOT, "examples"), join(folder, "examples"));
    expect(runDocumented(folder, "node/dequantize.ts")).toMatch(/^a +3 × 32 +Q8_0$/m);
    const { tensors } = parseSafetensors(readFileSync(join(folder, "plain.safetensors")));
    expect(tensors.get("a").dtype).toBe("BF16");
  });

  test("shows a bar on a terminal, and names as text", () => {
    const named = A.with(0, "a\x1b[2J\nb");
    const folder = folderWith({ good: gguf([named]), bad: gguf([named.with(1, 99)]) });
    const asTerminal = ["--import", "data:text/javascript,process.stderr.isTTY=true"];
    const { status, stdout, stderr } = run(folder, ["good", "out"], asTerminal);
    expect([status, stdout]).toEqual([0, expect.stringContaining("a\\u{1b}[2J\\u{a}b  3 × 32")]);
    expect(stderr).toContain("█ 100% of 384 B");
    expect(run(folder, ["bad", "other"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('"a\\u{1b}[2J\\u{a}b" has GGUF type 99'),
    });
  });

  test.for([
    ["mine exists already", ["m.gguf", "mine"]],
    ["There is no folder absent", ["m.gguf", "absent/out"]],
    ['There is no format "f8"', ["m.gguf", "out", "--format", "f8"]],
    ["Usage", ["m.gguf"]],
  ])("changes nothing after: %s", ([message, args]) => {
    const folder = folderWith({ "m.gguf": gguf([A]), mine: "mine" });
    expect(run(folder, args)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
    expect(readdirSync(folder)).toEqual(["m.gguf", "mine"]);
    expect(readFileSync(join(folder, "mine"), "utf8")).toBe("mine");
  });

  test.for([
    ["SIGINT", 130],
    ["SIGTERM", 143],
  ])("leaves no file after %s", async ([signal, status]) => {
    const header = ggufHeader([{ name: "w", type: Q8_0, shape: [2 ** 23, 32], offset: 0 }]);
    const cwd = folderWith({ "m.gguf": header });
    truncateSync(join(cwd, "m.gguf"), header.length + 34 * 2 ** 23);
    const child = spawn(process.execPath, line("m.gguf", "out"), { cwd });
    child.stdout.once("data", () => child.kill(signal));
    expect(await once(child, "exit")).toEqual([status, null]);
    expect(readdirSync(cwd)).toEqual(["m.gguf"]);
  });

  test("does not overwrite a file that appears while it writes", async () => {
    const folder = folderWith();
    const path = join(folder, "out");
    await expect(writeNew(path, async () => writeFileSync(path, "mine"))).rejects.toThrow(
      "exists already",
    );
    expect([readdirSync(folder), readFileSync(path, "utf8")]).toEqual([["out"], "mine"]);
  });
});
