/** Finds and reads the spec files that a command names. */
import { existsSync, readFileSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { LIMITS } from "../spec/limits.ts";
import { SpecError, startOf } from "../spec/problems.ts";
import { TOO_LARGE } from "../spec/syntax.ts";
import { decodeText, isSpecFileName, type SpecSource } from "../spec/text.ts";
import { isMarked } from "./output/folder.ts";
import { UsageError } from "./terminal.ts";

export const DEFAULT_SPECS = "specs";

export interface FoundSpecs {
  readonly files: readonly string[];
  readonly folders: readonly string[];
}

/** Folders are searched to `depth` levels, apart from the output. A file named twice counts once. */
export function findSpecs(paths: readonly string[], outDir?: string, depth = Infinity): FoundSpecs {
  const isOutput = (path: string): boolean =>
    (outDir !== undefined && resolve(path) === resolve(outDir)) ||
    (path.endsWith(".json") && isMarked(path));
  const files: string[] = [];
  const seen = new Set<string>();

  const visit = (path: string, levels: number): void => {
    const real = realpathSync(path);
    if (seen.has(real)) return;
    seen.add(real);
    if (!isFolder(path)) return void files.push(path);
    for (const name of readdirSync(path).sort()) {
      const child = join(path, name);
      if (name.startsWith(".") || name === "node_modules" || isOutput(child)) continue;
      if (isFolder(child) ? levels > 1 : isSpecFileName(name)) visit(child, levels - 1);
    }
  };

  for (const path of paths) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() && !stats?.isDirectory()) {
      throw new UsageError(
        `there is no spec file or folder at ${path}`,
        "Name a YAML or JSON spec, or start one with: narrowcast add f32:e4m3",
      );
    }
    visit(path, depth);
  }
  return { files, folders: paths.filter(isFolder) };
}

export function readSource(path: string): SpecSource {
  // A file is not read at all if it is over the limit even as UTF-16.
  if (statSync(path).size > 2 * LIMITS.fileBytes + 2) {
    throw new SpecError([{ ...startOf(path), ...TOO_LARGE }]);
  }
  return { path, text: decodeText(readFileSync(path)) };
}

/** The text of a spec now, or nothing if there is no such file. */
export function currentText(path: string): string | undefined {
  return existsSync(path) ? readSource(path).text : undefined;
}

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
