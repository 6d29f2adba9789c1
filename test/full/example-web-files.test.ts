// The web example's reading of files.
import { appendFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ggufHeader } from "../../bench/harness/gguf.ts";
import { RECORD_TYPES } from "../../examples/common/gguf-types.ts";
import { asBf16, asF16, bytes, dequantized, folderWith, gguf } from "../examples/checkpoints.ts";
import { safetensors, weights } from "../examples/support.ts";
import {
  checkbox,
  describePage,
  dropPaths,
  figures,
  finished,
  load,
  PATIENT,
  rowButton,
  tableRows,
  tryFiles,
} from "../examples/web.ts";
import { hasSharedData, readShared } from "../support/shared.ts";

const [F32, F16, Q8_0, Q8_1, I32, BF16] = [0, 1, 8, 9, 26, 30];
const MARKUP = '<img src="x" onerror="document.title = 1">';

const named = (...names) =>
  safetensors(names.map((name, at) => [name, "F32", [2, 32], weights(at, 64)]));
const namesOn = async (page) => (await tableRows(page)).map(([name]) => name);

/** The page must find the same values as the checkpoint reader, which is tested against ggml. */
async function expectReadAsInNode(page, file) {
  const { tensors, printed } = await dequantized({ "model.gguf": file });
  const plain = [...tensors].map(([name, { shape, bytes }]) => [name, "F32", shape, bytes]);
  await load(page, safetensors(plain));
  const expected = await tableRows(page);
  await load(page, file, "model.gguf");
  const rows = await tableRows(page);
  const withoutTypes = (table) => table.map((row) => row.toSpliced(2, 1)).sort();
  expect(withoutTypes(rows)).toEqual(withoutTypes(expected));
  const listed = printed
    .split("\n")
    .map((line) => line.trim().replace(", copied", "").split(/ {2,}/));
  expect(listed).toEqual(expect.arrayContaining(rows.map((row) => row.slice(0, 3))));
  return rows;
}

