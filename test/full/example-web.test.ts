import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { decibels, runDocumented, safetensors, standalone, weights } from "../examples/support.ts";
import { describeInChromium } from "../webgpu/browser.ts";

const STEMS = ["blocks", "float16", "fp6-fp4", "fp8"];
const MARKUP = '<img src="x" onerror="document.title = 1">';
const VALUES = weights(1, 1001);
const MODEL = safetensors([
  [MARKUP, "F32", [7, 143], VALUES],
  ["halves", "F16", [3], Uint16Array.of(0x3c00, 0xc000, 0x7c00)],
  ["steps", "I64", [1], BigInt64Array.of(1n)],
]);

/** Without the code under test: nearest, and these values have no ties. */
const toBf16 = (values) =>
  new Float32Array(new Uint32Array(values.buffer).map((bits) => (bits + 0x8000) & ~0xffff).buffer);

async function drop(page, file) {
  const dataTransfer = await page.evaluateHandle((base64) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.fromBase64(base64)], "model.safetensors"));
    return transfer;
  }, file.toString("base64"));
  await page.dispatchEvent("body", "drop", { dataTransfer });
}

async function verdicts(page) {
  await page.waitForSelector("#results:visible, #problem:not(:empty)");
  expect(await page.textContent("#problem")).toBe("");
  return page.locator(".verdict").allTextContents();
}

describeInChromium("the web example", (openFile) => {
  const folder = standalone(...STEMS.flatMap((stem) => [`ts/${stem}.ts`, `webgpu/${stem}.ts`]));
  const open = (options) => openFile(join(folder, "examples/web/index.html"), options);
  beforeAll(() => void runDocumented(folder, "web"));

  test("compares every format on a dropped file, and keeps names as text", async () => {
    const page = await open();
    for (const box of await page.locator("#formats input").all()) await box.check();
    await drop(page, MODEL);
    expect(await verdicts(page)).toEqual(Array(10).fill("Same bits on the GPU and the CPU"));
    expect(await page.textContent("#summary")).toMatch(/^1,004 values · 4.01 kB · 1 not finite/);
    expect(await page.textContent("#omitted")).toMatch(/: 1\.$/);

    await page.getByRole("button", { name: MARKUP }).click();
    expect(await page.textContent("#subject")).toBe(MARKUP);
    expect(await page.locator("img").count()).toBe(0);
    const card = (name) => page.getByRole("article", { name, exact: true });
    const figures = (name) => card(name).locator("dd").allTextContents();
    const quality = `${decibels(VALUES, toBf16(VALUES)).toFixed(1)} dB`;
    expect((await figures("bf16")).slice(0, 2)).toEqual(["2 kB (50%)", quality]);
    expect((await figures("e2m1"))[0]).toBe("505 B (12.6%)");
    expect((await figures("mxfp4"))[0]).toBe("544 B (13.6%)");
    // A bar for zero, and one for each of the seven other magnitudes.
    const bars = await card("e2m1").locator(".converted").getAttribute("d");
    expect(bars.match(/M/g)).toHaveLength(8);
  });

  test("says so when the GPU gives other bits", async () => {
    const before = () => {
      const create = GPUDevice.prototype.createShaderModule;
      GPUDevice.prototype.createShaderModule = function ({ label, code }) {
        const faulty = label === "f32_to_e4m3" ? code.replaceAll("0x7eu", "0x7du") : code;
        return create.call(this, { label, code: faulty });
      };
    };
    const page = await open({ before });
    await drop(page, MODEL);
    expect((await verdicts(page)).slice(0, 2)).toEqual([
      "Same bits on the GPU and the CPU",
      "The GPU and the CPU differ",
    ]);
  });

  test("explains a bad file, and then shows its sample without WebGPU", async () => {
    const page = await open({ before: () => delete Navigator.prototype.gpu });
    const buffer = MODEL.subarray(0, -20);
    await page.setInputFiles("#file", { name: "cut.safetensors", mimeType: "", buffer });
    expect(await page.textContent("#problem:not(:empty)")).toContain(`before "${MARKUP}" does`);
    await page.click("#sample");
    expect(await verdicts(page)).toEqual(Array(4).fill("Converted on the CPU only"));
    expect(await page.textContent("#subject")).toBe("All 4 tensors");
  });
});
