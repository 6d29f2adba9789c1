// The web example's table of tensors: sorting, narrow screens and the keyboard.
import { expect, test } from "vitest";
import { safetensors, weights } from "../examples/support.ts";
import { checkbox, describePage, finished, load, rowButton, tableRows } from "../examples/web.ts";

const PHONE = { width: 390, height: 844 };
const DESKTOP = { width: 1280, height: 720 };

const longName = (at) =>
  `model.language_model.layers.${at}.self_attn.query_key_value_projection.weight`;
const MANY = safetensors(
  Array.from({ length: 40 }, (_, at) => [longName(at), "F32", [2, 32], weights(at, 64)]),
);

/** Whether it lies within the window, and nothing covers its middle. */
function isInView(locator) {
  return locator.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const seen = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return (
      left >= 0 &&
      right <= innerWidth &&
      top >= 0 &&
      bottom <= innerHeight &&
      element.contains(seen)
    );
  });
}

describePage("the web example's table", (open) => {
  test("sorts by any column, and marks the worst tensor", async () => {
    const page = await open({ formats: ["gguf_q8_0"] });
    const spiked = weights(2, 128).map((value, at) => (at % 32 === 0 ? 0.5 : value));
    const tensors = [
      ["layer.10", "F32", [2, 32], weights(1, 64)],
      ["layer.2", "F32", [5], weights(3, 5)],
      ["layer.9", "F32", [4, 32], spiked],
      ["layer.1", "F16", [32], new Uint16Array(32)],
    ];
    await load(page, safetensors(tensors));
    const layers = async () => (await tableRows(page)).map(([name]) => Number(name.slice(6)));
    const sortedBy = async (name) => {
      await page.locator("thead").getByRole("button", { name }).press("Enter");
      return layers();
    };
    expect(await page.locator("tr:has(mark) th").allTextContents()).toEqual(["layer.9"]);
    expect(await sortedBy("Tensor")).toEqual([1, 2, 9, 10]);
    expect(await sortedBy("Shape")).toEqual([2, 1, 10, 9]);
    expect(await sortedBy("Stored as")).toEqual([1, 10, 2, 9]);
    expect(await sortedBy("gguf_q8_0")).toEqual([9, 10, 1, 2]);
    expect(await sortedBy("gguf_q8_0")).toEqual([1, 10, 9, 2]);
    expect(await page.textContent("[aria-sort=descending] :focus")).toBe("gguf_q8_0");
    await checkbox(page, "f16").check();
    await finished(page);
    expect(await layers()).toEqual([1, 10, 9, 2]);
    expect(await sortedBy("gguf_q8_0")).toEqual([10, 2, 9, 1]);
  });

  test("has a name and all its figures in view at 390 px", async () => {
    const formats = ["bf16", "e4m3", "e2m1", "nvfp4", "onnx_nbits4_asym"];
    const page = await open({ viewport: PHONE, formats });
    await load(page, MANY);
    const row = page.locator("tbody tr").nth(20);
    await row.evaluate((element) => element.scrollIntoView({ block: "center" }));
    const cells = await row.locator("th, td").all();
    expect(await Promise.all(cells.map(isInView))).toEqual(Array(8).fill(true));
    await page.click("summary");
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(PHONE.width);
  });

  test("keeps a name in view beside the last of many columns", async () => {
    const formats = ["f16", "bf16", "e4m3", "e5m2", "e3m2", "e2m3", "e2m1", "mxfp4", "nvfp4"];
    const page = await open({ viewport: DESKTOP, formats });
    await load(page, MANY);
    const cells = page.locator("tbody tr").nth(20).locator("th, td");
    await cells.last().evaluate((cell) => cell.scrollIntoView({ block: "center" }));
    expect([await isInView(cells.first()), await isInView(cells.last())]).toEqual([true, true]);
  });

  test.for([DESKTOP, PHONE])(
    "keeps the keyboard's focus in view at $width px",
    async (viewport) => {
      const page = await open({ viewport });
      await load(page, MANY);
      const focused = page.locator(":focus");
      await rowButton(page, longName(30)).press("Enter");
      expect(await page.textContent("#subject")).toBe(longName(30));
      expect([await isInView(focused), await isInView(page.locator("#subject"))]).toEqual([
        true,
        true,
      ]);

      expect(await focused.textContent()).toBe("Show all tensors");
      await page.keyboard.press("Enter");
      expect(await page.textContent("#subject")).toBe("All 40 tensors");
      expect([await focused.textContent(), await isInView(focused)]).toEqual([longName(30), true]);

      await rowButton(page, longName(31)).click();
      await page.click("#everything");
      expect([await focused.textContent(), await isInView(focused)]).toEqual([
        "All 40 tensors",
        true,
      ]);
    },
  );
});
