/** Into which folder each spec of a command goes. */
import { dirname, isAbsolute, join } from "node:path";
import { loadSpecs, SpecError } from "../spec/index.ts";
import { DEFAULT_OUT, outputOf } from "../spec/output.ts";
import type { SpecSource } from "../spec/text.ts";
import { repeated } from "./flags.ts";
import { canonicalPath } from "./output/paths.ts";
import { findSpecs, readSource } from "./sources.ts";

export const OUT_FLAG = [
  "-o, --out <dir>",
  `the output folder (default: the spec's output.dir, else ${DEFAULT_OUT})`,
] as const;

export const USING_FLAG = [
  "--using <path>",
  "a spec file or folder that only lends its formats and blocks",
  repeated,
] as const;

/** Where a spec's `output.dir` leads. */
export function folderOf(specPath: string, dir: string | undefined): string | undefined {
  return dir === undefined || isAbsolute(dir) ? dir : join(dirname(specPath), dir);
}

export function ownFolderOf(source: SpecSource): string | undefined {
  return folderOf(source.path, outputOf(source).dir);
}

export interface Destination {
  readonly outDir: string;
  /** Its own specs. */
  readonly files: readonly string[];
  /** With those that only lend their definitions. */
  readonly sources: readonly SpecSource[];
}

/** `out` overrides what the specs say. `using` are specs that only lend. There is always one. */
export function destinationsOf(
  files: readonly string[],
  out: string | undefined,
  using: readonly string[] = [],
): Destination[] {
  const isGiven = new Set(files.map(canonicalPath));
  const lenders = findSpecs(using).files.filter((path) => !isGiven.has(canonicalPath(path)));
  const sources = [...lenders, ...files].map(readSource);
  const byFolder = new Map<string, { outDir: string; files: string[] }>();
  for (const source of sources.slice(lenders.length)) {
    const outDir = out ?? ownFolderOf(source) ?? DEFAULT_OUT;
    const group = byFolder.get(canonicalPath(outDir)) ?? { outDir, files: [] };
    group.files.push(source.path);
    byFolder.set(canonicalPath(outDir), group);
  }
  const groups =
    byFolder.size > 0 ? [...byFolder.values()] : [{ outDir: out ?? DEFAULT_OUT, files }];
  return groups.map((group) => {
    const all = sources.map((source) =>
      group.files.includes(source.path) ? source : { ...source, definitionsOnly: true },
    );
    const alone = all.filter(({ path }) => group.files.includes(path) || lenders.includes(path));
    // Folders may define the same names, so one borrows from the others only if it must.
    return { ...group, sources: groups.length === 1 || canBeRead(alone) ? alone : all };
  });
}

function canBeRead(sources: readonly SpecSource[]): boolean {
  try {
    loadSpecs(sources);
    return true;
  } catch (error) {
    if (error instanceof SpecError) return false;
    throw error;
  }
}