describePage("the web example's files", (open) => {
  test("reads every GGUF type, and says which a tensor has", async () => {
    // With its high bits clear, a byte can be part of any scale without making it NaN.
    const records = [...RECORD_TYPES].map(([id, type]) => {
      const data = bytes(id, (768 / type.values) * type.bytes).map((byte) => byte & 0x3f);
      return [`type ${id}`, id, [3, 256], data];
    });
    const values = weights(1, 64).map((value) => value + 1);
    const floats = [
      ["single", F32, [64], values],
      ["half", F16, [2, 32], asF16(values)],
      ["brain", BF16, [2, 1, 32], asBf16(values)],
    ];
    const page = await open({ formats: ["e4m3", "gguf_q4_0"] });
    const rows = await expectReadAsInNode(page, gguf([...records, ...floats]));
    expect(rows).toHaveLength(29);
    expect(await page.textContent("#notes")).toContain("already quantised");
  });

  test.skipIf(!hasSharedData)("reads a GGUF file of another writer", async () => {
    const file = readShared("conformance/checkpoints/model.gguf");
    expect(await expectReadAsInNode(await open(), file)).toHaveLength(15);
  });

  test("reads bands after large metadata, and counts the tensors that it cannot show", async () => {
    const tokens = Array.from({ length: 100_000 }, (_, at) => `token ${at}`);
    // Only the last record is not zero: its scale is 1, and its codes are 127 and 17.
    const data = new Uint8Array(34 * 20_000);
    data.set([0x00, 0x3c, 127, 17], data.length - 34);
    const tensors = [
      ["steps", I32, [1], Int32Array.of(1)],
      ["sums", Q8_1, [32], new Uint8Array(36)],
      ["w", Q8_0, [10_000, 64], data],
    ];
    const page = await open({ formats: ["gguf_q4_0"] });
    await load(
      page,
      gguf(tensors, {
        "tokenizer.huggingface.json": "x".repeat(5e6),
        "tokenizer.ggml.tokens": tokens,
      }),
      "model.gguf",
    );
    expect((await figures(page, "gguf_q4_0"))["Largest error"]).toBe((17 - 127 / 8).toPrecision(3));
    expect(await page.textContent("#omitted")).toMatch(/: 1 × I32, 1 × GGUF type 9 \(Q8_1\)\.$/);
  });

  test("streams a file of 69 GB, and shows each tensor as it is done", async () => {
    const header = ggufHeader([
      { name: "first", type: F32, shape: [2, 32], offset: 0 },
      { name: "vast", type: F32, shape: [2 ** 22, 2 ** 12], offset: 256 },
    ]);
    const path = join(folderWith({ "model.gguf": header }), "model.gguf");
    appendFileSync(path, weights(1, 64));
    truncateSync(path, header.length + 256 + 2 ** 36);
    const page = await open({ formats: ["bf16"] });
    await page.setInputFiles("#file", path);
    const cells = async () => (await tableRows(page)).map((row) => row[3]);
    await expect.poll(cells, PATIENT).toEqual([expect.stringMatching(/^5\d\.\d dB$/), "…"]);
    expect(await page.textContent("#notes")).toBe("The figures so far cover 1 of 2 tensors.");
    expect(await page.evaluate("Math.max(...reads)")).toBe(2 ** 21);

    await load(page, named("next"));
    expect(await namesOn(page)).toEqual(["next"]);
  });

  test("cuts a row that is too long to hold, for the formats that allow it", async () => {
    const count = 2 ** 23 + 64;
    const halves = new Uint16Array(count).fill(0x3c00).fill(0x3c01, -1);
    const page = await open({ formats: ["bf16", "fp8_row"] });
    const folder = folderWith({ "long.safetensors": safetensors([["w", "F16", [count], halves]]) });
    await page.setInputFiles("#file", join(folder, "long.safetensors"));
    await expect
      .poll(() => page.textContent("#cards"), PATIENT)
      .toContain("too long for this page");
    await finished(page);
    expect((await figures(page, "bf16"))["Largest error"]).toBe((2 ** -10).toPrecision(3));
    expect(await page.evaluate("Math.max(...reads)")).toBe(2 ** 20);
  });

  test("opens shards together, and says when some are missing", async () => {
    const part = (no, name) =>
      gguf([[name, F32, [64], weights(no, 64)]], { "split.no": no, "split.count": 2 });
    const page = await open();
    const files = { "m-2.gguf": part(1, "b"), "config.json": "{}", "m-1.gguf": part(0, "a") };
    expect(await tryFiles(page, files)).toBe("");
    expect([await namesOn(page), await page.textContent("#notes")]).toEqual([["a", "b"], ""]);
    await load(page, part(1, "b"), "m-2.gguf");
    expect(await page.textContent("#notes")).toContain("This split model has 1 more file.");
  });

  test("takes a dropped file, and keeps names as text", async () => {
    const name = `${MARKUP}.safetensors`;
    const page = await open();
    await dropPaths(page, join(folderWith({ [name]: named(MARKUP, "b") }), name));
    await rowButton(page, MARKUP).click();
    expect([await page.textContent("#chosen"), await page.textContent("#subject")]).toEqual([
      name,
      MARKUP,
    ]);
    expect(await page.locator("img").count()).toBe(0);
  });

  test("reads a path anew when it is chosen again", async () => {
    const path = join(folderWith(), "model.safetensors");
    const page = await open();
    const choose = async (content) => {
      writeFileSync(path, content);
      await page.setInputFiles("#file", path);
    };
    await choose(named("old").subarray(0, -20));
    await expect.poll(() => finished(page), PATIENT).toContain("cut short");
    // A browser reports no change while the input still holds the path.
    expect(await page.inputValue("#file")).toBe("");
    await choose(named("old"));
    await expect.poll(() => namesOn(page), PATIENT).toEqual(["old"]);
    expect(await finished(page)).toBe("");

    writeFileSync(path, named("new", "newer"));
    await checkbox(page, "f16").check();
    expect(await finished(page)).toContain("If it has changed or moved, choose it again.");
    await page.setInputFiles("#file", path);
    await expect.poll(() => namesOn(page), PATIENT).toEqual(["new", "newer"]);
  });

  test("says that a file is cut short, wherever it ends", async () => {
    const names = Array.from({ length: 20 }, (_, at) => `layer.${at}.weight`);
    const files = {
      "m.safetensors": named(...names),
      "m.gguf": gguf(
        names.map((name) => [name, F32, [64], weights(1, 64)]),
        { tokens: names },
      ),
    };
    const page = await open();
    for (const [name, whole] of Object.entries(files)) {
      for (const length of [3, 8, 30, 100, 500, whole.length - 1]) {
        const complaint = await tryFiles(page, { [name]: whole.subarray(0, length) });
        expect(complaint, `${length} bytes`).toMatch(new RegExp(`^${name}.* is cut short`));
      }
    }
    expect(await page.isVisible("#results")).toBe(false);
  });

  test("says that a folder is a folder", async () => {
    const page = await open();
    await dropPaths(page, folderWith({ "model.safetensors": named("w") }));
    expect(await page.textContent("#problem:not(:empty)")).toMatch(/^model-\w+ is a folder\. Drop/);
  });

  test("names what is wrong with other files", async () => {
    const page = await open();
    for (const [message, files] of [
      ["m.gguf is empty", { "m.gguf": "" }],
      ["m.gguf is a Git LFS pointer", { "m.gguf": "version https://git-lfs.github.com/spec/v1" }],
      ["m.bin is a zip archive", { "m.bin": "PK\x03\x04 and so on" }],
      ["m.html is neither a GGUF nor a safetensors file", { "m.html": "<!doctype html>" }],
      ["The file has no tensors", { "m.gguf": gguf([]) }],
      [
        "beyond the parser's limits: String length",
        { "m.gguf": gguf([], { text: "x".repeat(1.1e7) }).subarray(0, 3e6) },
      ],
      ["They are: I32", { "m.gguf": gguf([["steps", I32, [1], Int32Array.of(1)]]) }],
      ['both have a tensor "w"', { "a.safetensors": named("w"), "b.safetensors": named("w") }],
    ]) {
      expect(await tryFiles(page, files)).toContain(message);
    }
  });
});
