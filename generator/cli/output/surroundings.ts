/** What an output folder's place means for the files in it. */
import { join, relative, sep } from "node:path";
import { z } from "zod";
import { packageRoot } from "../../package/root.ts";
import type { Surroundings } from "../../run/index.ts";
import { DEFAULT_OUT } from "../../spec/output.ts";
import { folderOf } from "../destinations.ts";
import type { FoundSpecs } from "../sources.ts";
import { parseJson, readText } from "./folder.ts";
import { Ownership } from "./ownership.ts";
import { canonicalPath, contains } from "./paths.ts";

const modulePackage = z.object({ type: z.literal("module") });

function isCommonJs(root: string): boolean {
  const text = readText(canonicalPath(join(root, "package.json")));
  return !modulePackage.safeParse(parseJson(text ?? "")).success;
}

/** Headers name things as the manifest does, so they too read the same wherever the command ran. */
export function surroundingsOf(outDir: string, found: FoundSpecs): Surroundings {
  const ownership = new Ownership(outDir, found);
  const { base } = ownership;
  const out = canonicalPath(outDir);
  const root = packageRoot(out);
  return {
    inCommonJs: root !== undefined && isCommonJs(root),
    view: {
      place: packageRoot(base) ? "in the package root" : "beside manifest.json",
      nameOf: (path) => ownership.nameOf(path),
      outFor({ path, output }) {
        const usual = folderOf(path, output.dir) ?? join(base, DEFAULT_OUT);
        // The way out of a package differs from machine to machine, and must not reach its files.
        if (canonicalPath(usual) === out || !contains(base, out)) return undefined;
        return relative(base, out).replaceAll(sep, "/") || ".";
      },
    },
  };
}
