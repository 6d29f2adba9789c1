import { existsSync, readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { read, ROOT } from "../cli/support.ts";

const GENERATOR = join(ROOT, "generator");
const page = read(join(ROOT, "docs/architecture.md"));

const allowed = new Map(
  [...page.matchAll(/^\| `([a-z/]+)\/` +\|.*\|(.*)\|$/gm)].map(([, layer, imports]) => [
    layer,
    imports.includes("anything") ? undefined : (imports.match(/\w+/g) ?? []),
  ]),
);

const layerOf = (path) => [...allowed.keys()].findLast((layer) => path.startsWith(`${layer}/`));

test("every import of the generator goes the way that docs/architecture.md allows", () => {
  const files = readdirSync(GENERATOR, { recursive: true }).filter((path) => path.endsWith(".ts"));
  expect(files.filter((path) => !layerOf(path))).toEqual(["index.ts"]);

  const imports = files.flatMap((from) =>
    ts
      .preProcessFile(read(join(GENERATOR, from)))
      .importedFiles.filter(({ fileName }) => fileName.startsWith("."))
      .map(({ fileName }) => [from, relative(GENERATOR, join(GENERATOR, dirname(from), fileName))]),
  );
  const isAllowed = ([from, to]) =>
    to.startsWith(`${layerOf(from)}/`) ||
    (allowed.get(layerOf(from))?.includes(layerOf(to)) ?? true);
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter((each) => !isAllowed(each))).toEqual([]);
});

test("the files that docs/architecture.md names exist", () => {
  const paths = page.match(/(?<=`)(generator|templates|specs|tools)\/[^`]*/g);
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test("docs/architecture.md owns up to the searches that templates repeat", () => {
  const folder = join(ROOT, "templates/blocks");
  const searches = readdirSync(folder).filter((name) =>
    /extremes? = |loop \$search/.test(read(join(folder, name))),
  );
  expect(searches).toHaveLength(6);
  expect(page).toContain("the search for its extreme, which six templates each have");
});
