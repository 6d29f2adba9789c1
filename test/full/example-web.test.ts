// The web example's formats and figures.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { sizeText } from "../../examples/common/text.ts";
import { ROOT } from "../cli/support.ts";
import { decibels, safetensors, weights } from "../examples/support.ts";
import {
  card,
  checkbox,
  describePage,
  figures,
  finished,
  load,
  rowButton,
  tableRows,
  tickOnly,
} from "../examples/web.ts";

const matrix = (name, values, cols = 64) => [name, "F32", [values.length / cols, cols], values];
const decibelText = (originals, converted) => `${decibels(originals, converted).toFixed(1)} dB`;
const bars = (page, name) => card(page, name).locator(".converted").getAttribute("d");

/** Without the code under test: nearest, and these values have no ties. */
const toBf16 = (values) =>
  new Float32Array(new Uint32Array(values.buffer).map((bits) => (bits + 0x8000) & ~0xffff).buffer);

/** The generated module of each format that is written, by the stem of its functions' names. */
async function writtenFormats() {
  const modules = new Map();
  const forOtherUses = ["colours.ts", "rows.ts"];
  for (const file of readdirSync(join(ROOT, "generated/ts"))) {
    if (!file.endsWith(".ts") || forOtherUses.includes(file)) continue;
    const module = await import(join(ROOT, "generated/ts", file));
    for (const name of Object.keys(module).filter((each) => each.endsWith("Quantize"))) {
      modules.set(name.slice(0, -"Quantize".length), module);
    }
  }
  return modules;
}

// Compiling every format's shaders on a software device would take most of a minute.
test("each format calls the GPU functions that go with its CPU functions", async () => {
  for (const file of readdirSync(join(ROOT, "generated/webgpu"))) {
    vi.doMock(join(ROOT, "generated/webgpu", file), async () => {
      const functions = Object.entries(await import(join(ROOT, "generated/ts", file)));
      const standIn = ([name, onCpu]) => [
        `${name.replace(/Array$/, "")}OnGpu`,
        async (_, src, options) =>
          name.endsWith("Array") ? onCpu(src, undefined, options) : onCpu(src, options),
      ];
      // An array function takes the place of the scalar one of the same name.
      return Object.fromEntries(functions.sort(([a], [b]) => a.length - b.length).map(standIn));
    });
  }
  const { FAMILIES } = await import("../../examples/web/formats/index.ts");
  const input = { values: weights(1, 2048), rows: 8, cols: 256, largest: 0.25 };
  for (const format of FAMILIES.flatMap(({ formats }) => formats)) {
    expect(await format.onGpu(undefined, input), format.name).toEqual(format.onCpu(input));
  }
});

