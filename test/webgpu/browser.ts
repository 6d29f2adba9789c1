/** Opens local pages in the Chromium that is installed; none is downloaded. */
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { describeBackend } from "../../templates/golden/support/backends.ts";

const executablePath =
  process.env["CHROMIUM"] ??
  (process.env["PATH"] ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);

const CHROMIUM = {
  name: "chromium",
  unavailable: () => (executablePath ? undefined : "chromium is not on the PATH"),
};

/** `declare` gets a function that opens a file. An uncaught error in the page fails the test. */
export function describeInChromium(title, declare) {
  describeBackend(CHROMIUM, title, () => {
    let browser;
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-webgpu"] });
    });
    afterAll(() => browser?.close());

    declare(async (path, { before, ...options } = {}) => {
      const page = await browser.newPage({ offline: true, ...options });
      const errors = [];
      page.setDefaultTimeout(120_000);
      page.on("pageerror", (error) => errors.push(error.message));
      onTestFinished(async () => {
        await page.close();
        expect(errors).toEqual([]);
      });
      if (before) await page.addInitScript(before);
      await page.goto(pathToFileURL(path).href);
      return page;
    });
  });
}
