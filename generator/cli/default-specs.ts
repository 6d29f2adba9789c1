/** The specs that a command means when it names none. */
import { dirname } from "node:path";
import { globSync } from "tinyglobby";
import { fileNames } from "../spec/names.ts";
import { ownFolderOf } from "./destinations.ts";
import { readManifest } from "./output/folder.ts";
import { DEFAULT_SPECS, isFolder, readSource } from "./sources.ts";
import { UsageError } from "./terminal.ts";

/** The name of the spec that `add` writes. */
export const ADDED_SPEC = "narrowcast.yaml";
/** Deep enough for packages/a/src/lib/vendor, yet quick in a folder that is no project. */
const ADDED_DEPTH = 5;

export const DEFAULT_TEXT = `${DEFAULT_SPECS}, and each ${ADDED_SPEC} below here`;
export const SPECS_ARGUMENT = [
  "[spec...]",
  `spec files or folders of them (default: ${DEFAULT_TEXT})`,
] as const;

function hasFolder(path: string): boolean {
  return ownFolderOf(readSource(path)) !== undefined;
}

/** Those that `add` has written below the current folder. The first release's have no `output`, and lie in theirs. */
export function addedSpecs(): string[] {
  const search = { deep: ADDED_DEPTH, ignore: "**/node_modules/**", followSymbolicLinks: false };
  const isListed = (path: string): boolean =>
    readManifest(dirname(path)).some(({ stem }) => stem === fileNames(path).stem);
  return globSync(`**/${ADDED_SPEC}`, search)
    .sort()
    .filter((path) => hasFolder(path) || isListed(path));
}

export function defaultSpecs(): string[] {
  return [...[DEFAULT_SPECS].filter(isFolder), ...addedSpecs().filter(hasFolder)];
}

export function specsOrDefault(
  given: readonly string[],
  out: string | undefined,
): readonly string[] {
  if (given.length > 0) return given;
  // One folder for all would gather specs that were never meant to meet.
  if (out !== undefined && isFolder(DEFAULT_SPECS)) return [DEFAULT_SPECS];
  const paths = defaultSpecs();
  if (paths.length > 0) return paths;
  const [older] = addedSpecs();
  if (older === undefined) return [DEFAULT_SPECS];
  throw new UsageError(
    `${older} does not say where its files go`,
    `Repeat any of its adds, which records that, or write in it: output: { dir: ., targets: [${readManifest(dirname(older))[0]!.options.targets.join(", ")}] }`,
  );
}
