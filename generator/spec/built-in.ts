/** The built-in formats and blocks: the ordinary spec files in specs/formats and specs/blocks. */
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ownRoot } from "../package/root.ts";
import { BlockReader, type KnownBlock } from "./blocks.ts";
import { readDocument } from "./document.ts";
import { FormatTable } from "./format-table.ts";
import { defineFormats } from "./formats.ts";
import { Problems } from "./problems.ts";
import { readSections } from "./sections.ts";
import { decodeText, isSpecFileName, plainText, type SpecSource } from "./text.ts";

interface BuiltIns {
  readonly table: FormatTable;
  readonly blocks: ReadonlyMap<string, KnownBlock>;
  readonly texts: readonly string[];
}

let loaded: BuiltIns | undefined;

/** A new table that holds the built-in formats. */
export function builtInTable(): FormatTable {
  return new FormatTable(builtIns().table);
}

export function builtInBlocks(): ReadonlyMap<string, KnownBlock> {
  return (loaded ?? builtIns()).blocks;
}

/** Whether a source is a built-in file or a copy of one, whose contents are loaded already. */
export function isBuiltIn(source: SpecSource): boolean {
  return (loaded ?? builtIns()).texts.includes(plainText(source));
}

/** Parsed again only if the files have changed, as they can under `--watch`. */
function builtIns(): BuiltIns {
  const paths = ["formats", "blocks"].flatMap((kind) => {
    const folder = join(ownRoot(), "specs", kind);
    const names = readdirSync(folder).filter(isSpecFileName).sort();
    return names.map((name) => join(folder, name));
  });
  const sources = paths.map((path) => ({ path, text: decodeText(readFileSync(path)) }));
  const texts = sources.map(plainText);
  if (loaded && isDeepStrictEqual(loaded.texts, texts)) return loaded;

  const table = new FormatTable();
  const problems = new Problems();
  const files = sources.flatMap((source) => readDocument(source, problems) ?? []).map(readSections);
  for (const { formats } of files) defineFormats(formats, table, true);
  const reader = new BlockReader(table);
  for (const entry of files.flatMap((file) => file.blocks)) reader.read(entry);
  problems.throwIfAny();
  return (loaded = { table, blocks: reader.known, texts });
}
