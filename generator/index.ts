/** The library: specs in, a map of paths to contents out. It writes nothing. */
import { emitSpec, symbolsOf } from "./emit/index.ts";
import { MANIFEST_PATH, manifestSpec, printManifest, type ManifestSpec } from "./spec/manifest.ts";
import { resolveOptions, type RunOptions } from "./spec/options.ts";
import { Problems, startOf } from "./spec/problems.ts";
import { asksForCode, itemCount, readRun } from "./spec/run.ts";
import { checkSymbols } from "./spec/symbols.ts";
import type { SpecSource } from "./spec/text.ts";

export type { Conversion } from "./model/conversion.ts";
export type { FloatFormat, Format, IntegerFormat } from "./model/format.ts";
export type { Spec, Target } from "./model/spec.ts";
export { SpecError, builtInFormats, decodeText, loadSpecs } from "./spec/index.ts";
export type { Problem, SpecSource } from "./spec/index.ts";
export type { Manifest, ManifestConversion, ManifestSpec } from "./spec/manifest.ts";
export { OptionError } from "./spec/options.ts";

export interface Progress {
  /** The path of the spec in hand. */
  readonly source: string;
  /** How much of the whole run is done, from 0 to 1. */
  readonly share: number;
}

export interface GenerateOptions extends Partial<RunOptions> {
  readonly onProgress?: (progress: Progress) => void;
}

/**
 * Generates the specs as one run. The paths are relative to the output folder and use `/`.
 * @throws {SpecError} with every problem that the sources have.
 * @throws {OptionError} for an option that cannot be used.
 */
export async function generate(
  sources: readonly SpecSource[],
  given: GenerateOptions = {},
): Promise<Map<string, string>> {
  const options = resolveOptions(given);
  const problems = new Problems();
  const run = readRun(sources, problems);
  const specs = run.specs.filter(asksForCode);
  const symbols = new Map(specs.map((spec) => [spec, symbolsOf(spec, options)]));
  checkSymbols(symbols, run.origins, problems);
  problems.throwIfAny();

  const files = new Map<string, string>();
  const entries: ManifestSpec[] = [];
  const total = specs.reduce((sum, spec) => sum + itemCount(spec), 0);
  let done = 0;
  for (const [spec, declared] of symbols) {
    const onProgress = (share: number): void =>
      given.onProgress?.({
        source: spec.path,
        share: (done + share * itemCount(spec)) / total,
      });
    onProgress(0);
    const emitted = await emitSpec(spec, { ...options, onProgress });
    onProgress(1);
    done += itemCount(spec);

    for (const [path, content] of emitted) {
      // Specs may share a file, such as the tests' support code, if they agree on it.
      if ((files.get(path) ?? content) !== content) {
        const cause = `another spec gives ${path} a different content`;
        problems.add(startOf(spec.path), { cause, fix: "Rename this file." });
      }
      files.set(path, content);
    }
    entries.push(manifestSpec(spec, options, emitted.keys(), declared));
  }
  problems.throwIfAny();
  return files.set(MANIFEST_PATH, printManifest(entries));
}
