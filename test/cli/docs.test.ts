import { join } from "node:path";
import { expect, test } from "vitest";
import { builtInFormats, loadSpecs } from "../../generator/spec/index.ts";
import { jsonSchema } from "../../generator/spec/json-schema.ts";
import { LIMITS } from "../../generator/spec/limits.ts";
import { ROOT, inScratchFolder, narrowcast, read, samples, write } from "./support.ts";

inScratchFolder();

const specPage = read(join(ROOT, "docs/spec.md"));
const cliPage = read(join(ROOT, "docs/cli.md"));
/** Between them, these describe the language of specs. */
const SPEC_PAGES = ["spec", "conversions", "blocks"];

test.each(SPEC_PAGES)(
  "the samples of docs/%s.md give the names or the errors that it shows",
  async (name) => {
    const page = read(join(ROOT, `docs/${name}.md`));
    const errors = samples(page, "text").filter((text) => text.startsWith("bad.yaml"));
    for (const text of samples(page, "yaml")) {
      const names = /^# Gives: (.*)/m.exec(text)?.[1];
      if (names) {
        const [{ conversions, types, blocks }] = loadSpecs([{ path: "sample.yaml", text }]);
        expect([...conversions, ...types, ...blocks].map(({ name }) => name).join(", ")).toBe(
          names,
        );
      } else {
        write("bad.yaml", text);
        expect((await narrowcast("generate bad.yaml")).stderr).toBe(errors.shift());
      }
    }
    expect(errors).toEqual([]);
  },
);

test("the pages on specs have every key, option value and built-in format", () => {
  const words = new Set(builtInFormats().keys());
  JSON.stringify(jsonSchema(), (key, value) => {
    if (key === "properties") for (const name of Object.keys(value)) words.add(name);
    if (key === "enum") for (const name of value) words.add(String(name));
    return value;
  });
  const pages = SPEC_PAGES.map((name) => read(join(ROOT, `docs/${name}.md`))).join("");
  const code = pages.match(/```[^]*?```|`.*?`/g).join(" ");
  const mentioned = new Set(code.split(/[^\w$-]+/));
  expect([...words].filter((word) => !mentioned.has(word))).toEqual([]);
});

test("docs/spec.md and docs/blocks.md have a row for every limit", () => {
  const shown = [specPage, read(join(ROOT, "docs/blocks.md"))].flatMap((page) =>
    page.split("## Limits")[1].match(/(?<=\| )\d[^|]*?(?= +\|$)/gm),
  );
  const { fileBytes, ...counts } = LIMITS;
  const limits = Object.values(counts).map((count) => count.toLocaleString("en"));
  for (const limit of [`${fileBytes / 2 ** 20} MiB`, ...limits]) {
    expect(shown).toContain(limit);
    shown.splice(shown.indexOf(limit), 1);
  }
});

test("the commands of docs/cli.md, run in order, print what it shows", async () => {
  const steps = samples(cliPage, "console").join("").split("$ narrowcast ").slice(1);
  expect(steps.length).toBeGreaterThan(3);
  for (const step of steps) {
    const [line, ...shown] = step.split(/(?<=\n)/);
    const { stdout, stderr } = await narrowcast(line.trim());
    const literal = (text) => text.replace(/[^\w\s]/g, "\\$&");
    const pattern = shown.map((text) => (text === "...\n" ? "(.*\n)*" : literal(text))).join("");
    expect(stdout + stderr).toMatch(new RegExp(`^${pattern}$`));
  }
});

test.each(["generate", "add", "describe", "cast"])(
  "docs/cli.md, with the table of output, has every flag of %s",
  async (name) => {
    const flags = (await narrowcast(`${name} --help`)).stdout.match(/--[a-z-]+/g);
    const pages = cliPage + /^## Output\n[^]*?^## /m.exec(read(join(ROOT, "docs/spec.md")))[0];
    expect(flags.filter((flag) => !pages.includes(flag))).toEqual([]);
  },
);
