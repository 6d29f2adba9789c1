/** The built-in formats and blocks: the ordinary spec files in specs/formats and specs/blocks. */
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ownRoot } from "../package/root.ts";
import { BlockReader, type BlockLibrary, type KnownBlock } from "./blocks.ts";
import { readDocument, type Field } from "./document.ts";
import { FormatTable } from "./format-table.ts";
import { defineFormats } from "./formats.ts";
import type { Loans } from "./loans.ts";
import { Problems } from "./problems.ts";
import { readSections, type Sections } from "./sections.ts";
import { decodeText, isSpecFileName, plainText, type SpecSource } from "./text.ts";

interface BuiltIns {
  readonly table: FormatTable;
  readonly blocks: BuiltInBlocks;
  readonly texts: readonly string[];
}

let loaded: BuiltIns | undefined;

/** A new table that holds the built-in formats. */
export function builtInTable(loans?: Loans): FormatTable {
  return new FormatTable(builtIns().table, loans);
}

export function builtInLibrary(): BlockLibrary {
  return (loaded ?? builtIns()).blocks;
}

/** Reads every one. A run asks the library for just those that it uses. */
export function builtInBlocks(): ReadonlyMap<string, KnownBlock> {
  const library = builtInLibrary();
  return new Map(library.names().map((name) => [name, library.find(name)!]));
}

/** Whether a source is a built-in file or a copy of one, whose contents are loaded already. */
export function isBuiltIn(source: SpecSource): boolean {
  return (loaded ?? builtIns()).texts.includes(plainText(source));
}

function sourcesIn(kind: "formats" | "blocks"): SpecSource[] {
  const folder = join(ownRoot(), "specs", kind);
  const paths = readdirSync(folder)
    .filter(isSpecFileName)
    .sort()
    .map((name) => join(folder, name));
  return paths.map((path) => ({ path, text: decodeText(readFileSync(path)) }));
}

function sectionsOf(sources: readonly SpecSource[], problems: Problems): Sections[] {
  return sources.flatMap((source) => readDocument(source, problems) ?? []).map(readSections);
}

/** Parsed again only if the files have changed, as they can under `--watch`. */
function builtIns(): BuiltIns {
  const [formatFiles, blockFiles] = [sourcesIn("formats"), sourcesIn("blocks")];
  const texts = [...formatFiles, ...blockFiles].map(plainText);
  if (loaded && isDeepStrictEqual(loaded.texts, texts)) return loaded;

  const table = new FormatTable();
  const problems = new Problems();
  for (const { formats } of sectionsOf(formatFiles, problems)) defineFormats(formats, table, true);
  problems.throwIfAny();
  return (loaded = { table, blocks: new BuiltInBlocks(blockFiles, table), texts });
}

/** Checking a formula takes time, so each block is read when it is first asked for. */
class BuiltInBlocks implements BlockLibrary {
  readonly #sources: readonly SpecSource[];
  readonly #formats: FormatTable;
  readonly #problems = new Problems();
  readonly #found = new Map<string, KnownBlock | undefined>();
  #entries: ReadonlyMap<string, Field> | undefined;

  constructor(sources: readonly SpecSource[], formats: FormatTable) {
    this.#sources = sources;
    this.#formats = formats;
  }

  names(): string[] {
    return [...this.#byName().keys()];
  }

  find(name: string): KnownBlock | undefined {
    const entry = this.#byName().get(name);
    if (entry && !this.#found.has(name)) {
      // An entry that extends itself finds nothing.
      this.#found.set(name, undefined);
      const reader = new BlockReader(this.#formats, this);
      reader.read(entry);
      this.#found.set(name, reader.find(name));
    }
    this.#problems.throwIfAny();
    return this.#found.get(name);
  }

  #byName(): ReadonlyMap<string, Field> {
    return (this.#entries ??= new Map(
      sectionsOf(this.#sources, this.#problems)
        .flatMap(({ blocks }) => blocks)
        .map((entry) => [String(entry.at("name").data), entry]),
    ));
  }
}
