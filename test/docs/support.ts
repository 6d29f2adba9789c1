import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { read, ROOT, samples, write } from "../cli/support.ts";

/** The samples of one language in the pages, each with a title. */
export function samplesIn(pages, language) {
  return pages.flatMap((page) =>
    samples(read(join(ROOT, page)), language).map((code, at) => [`${page} ${at + 1}`, code]),
  );
}

/** A sample shows what it prints in a comment after each printing statement. */
export function shownOutput(code) {
  return code.match(/(?<=; +\/\/ ).*/g);
}

export async function expectShownOutput(folder, title, code, root = ROOT) {
  const path = join(folder, `${title.replace(/\W/g, "_")}.js`);
  write(path, code.replaceAll('"./generated/', `"${join(root, "generated")}/`));
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  await import(/* @vite-ignore */ path);
  expect(log.mock.calls.map((args) => args.join(" "))).toEqual(shownOutput(code));
}
