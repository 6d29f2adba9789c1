/** Which of a manifest's specs a run speaks for. The others keep their files. */
import { existsSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { packageRoot } from "../../package/root.ts";
import type { ManifestSpec } from "../../spec/manifest.ts";
import { fileNames } from "../../spec/names.ts";
import type { FoundSpecs } from "../sources.ts";
import { UsageError } from "../terminal.ts";
import { canonicalFile, canonicalPath, contains } from "./paths.ts";

export class Ownership {
  readonly base: string;
  readonly #files: ReadonlySet<string>;
  readonly #folders: readonly string[];

  /**
   * A manifest names specs from the root of the output's package, else from that of the specs',
   * else from the output folder. It then reads the same wherever the command runs, in any clone.
   */
  constructor(outDir: string, { files, folders }: FoundSpecs) {
    this.#files = new Set(files.map(canonicalFile));
    this.#folders = folders.map(canonicalPath);
    const out = canonicalPath(outDir);
    const specFolder = this.#folders[0] ?? dirname([...this.#files][0] ?? out);
    this.base = packageRoot(out) ?? packageRoot(specFolder) ?? out;
  }

  nameOf(specPath: string): string {
    return relative(this.base, canonicalFile(specPath)).replaceAll(sep, "/");
  }

  /** The earlier entries that `current` neither replaces nor retires. */
  kept(earlier: readonly ManifestSpec[], current: readonly ManifestSpec[]): ManifestSpec[] {
    const nameInOutput = (spec: ManifestSpec): string => fileNames(`${spec.stem}.yaml`).identifier;
    const currentByName = new Map(current.map((spec) => [nameInOutput(spec), spec]));
    return earlier.filter((spec) => {
      const path = resolve(this.base, spec.source);
      const isGone = !existsSync(path);
      if (this.#files.has(path)) return false;
      if (isGone && this.#folders.some((folder) => contains(folder, path))) return false;

      const rival = currentByName.get(nameInOutput(spec));
      // A spec that has moved takes its files with it.
      if (!rival || isGone) return !rival;
      throw new UsageError(
        `${rival.source} would replace the files that this folder holds for ${spec.source}`,
        "Rename one of the two specs, or choose another --out.",
      );
    });
  }
}
