/** Lets a run skip a spec whose inputs and files are as the last run left them. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { DeclaredSymbol } from "../../model/spec.ts";
import { cacheFolder, digest, store } from "../../package/cache.ts";
import { codeFolder, ownRoot } from "../../package/root.ts";
import type { Memory } from "../../run/index.ts";
import { parseJson, readText } from "./folder.ts";
import { canonicalFile, canonicalPath } from "./paths.ts";

const recordSchema = z.object({
  key: z.string(),
  symbols: z.custom<DeclaredSymbol[]>(Array.isArray),
  digests: z.array(z.tuple([z.string(), z.string()])),
});

/** Changes with any edit to the generator, and with any install of it. */
function generatorStamp(): string {
  const inRoot = (path: string): string => join(ownRoot(), path);
  const folders = [
    codeFolder(),
    ...["templates", "data", "specs/formats", "specs/blocks"].map(inRoot),
  ];
  const paths = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)),
  );
  const stamps = [inRoot("package.json"), ...paths].map((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return [path, stats?.size, stats?.ctimeMs];
  });
  return digest(stamps.join());
}

let firstStamp: string | undefined;

export function memoryOf(outDir: string): Memory {
  const stamp = generatorStamp();
  // Under `--watch` the code stays as it was loaded, while the built-in specs are read again.
  const keyOf = (inputs: unknown): string =>
    digest(JSON.stringify([(firstStamp ??= stamp), stamp, inputs]));
  const recordOf = (specPath: string): string =>
    join(cacheFolder("runs"), digest(`${canonicalPath(outDir)}\0${canonicalFile(specPath)}`));
  return {
    recall(specPath, inputs) {
      const record = recordSchema.safeParse(parseJson(readable(recordOf(specPath)) ?? "")).data;
      if (record?.key !== keyOf(inputs)) return undefined;
      const files = new Map<string, string>();
      for (const [path, expected] of record.digests) {
        const text = readable(join(outDir, path));
        if (text === undefined || digest(text) !== expected) return undefined;
        files.set(path, text);
      }
      return { symbols: record.symbols, files };
    },
    remember(specPath, inputs, { symbols, files }) {
      const record: z.infer<typeof recordSchema> = {
        key: keyOf(inputs),
        symbols: [...symbols],
        digests: Array.from(files, ([path, text]) => [path, digest(text)]),
      };
      store(recordOf(specPath), JSON.stringify(record));
    },
  };
}

/** What cannot be read is made again, and any fault of the output folder is told then. */
function readable(path: string): string | undefined {
  try {
    return readText(path);
  } catch {
    return undefined;
  }
}
