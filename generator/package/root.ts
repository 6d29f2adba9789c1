/** Finds the folders of npm packages, narrowcast's own among them. */
import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";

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

/** The folder of the code that is running: the source or the build. */
export function codeFolder(): string {
  const [top = ""] = relative(ownRoot(), fileURLToPath(import.meta.url)).split(sep);
  return join(ownRoot(), top);
}
