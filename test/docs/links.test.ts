import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { read, ROOT } from "../cli/support.ts";

const docs = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
const PAGES = ["README.md", "examples/README.md", ...docs.map((name) => `docs/${name}`)];

/** A comment in a YAML sample looks like a heading. */
const withoutSamples = (text) => text.replace(/^```[^]*?^```/gm, "");

function anchorsOf(path) {
  return (withoutSamples(read(path)).match(/(?<=^#+ ).*/gm) ?? []).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function brokenLinks(page, text = read(join(ROOT, page))) {
  return [...withoutSamples(text).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)]
    .filter(([, file, anchor]) => {
      const path = join(ROOT, file ? join(dirname(page), file) : page);
      return !existsSync(path) || (anchor !== undefined && !anchorsOf(path).includes(anchor));
    })
    .map(([link]) => link.slice(2, -1));
}

test.for(PAGES)("every link of %s leads to a file and a heading", (page) => {
  expect(brokenLinks(page)).toEqual([]);
});

test.for(["gone.md", "blocks.md#gone", "#gone", "#gives-f32_to_f16"])(
  "a link to %s is found to be broken",
  (link) => {
    expect(brokenLinks("docs/spec.md", `[a](${link}) [b](#limits)`)).toEqual([link]);
  },
);
