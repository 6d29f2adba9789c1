/** Which specs a command means when it names none, and into which folder each one goes. */
import { basename, dirname, isAbsolute, join } from "node:path";
import { DEFAULT_OUT, outputOf } from "../spec/output.ts";
import type { SpecSource } from "../spec/text.ts";
import { repeated } from "./flags.ts";
import { canonicalPath } from "./output/paths.ts";
import { DEFAULT_SPECS, findSpecs, isFolder, readSource } from "./sources.ts";

/** The name of the spec that `add` writes. */
export const ADDED_SPEC = "narrowcast.yaml";
/** Deep enough for packages/a/src/lib/vendor, yet quick in a folder that is no project. */
const ADDED_DEPTH = 6;

export const SPECS_ARGUMENT = [
  "[spec...]",
  `spec files or folders of them (default: ${DEFAULT_SPECS}, else each ${ADDED_SPEC} below here)`,
] as const;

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

/** The specs that `add` has written below the current folder, which say where their files go. */
export function addedSpecs(): readonly string[] {
  const search = { depth: ADDED_DEPTH, isWanted: (name: string) => name === ADDED_SPEC };
  return findSpecs(["."], search).files.filter((path) => ownFolderOf(readSource(path)));
}

export function defaultSpecs(): readonly string[] {
  return isFolder(DEFAULT_SPECS) ? [DEFAULT_SPECS] : addedSpecs();
}

export function specsOrDefault(given: readonly string[]): readonly string[] {
  const paths = given.length > 0 ? given : defaultSpecs();
  return paths.length > 0 ? paths : [DEFAULT_SPECS];
}

export interface Destination {
  readonly outDir: string;
  /** Its own specs. */
  readonly files: readonly string[];
  /** All of the run's, of which the others only lend their definitions. */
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
  // What `add` wrote for two packages is independent, and may define the same names.
  const lends = ({ path }: SpecSource): boolean =>
    basename(path) !== ADDED_SPEC || lenders.includes(path);
  return groups.map((group) => ({
    ...group,
    sources: sources.flatMap((source) => {
      if (group.files.includes(source.path)) return [source];
      return lends(source) ? [{ ...source, definitionsOnly: true }] : [];
    }),
  }));
}
