/** What narrowcast keeps between runs, only to save time. */
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

export function cacheFolder(kind: string): string {
  const { NARROWCAST_CACHE, XDG_CACHE_HOME } = process.env;
  const root = NARROWCAST_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "narrowcast");
  return join(root, kind);
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

export function store(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } catch {
    // A cache that cannot be written only costs the next run its time.
  }
}