describePage("the web example's figures", (open) => {
  test("shows the same sample at once, and every time", async () => {
    const page = await open();
    await finished(page);
    const first = await page.innerText("#results");
    expect(first).toMatch(/^All 4 tensors[^]*\d\d\.\d dB[^]*Converted on the CPU only/);
    await load(page, safetensors([matrix("w", weights(1, 64))]));
    await page.click("#sample");
    await finished(page);
    expect(await page.innerText("#results")).toBe(first);
  });

  test("gives the size, error and histogram of floats", async () => {
    const page = await open({ formats: ["bf16", "e2m1"] });
    const values = weights(1, 1001);
    await load(page, safetensors([matrix("w", values, 143)]));
    expect(await page.textContent("#summary")).toBe(
      "7 × 143 · 1,001 values · 4 kB · stored as F32",
    );
    expect(await figures(page, "bf16")).toMatchObject({
      Size: "2 kB (50%)",
      "Signal to noise": decibelText(values, toBf16(values)),
    });
    expect((await figures(page, "e2m1")).Size).toBe("505 B (12.6%)");
    // A bar for zero, and one for each of the seven other magnitudes.
    expect((await bars(page, "e2m1")).match(/M/g)).toHaveLength(8);

    await page.uncheck("#scales");
    await finished(page);
    expect(await figures(page, "e2m1")).toMatchObject({
      Size: "501 B (12.5%)",
      "Lost to zero": "100%",
    });
  });

  test("offers every block format that is written, and in bands gets what the whole matrix gives", async () => {
    const page = await open({ formats: [] });
    const offered = await page
      .locator("#formats input")
      .evaluateAll((boxes) => boxes.map((box) => box.ariaLabel));
    const stemOf = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
    const modules = await writtenFormats();
    const names = offered.filter((name) => modules.has(stemOf(name)));
    expect(names.map(stemOf).sort()).toEqual([...modules.keys()].sort());

    // The rows grow, and the largest value lies in the second band.
    const shape = { rows: 776, cols: 768 };
    const values = weights(2, shape.rows * shape.cols).map((value, at) => value * (1 + at / 1e5));
    values[values.length - 5] = 9;
    await load(page, safetensors([matrix("w", values, shape.cols)]));
    await tickOnly(page, names);
    await finished(page);
    for (const name of names) {
      const [stem, module] = [stemOf(name), modules.get(stemOf(name))];
      const options = /^(gguf|mx|nv)/.test(name) ? {} : shape;
      const stored = module[`${stem}Quantize`](values, options);
      const decoded = module[`${stem}Dequantize`](stored, options);
      const parts = ArrayBuffer.isView(stored) ? [stored] : Object.values(stored);
      const bytes = parts.reduce((total, part) => total + (part.byteLength ?? 0), 0);
      let [signal, noise, largest] = [0, 0, 0];
      for (let at = 0; at < values.length; at++) {
        const error = Math.abs(decoded[at] - values[at]);
        signal += values[at] ** 2;
        noise += error ** 2;
        largest = Math.max(largest, error);
      }
      expect(await figures(page, name), name).toMatchObject({
        Size: expect.stringContaining(sizeText(bytes)),
        "Signal to noise": `${(10 * Math.log10(signal / noise)).toFixed(1)} dB`,
        "Largest error": largest.toPrecision(3),
      });
      const bits = parseFloat(await card(page, name).locator("small").textContent());
      expect(bits, name).toBeCloseTo((8 * bytes) / values.length, 1);
    }
  });

  test("says where a shape does not fit a format, and leaves that tensor as it is", async () => {
    const page = await open({ formats: ["mxfp4", "bnb_nf4", "awq_int4"] });
    const tensors = [matrix("even", weights(1, 384), 128), matrix("odd", weights(2, 96), 48)];
    await load(page, safetensors(tensors));
    const [measured, misfit] = [expect.stringContaining(" dB"), "does not fit"];
    expect((await tableRows(page)).map((row) => row.slice(3))).toEqual([
      [measured, measured, misfit],
      [misfit, measured, misfit],
    ]);
    expect((await figures(page, "mxfp4")).Size).toBe(`${12 * 17 + 96 * 4} B (30.6%)`);
    expect(await card(page, "mxfp4").textContent()).toContain("Fits the shape of 1 of 2 tensors");
    expect(await card(page, "awq_int4").textContent()).toContain("rows, 3, is not a multiple of 8");
    await rowButton(page, "odd").click();
    expect(await card(page, "mxfp4").textContent()).toContain(
      "rows of 48 do not divide into blocks of 32",
    );
  });

  test("leaves infinity and NaN out of every format's figures", async () => {
    const formats = ["f16", "e4m3", "mxfp4", "nvfp4", "gguf_q4_0", "bnb_nf4", "int8_row"];
    const page = await open({ formats });
    const withValues = (...special) => {
      const values = weights(1, 4096);
      special.forEach((value, at) => (values[1000 * at] = value));
      return safetensors([matrix("w", values)]);
    };
    const errors = async () =>
      (await Promise.all(formats.map((name) => figures(page, name)))).map((found) => [
        found["Signal to noise"],
        found["Largest error"],
      ]);
    await load(page, withValues(0, 0, 0));
    const expected = await errors();
    await load(page, withValues(NaN, Infinity, -Infinity));
    expect(await errors()).toEqual(expected);
    expect(await page.textContent("#notes")).toMatch(/^Not finite, and left out.*: 3 values\.$/);
  });

  test("loses nothing of a mask to zero, and has no figure for a tensor of NaN", async () => {
    const page = await open({ formats: ["mxfp4", "gguf_q4_1"] });
    const mask = new Float32Array(128).map((_, at) => (at % 2 ? -Infinity : 0));
    await load(
      page,
      safetensors([matrix("mask", mask), matrix("broken", new Float32Array(64).fill(NaN))]),
    );
    expect((await figures(page, "mxfp4"))["Lost to zero"]).toBe("0%");
    expect((await tableRows(page)).map((row) => row[3])).toEqual(["exact", "no finite values"]);

    // Q4_1 has no code for zero, so fewer zeros come out than went in.
    await load(
      page,
      safetensors([
        matrix(
          "sparse",
          weights(1, 128).map((value, at) => (at % 2) * value),
        ),
      ]),
    );
    expect((await figures(page, "gguf_q4_1"))["Lost to zero"]).toBe("0%");
  });

  test.for([
    ["a mask", new Float32Array(8192).fill(-(2 ** 127)), 10 * Math.log10(3)],
    ["noise", weights(3, 8192, 1e30), 0],
  ])("is not swamped by a tensor of huge values: %s", async ([, huge, gain]) => {
    const page = await open({ formats: ["bf16"] });
    const ordinary = matrix("ordinary", weights(1, 4096));
    const total = async () => parseFloat((await figures(page, "bf16"))["Signal to noise"]);
    await load(page, safetensors([ordinary]));
    const [alone, drawnAlone] = [await total(), await bars(page, "bf16")];
    await load(page, safetensors([ordinary, matrix("huge", huge)]));
    expect(await total()).toBeCloseTo(alone + gain, 0);
    expect(await bars(page, "bf16")).toBe(drawnAlone);
    expect(await page.textContent("#notes")).toContain(
      "Too large for the histograms' axis: 8,192 values",
    );
  });

  test("counts a tensor that overflows apart from the rest", async () => {
    const page = await open({ formats: ["gguf_q8_0"] });
    const tensors = [matrix("ordinary", weights(1, 256)), matrix("huge", weights(2, 64, 1e30))];
    await load(page, safetensors(tensors));
    const [ordinary, huge] = (await tableRows(page)).map((row) => row[3]);
    expect([ordinary, huge]).toEqual([expect.stringMatching(/^4\d\.\d dB$/), "overflows worst"]);
    expect(await figures(page, "gguf_q8_0")).toMatchObject({
      "Signal to noise": ordinary,
      "Worst tensor": "overflows",
    });
    expect(await card(page, "gguf_q8_0").textContent()).toContain("Overflows in 1 tensor");

    await checkbox(page, "gguf_q8_0").uncheck();
    expect(await page.getByText("Tick a format").isVisible()).toBe(true);
  });
});
