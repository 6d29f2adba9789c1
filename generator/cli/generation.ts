/** What the commands that generate have in common. */
import { join } from "node:path";
import type { Command } from "commander";
import type { Target } from "../model/spec.ts";
import type { RunOptions } from "../spec/options.ts";
import { printable } from "../spec/problems.ts";
import type { SpecSource } from "../spec/text.ts";
import { planOutput, type Plan } from "./output/plan.ts";
import { applyPlan } from "./output/write.ts";
import { ProgressBar } from "./progress.ts";
import type { FoundSpecs } from "./sources.ts";
import { plural, type Terminal } from "./terminal.ts";

export interface Request {
  readonly found: FoundSpecs;
  readonly sources: readonly SpecSource[];
  readonly outDir: string;
  readonly options: Partial<RunOptions>;
}

export function withEmitFlags(command: Command): Command {
  return command
    .option("--target <list>", "any of ts,wgsl,cuda (default: all)", commaList)
    .option("--no-tests", "leave out the golden tests")
    .option("--no-wasm", "convert TypeScript arrays in plain JS, without WebAssembly")
    .option("--cuda-namespace <name>", "the C++ namespace (default: narrowcast)")
    .option("--wgsl-prefix <text>", "put before every WGSL name");
}

/** The options that the flags of `withEmitFlags` set; those not given are absent. */
export function emitFlags(command: Command): Partial<RunOptions> {
  const { target, tests, wasm, cudaNamespace, wgslPrefix } = command.opts<
    Partial<RunOptions> & { target?: string[] }
  >();
  return {
    ...(target && { targets: target.map((name) => name.toLowerCase() as Target) }),
    ...(tests === false && { tests }),
    ...(wasm === false && { wasm }),
    ...(cudaNamespace !== undefined && { cudaNamespace }),
    ...(wgslPrefix !== undefined && { wgslPrefix }),
  };
}

/** Parses a flag that takes `a,b` and may be repeated. */
export function commaList(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(/[,\s]+/).filter(Boolean)];
}

export async function planGeneration(request: Request, terminal: Terminal): Promise<Plan> {
  // Loaded on demand: the other commands need no emitter.
  const { generate } = await import("../index.ts");
  const bar = new ProgressBar(terminal.streams.stderr);
  try {
    const files = await generate(request.sources, {
      ...request.options,
      onProgress: ({ share, source }) => bar.update(share, source),
    });
    return planOutput(request.outDir, files, request.found);
  } finally {
    bar.clear();
  }
}

export function writeOutput(
  outDir: string,
  plan: Plan,
  terminal: Terminal,
  extra: ReadonlyMap<string, string> = new Map(),
): void {
  applyPlan(outDir, plan, extra);
  const written = plan.missing.length + plan.stale.length;
  const counts = [
    `${plural(written, "file")} written`,
    `${plan.contents.size - written} unchanged`,
    ...(plan.orphaned.length > 0 ? [`${plan.orphaned.length} removed`] : []),
  ];
  terminal.print(`${printable(outDir)}: ${counts.join(", ")}.`);
  for (const path of plan.strays) {
    terminal.print(`No spec owns ${printable(join(outDir, path))}. Delete it if it is left over.`);
  }
}
