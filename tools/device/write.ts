/** Puts the device folder on disk. */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isFolder } from "../../generator/cli/sources.ts";
import { UsageError } from "../../generator/cli/terminal.ts";
import type { Files } from "./section.ts";

/** Lists the files written, so that the next run removes those and no others. */
const RECORD = "device-files.txt";

export function checkDestination(folder: string): void {
  if (!existsSync(folder) || existsSync(join(folder, RECORD))) return;
  if (isFolder(folder) && readdirSync(folder).length === 0) return;
  throw new UsageError(
    `${folder} exists, and npm run device did not write it`,
    "Name a new or empty folder with --out.",
  );
}

export function writeFolder(folder: string, files: Files): void {
  checkDestination(folder);
  const record = join(folder, RECORD);
  const earlier = existsSync(record) ? readFileSync(record, "utf8").split("\n") : [];
  for (const path of earlier.filter((each) => /^(\w+\/)?[^/\\]+\.\w+$/.test(each))) {
    rmSync(join(folder, path), { force: true });
  }
  for (const [path, content] of [[RECORD, [...files.keys()].join("\n")] as const, ...files]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}
