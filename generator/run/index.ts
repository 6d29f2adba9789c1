/** One run: specs in, files out. The library and the command line differ in its surroundings. */
import { adviceFor, type Viewpoint } from "./advice.ts";
import type { DeclaredSymbol, EmitOptions } from "../model/spec.ts";
import { MANIFEST_PATH, manifestSpec, printManifest, type ManifestSpec } from "../spec/manifest.ts";
import { optionsFor, resolveOptions, type RunOptions } from "../spec/options.ts";
import { Problems, startOf } from "../spec/problems.ts";
import { asksForCode, itemCount, readRun, type LoadedSpec } from "../spec/run.ts";
import { checkSymbols } from "../spec/symbols.ts";
import type { SpecSource } from "../spec/text.ts";

export interface Progress {
  /** The path of the spec in hand. */
  readonly source: string;
  /** How much of the whole run is done, from 0 to 1. */
  readonly share: number;
}

/** They override each spec's `output`. */
export interface GenerateOptions extends Partial<RunOptions> {
  readonly onProgress?: (progress: Progress) => void;
}

/** What one spec gives. */
export interface Product {
  readonly symbols: readonly DeclaredSymbol[];
  readonly files: ReadonlyMap<string, string>;
}

/** `inputs` is plain data, and with the generator itself decides the product. */
export interface Memory {
  recall(specPath: string, inputs: unknown): Product | undefined;
  remember(specPath: string, inputs: unknown, product: Product): void;
}

export interface Surroundings extends Pick<EmitOptions, "inCommonJs" | "skipsTypeCheck"> {
  readonly view: Viewpoint;
  readonly memory?: Memory | undefined;
}

interface Job {
  readonly spec: LoadedSpec;
  readonly options: RunOptions;
  readonly symbols: Product["symbols"];
  files(onProgress: (share: number) => void): Promise<Product["files"]>;
}

async function jobFor(
  read: LoadedSpec,
  options: RunOptions,
  sources: readonly SpecSource[],
  { view, memory, ...settings }: Surroundings,
): Promise<Job> {
  const spec = { ...read, advice: adviceFor(read, options, view) };
  const texts = [spec.path, ...spec.lenders].map(
    (path) => sources.find((source) => source.path === path)!.text,
  );
  // A type's functions give way to the names of other specs too.
  const renamed = spec.types.map((type) => type.renamed);
  const inputs = [texts, renamed, spec.advice, options, settings];
  const known = memory?.recall(spec.path, inputs);
  if (known) return { spec, options, symbols: known.symbols, files: async () => known.files };

  // Loaded on demand: a run that finds everything unchanged needs no emitter.
  const { emitSpec, symbolsOf } = await import("../emit/index.ts");
  const symbols = symbolsOf(spec, options);
  const files: Job["files"] = async (onProgress) => {
    const made = await emitSpec(spec, { ...options, ...settings, onProgress });
    memory?.remember(spec.path, inputs, { symbols, files: made });
    return made;
  };
  return { spec, options, symbols, files };
}

export async function generateRun(
  sources: readonly SpecSource[],
  given: GenerateOptions,
  surroundings: Surroundings,
): Promise<Map<string, string>> {
  resolveOptions(given);
  const problems = new Problems();
  const run = readRun(sources, problems);
  const jobs: Job[] = [];
  for (const spec of run.specs.filter(asksForCode)) {
    jobs.push(await jobFor(spec, optionsFor(spec.output, given), sources, surroundings));
  }
  checkSymbols(new Map(jobs.map(({ spec, symbols }) => [spec, symbols])), run.origins, problems);
  problems.throwIfAny();

  const files = new Map<string, string>();
  const entries: ManifestSpec[] = [];
  const total = jobs.reduce((sum, { spec }) => sum + itemCount(spec), 0);
  let done = 0;
  for (const { spec, options, symbols, ...job } of jobs) {
    const onProgress = (share: number): void =>
      given.onProgress?.({
        source: spec.path,
        share: (done + share * itemCount(spec)) / total,
      });
    onProgress(0);
    const emitted = await job.files(onProgress);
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
    entries.push(manifestSpec(spec, options, emitted.keys(), symbols));
  }
  problems.throwIfAny();
  return files.set(MANIFEST_PATH, printManifest(entries));
}
