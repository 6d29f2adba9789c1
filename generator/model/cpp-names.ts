/** The names that a generated header's own includes take. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ownRoot } from "../package/root.ts";

export const CPP_NAMES_PATH = join(ownRoot(), "data", "cpp-names.txt");

export interface CppNames {
  /** These change a name wherever it stands. */
  readonly macros: ReadonlySet<string>;
  /** No outermost namespace can have one of these. */
  readonly globals: ReadonlySet<string>;
}

let loaded: CppNames | undefined;

export function cppNames(): CppNames {
  if (loaded) return loaded;
  const [, macros, globals] = readFileSync(CPP_NAMES_PATH, "utf8").split(/\n\s*\n/);
  return (loaded = {
    macros: new Set(macros!.match(/\w+/g)),
    globals: new Set(globals!.match(/\w+/g)),
  });
}
