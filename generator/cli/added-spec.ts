/** The spec that `add` works on: where it lies, and how a new one starts. */
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative, sep } from "node:path";
import { commandFor } from "../run/advice.ts";
import { ownRoot } from "../package/root.ts";
import { DEFAULT_OUT } from "../spec/output.ts";
import { printable } from "../spec/problems.ts";
import { ADDED_SPEC, addedSpecs } from "./default-specs.ts";
import { ownFolderOf } from "./destinations.ts";
import { canonicalFile, canonicalPath } from "./output/paths.ts";
import { currentText, isFolder } from "./sources.ts";
import { UsageError } from "./terminal.ts";

export interface PlaceFlags {
  readonly out?: string;
  readonly spec?: string;
}

export function placeOf({ out, spec }: PlaceFlags): { path: string; outDir: string } {
  const path = spec ?? (out === undefined ? usualSpec() : join(out, ADDED_SPEC));
  const usualOut = basename(path) === ADDED_SPEC ? dirname(path) : DEFAULT_OUT;
  return { path, outDir: out ?? ownFolderOf({ path, text: currentText(path) ?? "" }) ?? usualOut };
}

function usualSpec(): string {
  const [only, ...others] = addedSpecs();
  if (others.length === 0)
    return only ?? join(isFolder("src") ? "src" : ".", "narrowcast", ADDED_SPEC);
  throw new UsageError(
    `there are several specs to add to: ${[only, ...others].join(", ")}`,
    "Choose one with --spec.",
  );
}

/** How the spec at `path` names another file or a folder. */
export function seenFrom(path: string, other: string): string {
  const target = isFolder(other) ? canonicalPath(other) : canonicalFile(other);
  return relative(canonicalPath(dirname(path)), target).replaceAll(sep, "/") || ".";
}

/** The way through node_modules is taken before the real one, which under pnpm holds a version. */
function schemaFor(path: string): string {
  const from = canonicalFile(path);
  const folders = createRequire(from).resolve.paths("narrowcast") ?? [];
  const root = folders.map((folder) => join(folder, "narrowcast")).find(existsSync) ?? ownRoot();
  return relative(dirname(from), join(root, "spec.schema.json")).replaceAll(sep, "/");
}

export function heading(path: string, lenders: readonly string[]): string {
  const using = lenders.map((lender) => seenFrom(path, lender));
  const isFound = basename(path) === ADDED_SPEC && using.length === 0;
  const advice = isFound
    ? "here or in a folder above: npx narrowcast generate"
    : `here: ${commandFor(basename(path), using)}`;
  return [
    `# yaml-language-server: $schema=${printable(schemaFor(path))}\n`,
    `# After an edit, run this ${advice}\n`,
  ].join("");
}
