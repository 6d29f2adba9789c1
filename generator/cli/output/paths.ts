/** Where paths really lead. */
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

export function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** Follows links as far as the path exists. */
export function canonicalPath(path: string): string {
  const absolute = resolve(path);
  const isRoot = dirname(absolute) === absolute;
  return existsSync(absolute) || isRoot ? realpathSync(absolute) : canonicalFile(absolute);
}

/** A linked file keeps its own name, which names its output. */
export function canonicalFile(path: string): string {
  const absolute = resolve(path);
  return join(canonicalPath(dirname(absolute)), basename(absolute));
}

/** Whether a linked folder takes one of the output's paths out of the output folder. */
export function leadsOutside(outDir: string, path: string): boolean {
  return !contains(canonicalPath(outDir), canonicalFile(join(outDir, path)));
}
