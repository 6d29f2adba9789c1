/** What a generated file's header says to run. */
import { join as shellLine } from "shlex";
import type { LoadedSpec } from "../spec/run.ts";
import { optionsFor, type RunOptions } from "../spec/options.ts";
import { DEFAULT_OUT } from "../spec/output.ts";
import { printable } from "../spec/problems.ts";

/** Where the command is to run, and how things are named from there. */
export interface Viewpoint {
  readonly place: "in the package root" | "beside manifest.json";
  nameOf(specPath: string): string;
  /** The value of `--out`, if the command needs one. */
  outFor(spec: LoadedSpec): string | undefined;
}

/** The flags that turn one set of options into another. */
function flagsBetween(from: RunOptions, to: RunOptions): string[] {
  const toggle = (name: string, isOn: boolean | undefined): string[] => [
    isOn ? `--${name}` : `--no-${name}`,
  ];
  const flags: Record<keyof RunOptions, string[]> = {
    targets: ["--target", to.targets.join()],
    tests: toggle("tests", to.tests),
    wasm: toggle("wasm", to.wasm),
    cudaNamespace: ["--cuda-namespace", to.cudaNamespace],
    wgslPrefix: ["--wgsl-prefix", to.wgslPrefix],
    wgslF16: toggle("wgsl-f16", to.wgslF16),
  };
  return (Object.keys(flags) as (keyof RunOptions)[])
    .filter((key) => String(from[key]) !== String(to[key]))
    .flatMap((key) => flags[key]);
}

/** It stays on one line of a comment, whatever the paths hold. */
export function commandFor(
  spec: string,
  lenders: readonly string[],
  flags: readonly string[] = [],
): string {
  const using = lenders.flatMap((lender) => ["--using", lender]);
  const path = spec.replace(/^-/, "./-");
  return printable(shellLine(["npx", "narrowcast", "generate", path, ...using, ...flags]));
}

export function adviceFor(spec: LoadedSpec, options: RunOptions, view: Viewpoint): string {
  const out = view.outFor(spec);
  const flags = [
    ...(out === undefined ? [] : ["--out", out]),
    ...flagsBetween(optionsFor(spec.output, {}), options),
  ];
  const lenders = spec.lenders.map((path) => view.nameOf(path));
  // A file that was copied from there, or written outside its package, lies somewhere else.
  const where = (out ?? spec.output.dir) === undefined ? ` into ${DEFAULT_OUT}/` : "";
  const command = commandFor(view.nameOf(spec.path), lenders, flags);
  return `To regenerate${where}, run ${view.place}: \`${command}\``;
}
