/** Makes dist/, which is all the code that the package has. */
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { PREPARED_FILE } from "../../generator/emit/prepared.ts";
import { ownRoot } from "../../generator/package/root.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { bundle } from "./bundle.ts";
import { builtConverters } from "./converters.ts";
import { prepare } from "./prepare.ts";

const DIST = join(ownRoot(), "dist");

function write(path: string, content: string): void {
  mkdirSync(dirname(join(DIST, path)), { recursive: true });
  writeFileSync(join(DIST, path), content);
}

rmSync(DIST, { recursive: true, force: true });
const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
await Promise.all([
  run(process.execPath, [tsc, "-p", join(ownRoot(), "tsconfig.build.json")]),
  bundle(DIST),
  prepare().then((prepared) => write(PREPARED_FILE, JSON.stringify(prepared))),
]);
for (const [path, content] of builtConverters()) write(join("converters", path), content);
