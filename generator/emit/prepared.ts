/** Work that is the same for every spec, which the build does ahead of time. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../package/cache.ts";
import { codeFolder } from "../package/root.ts";

/** In the build's folder. It maps the digest of a tool's name and input to the tool's output. */
export const PREPARED_FILE = "prepared.json";
/** Enough for all the support code, which most files of a run share. */
const MOST_KEPT = 4000;

let shipped: Record<string, string> | undefined;
/** What this process has made lately, by the same keys. */
export const recent = new Map<string, string>();

function readShipped(): Record<string, string> {
  const path = join(codeFolder(), PREPARED_FILE);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
}

export function preparedKey(tool: string, input: string): string {
  return digest(`${tool}\0${input}`);
}

export function prepared(key: string): string | undefined {
  return (shipped ??= readShipped())[key] ?? recent.get(key);
}

export function keep(key: string, output: string): string {
  if (recent.size >= MOST_KEPT) recent.delete(recent.keys().next().value!);
  recent.set(key, output);
  return output;
}
