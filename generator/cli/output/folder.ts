/** Reads what earlier runs left in an output folder. */
import { closeSync, lstatSync, openSync, readFileSync, readSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { MARKER, TARGETS } from "../../model/spec.ts";
import {
  MANIFEST_PATH,
  MANIFEST_VERSION,
  printManifest,
  type ManifestSpec,
} from "../../spec/manifest.ts";
import { decodeText } from "../../spec/text.ts";
import { UsageError } from "../terminal.ts";

// A manifest decides what gets removed, so none of its paths may leave the folder.
const ownedPath = z
  .string()
  .refine((path) => path.split("/").every((part) => /^[^.\\:\0][^\\:\0]*$/.test(part)));

const optionsSchema = z.strictObject({
  targets: z.array(z.enum(TARGETS)).min(1),
  tests: z.boolean(),
  wasm: z.boolean(),
  cudaNamespace: z.string(),
  wgslPrefix: z.string(),
  wgslF16: z.boolean().optional(),
});

const entrySchema = z.object({
  source: z.string(),
  stem: z.string(),
  options: optionsSchema,
  files: z.array(ownedPath),
});

const manifestSchema = z.object({ version: z.int(), specs: z.array(z.unknown()) });

/** What is damaged, as after a merge conflict, counts as absent: generated files are marked. */
export function readManifest(outDir: string): readonly ManifestSpec[] {
  const path = join(outDir, MANIFEST_PATH);
  const text = readText(path);
  if (!text?.includes(MARKER)) return [];
  const data = parseJson(text);
  const newer = z.object({ version: z.number().gt(MANIFEST_VERSION) });
  if (newer.safeParse(data).success) {
    throw new UsageError(`${path} was written by a newer narrowcast`, "Upgrade narrowcast.");
  }
  const entries = manifestSchema.safeParse(data).data?.specs ?? [];
  return entries.filter((entry): entry is ManifestSpec => entrySchema.safeParse(entry).success);
}

/**
 * Whether a manifest is narrowcast's, or what a crash has left of one. Other tools use the name too,
 * but theirs are JSON, or else have no generated files beside them.
 */
export function isOwnManifest(text: string, hasMarkedFiles: () => boolean): boolean {
  if (text.includes(MARKER)) return true;
  const remains = text.replaceAll("\0", "").trim();
  return (
    printManifest([]).startsWith(remains) || (parseJson(text) === undefined && hasMarkedFiles())
  );
}

/** Git may check files out with CRLF, which does not make them stale. */
export function readText(path: string): string | undefined {
  return isFile(path) ? decodeText(readFileSync(path)).replaceAll("\r\n", "\n") : undefined;
}

export function exists(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** A link is not a file: narrowcast makes none. */
export function isFile(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

/** Whether a file says that narrowcast generated it. */
export function isMarked(path: string): boolean {
  if (!isFile(path)) return false;
  const head = Buffer.alloc(2048);
  const descriptor = openSync(path, "r");
  try {
    const lines = head.toString("utf8", 0, readSync(descriptor, head)).split("\n", 5);
    return lines.some((line) => line.includes(MARKER));
  } finally {
    closeSync(descriptor);
  }
}

/** The files below a subfolder, as paths from `outDir`. Another run's output is left out. */
export function listFiles(outDir: string, subfolder: string): string[] {
  const folder = join(outDir, subfolder);
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  if (isMarked(join(folder, MANIFEST_PATH))) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
    const path = `${subfolder}/${entry.name}`;
    return entry.isDirectory() ? listFiles(outDir, path) : [path];
  });
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
