/** The shipped converters as JavaScript, for imports straight from the package. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "../../generator/emit/javascript/compile.ts";
import { ownRoot } from "../../generator/package/root.ts";

/** For each folder of generated/, what follows `narrowcast/` in an import from it. */
const PREFIXES = { ts: "", webgpu: "webgpu/" };

/** The advice in a header is for someone who has the specs. */
const ADVICE = /^\/\/ To regenerate.*\n/m;

export function builtConverters(): [path: string, content: string][] {
  return Object.entries(PREFIXES).flatMap(([name, prefix]) => {
    const folder = join(ownRoot(), "generated", name);
    return readdirSync(folder).flatMap((file) => {
      const source = readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n");
      return [...compile(prefix + file, source.replace(ADVICE, ""))];
    });
  });
}
