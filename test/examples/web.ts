/** Builds the web example as its README says, and works it as a visitor would. */
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect } from "vitest";
import { ROOT } from "../cli/support.ts";
import { describeInChromium } from "../webgpu/browser.ts";
import { runDocumented, standalone } from "./support.ts";

/** How long `expect.poll` may wait on a busy machine. */
export const PATIENT = { timeout: 60_000 };

/** Runs in the page. Each read's size goes to `reads`. */
function watchReads() {
  const read = Blob.prototype.arrayBuffer;
  globalThis.reads = [];
  Blob.prototype.arrayBuffer = function () {
    globalThis.reads.push(this.size);
    return read.call(this);
  };
}

/**
 * `declare` gets a function that opens the page. It has no WebGPU unless `gpu` asks for it, since
 * a software device takes up to a second to compile a format's shaders.
 */
export function describePage(title, declare) {
  describeInChromium(title, (openFile) => {
    const folder = standalone("ts", "webgpu");
    beforeAll(() => {
      symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
      runDocumented(folder, "web");
    });
    declare(async ({ formats, gpu = false, before = () => {}, ...options } = {}) => {
      const scripts = [watchReads, gpu ? before : () => delete Navigator.prototype.gpu];
      const page = await openFile(join(folder, "examples/web/index.html"), {
        before: scripts.map((script) => `(${script})();`).join(""),
        ...options,
      });
      if (formats) await tickOnly(page, formats);
      return page;
    });
  });
}

/** All at once, where clicks would start the work anew for each. */
export function tickOnly(page, names) {
  return page.locator("#formats input").evaluateAll((boxes, wanted) => {
    for (const box of boxes) box.checked = wanted.includes(box.ariaLabel);
    boxes[0].dispatchEvent(new Event("change", { bubbles: true }));
  }, names);
}

export const checkbox = (page, name) => page.getByRole("checkbox", { name, exact: true });
export const card = (page, name) => page.getByRole("article", { name, exact: true });
export const rowButton = (page, name) =>
  page.locator("tbody").getByRole("button", { name, exact: true });

export async function finished(page) {
  await page.waitForSelector("#progress[hidden]", { state: "attached" });
  return page.textContent("#problem");
}

/** Takes contents by file name, and gives the page's complaint. */
export async function tryFiles(page, files) {
  const payloads = Object.entries(files).map(([name, content]) => ({
    name,
    mimeType: "",
    buffer: Buffer.from(content),
  }));
  await page.setInputFiles("#file", payloads);
  return finished(page);
}

export async function load(page, content, name = "model.safetensors") {
  expect(await tryFiles(page, { [name]: content })).toBe("");
}

/** A drop by the browser itself, of files or folders on disk. */
export async function dropPaths(page, ...files) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
  }
}

/** A card's figures, by their terms. */
export function figures(page, name) {
  return card(page, name)
    .locator("dt")
    .evaluateAll((terms) =>
      Object.fromEntries(terms.map((term) => [term.textContent, term.nextSibling.textContent])),
    );
}

/** The text of each cell, row by row. */
export function tableRows(page) {
  return page
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

export const verdicts = (page) => page.locator(".verdict").allTextContents();
