/** Reads the specs of one run together: formats first, since any file may use any other's. */
import type { BlockEntry } from "../model/formula/shorthand.ts";
import type { Spec } from "../model/spec.ts";
import { BlockReader, type BlockLibrary } from "./blocks.ts";
import { builtInLibrary, builtInTable, isBuiltIn } from "./built-in.ts";
import { ConversionReader } from "./conversions.ts";
import { readDocument, type Field } from "./document.ts";
import type { FormatTable } from "./format-table.ts";
import { defineFormats } from "./formats.ts";
import { LIMITS } from "./limits.ts";
import { Loans } from "./loans.ts";
import { fileNames } from "./names.ts";
import type { OutputSettings } from "./output.ts";
import { fileAndLine, quote, startOf, type Location, type Problems } from "./problems.ts";
import { readSections } from "./sections.ts";
import type { SpecSource } from "./text.ts";
import { givingWay, readType, typeSchema } from "./types.ts";

export interface LoadedSpec extends Spec {
  readonly path: string;
  readonly output: OutputSettings;
  /** The paths of the other specs whose definitions it needs, in the run's order. */
  readonly lenders: readonly string[];
}

export interface Run {
  /** One for each source, in order, without the entries that had problems. */
  readonly specs: readonly LoadedSpec[];
  readonly formats: FormatTable;
  readonly blocks: BlockLibrary;
  /** Where each name that symbols derive from was given. */
  readonly origins: ReadonlyMap<string, Location>;
}

export function readRun(sources: readonly SpecSource[], problems: Problems): Run {
  const loans = new Loans();
  const formats = builtInTable(loans);
  const files = sources.map((source) => {
    const root = readDocument(source, problems);
    const sections = root && !isBuiltIn(source) ? readSections(root) : undefined;
    if (sections) defineFormats(sections.formats, formats, false);
    return { ...source, sections };
  });

  const excess = files.flatMap(({ sections }) => sections?.blocks ?? [])[LIMITS.blocks];
  if (excess) {
    const cause = `the run has more than the limit of ${LIMITS.blocks} blocks`;
    excess.report({ cause, fix: "Generate the specs in several runs." });
    problems.throwIfAny();
  }

  const origins = new Map<string, Location>();
  const reader = new ConversionReader(formats);
  const typeEntry = typeSchema(formats);
  const blockReader = new BlockReader(formats, builtInLibrary(), loans);
  const lastBlocks = new Map<string, { block: BlockEntry; path: string }>();
  const asRead = files.map(({ path, sections, definitionsOnly }) => {
    loans.borrower = path;
    if (definitionsOnly) for (const entry of sections?.blocks ?? []) blockReader.read(entry);
    const wanted = definitionsOnly ? undefined : sections;
    const claimBlock = (block: BlockEntry, entry: Field): boolean => {
      const earlier = lastBlocks.get(block.name);
      lastBlocks.set(block.name, { block, path });
      const isShared = earlier && earlier.path !== path && isSameBlock(earlier.block, block);
      return isShared || claimName(block.name, entry, origins);
    };
    return {
      path,
      ...fileNames(path),
      output: sections?.output ?? {},
      conversions: (wanted?.conversions ?? []).flatMap((entry) =>
        reader.read(entry).filter(({ name }) => claimName(name, entry, origins)),
      ),
      types: (wanted?.types ?? []).flatMap((entry) => {
        const type = readType(entry, typeEntry);
        return type && claimName(type.name, entry, origins) ? [type] : [];
      }),
      blocks: (wanted?.blocks ?? []).flatMap((entry) =>
        blockReader.read(entry).filter((block) => claimBlock(block, entry)),
      ),
    };
  });
  // Of all entries, only a conversion declares its bare name.
  const bareNames = asRead.flatMap(({ conversions }) => conversions.map(({ name }) => name));
  const inOrder = (paths: ReadonlySet<string>): string[] =>
    sources.map(({ path }) => path).filter((path) => paths.has(path));
  const specs = asRead.map((spec) => ({
    ...spec,
    lenders: inOrder(loans.lendersOf(spec.path)),
    types: spec.types.map((type) => givingWay(type, bareNames)),
  }));
  checkFileNames(specs.filter(asksForCode), problems);
  return { specs, formats, blocks: blockReader, origins };
}

export function itemCount(spec: Spec): number {
  return spec.conversions.length + spec.types.length + spec.blocks.length;
}

export function asksForCode(spec: Spec): boolean {
  return itemCount(spec) > 0;
}

/** Several specs may list one definition, as a family's and a selection's do. */
function isSameBlock(a: BlockEntry, b: BlockEntry): boolean {
  const [own, other] = [a, b].map((block) => Object.values({ ...block, only: String(block.only) }));
  return own!.length === other!.length && own!.every((value, at) => value === other![at]);
}

function claimName(name: string, entry: Field, origins: Map<string, Location>): boolean {
  const field = entry.at("name").data === undefined ? entry : entry.at("name");
  const earlier = origins.get(name);
  if (earlier) {
    field.report({
      cause: `the name ${quote(name)} is already used at ${fileAndLine(earlier)}`,
      fix: 'Remove one of the two, or give one its own "name".',
    });
  } else {
    origins.set(name, field.location);
  }
  return !earlier;
}

/** Identifiers ignore letter case, as some file systems do. */
function checkFileNames(specs: readonly LoadedSpec[], problems: Problems): void {
  const pathsByIdentifier = new Map<string, string>();
  for (const { identifier, path } of specs) {
    const earlier = pathsByIdentifier.get(identifier);
    pathsByIdentifier.set(identifier, earlier ?? path);
    if (earlier === undefined) continue;
    problems.add(startOf(path), {
      cause: `its output would clash with that of ${earlier}: both are named ${quote(identifier)}`,
      fix: "Rename one of the two files.",
    });
  }
}
