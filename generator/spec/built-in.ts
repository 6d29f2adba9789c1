/** The built-in formats, which are the ordinary spec files in specs/formats. */
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { readDocument } from "./document.ts";
import { FormatTable } from "./format-table.ts";
import { defineFormats } from "./formats.ts";
import { Problems } from "./problems.ts";
import { readSections } from "./sections.ts";
import { decodeText, isSpecFileName, plainText, type SpecSource } from "./text.ts";

interface BuiltIns {
  readonly table: FormatTable;
  readonly texts: ReadonlySet<string>;
}

let loaded: BuiltIns | undefined;

/** A new table that holds the built-in formats. */
export function builtInTable(): FormatTable {
  return new FormatTable((loaded ??= load()).table);
}

/** Whether a source is a built-in file or a copy of one, whose formats are loaded already. */
export function isBuiltIn(source: SpecSource): boolean {
  return (loaded ??= load()).texts.has(plainText(source));
}

/** The nearest folder, from `start` upward, that has a package.json. */
export function packageRoot(start: string): string | undefined {
  if (existsSync(join(start, "package.json"))) return start;
  return dirname(start) === start ? undefined : packageRoot(dirname(start));
}

/** Where narrowcast itself lies, whether it runs from source or from its build. */
export function ownRoot(): string {
  const root = packageRoot(dirname(fileURLToPath(import.meta.url)));
  if (root === undefined) throw new Error("narrowcast cannot find its own package.json");
  return root;
}

function load(): BuiltIns {
  const folder = join(ownRoot(), "specs", "formats");
  const table = new FormatTable();
  const texts = new Set<string>();
  const problems = new Problems();
  for (const name of readdirSync(folder).filter(isSpecFileName).sort()) {
    const path = join(folder, name);
    const source = { path, text: decodeText(readFileSync(path)) };
    const root = readDocument(source, problems);
    if (root) defineFormats(readSections(root).formats, table, true);
    texts.add(plainText(source));
  }
  problems.throwIfAny();
  return { table, texts };
}
