/** Finds the folders of npm packages, narrowcast's own among them. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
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
