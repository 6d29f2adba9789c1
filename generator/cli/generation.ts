/** What the commands that generate have in common. */
import { join } from "node:path";
import type { Command } from "commander";
import type { Target } from "../model/spec.ts";
import type { RunOptions } from "../spec/options.ts";
import { printable } from "../spec/problems.ts";
import type { SpecSource } from "../spec/text.ts";
import { whileLocked } from "./output/lock.ts";
import { canonicalPath } from "./output/paths.ts";
import { planOutput, type Plan } from "./output/plan.ts";
import { applyPlan } from "./output/write.ts";
import { ProgressBar } from "./progress.ts";
import { currentText, type FoundSpecs } from "./sources.ts";
import { plural, type Terminal } from "./terminal.ts";

export interface Request {
  readonly found: FoundSpecs;
  readonly sources: readonly SpecSource[];
  readonly outDir: string;
  readonly options: Partial<RunOptions>;
}

export function withEmitFlags(command: Command): Command {
  return command
    .option("--target <list>", "any of ts,js,wgsl,cuda (default: ts,wgsl,cuda)", commaList)
    .option("--no-tests", "leave out the golden tests")
    .option("--no-wasm", "convert TypeScript arrays in plain JS, without WebAssembly")
    .option("--cuda-namespace <name>", "the C++ namespace (default: narrowcast)")
    .option("--wgsl-prefix <text>", "put before every WGSL name")
    .option("--wgsl-f16", "add the WGSL forms on f16, which need shader-f16");
}

/** The options that the flags of `withEmitFlags` set; those not given are absent. */
export function emitFlags(command: Command): Partial<RunOptions> {
  const { target, tests, wasm, cudaNamespace, wgslPrefix, wgslF16 } = command.opts<
    Partial<RunOptions> & { target?: string[] }
  >();
  return {
    ...(target && { targets: target.map((name) => name.toLowerCase() as Target) }),
    ...(tests === false && { tests }),
    ...(wasm === false && { wasm }),
    ...(cudaNamespace !== undefined && { cudaNamespace }),
    ...(wgslPrefix !== undefined && { wgslPrefix }),
    ...(wgslF16 && { wgslF16 }),
  };
}

/** Parses a flag that takes `a,b` and may be repeated. */
export function commaList(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(/[,\s]+/).filter(Boolean)];
}

async function generateFiles(request: Request, terminal: Terminal): Promise<Map<string, string>> {
  // Loaded on demand: the other commands need no emitter.
  const { generate } = await import("../index.ts");
  const bar = new ProgressBar(terminal.streams.stderr);
  try {
    return await generate(request.sources, {
      ...request.options,
      onProgress: ({ share, source }) => bar.update(share, source),
    });
  } finally {
    bar.clear();
  }
}

export async function planGeneration(request: Request, terminal: Terminal): Promise<Plan> {
  return planOutput(request.outDir, await generateFiles(request, terminal), request.found);
}

/** A spec that the run changes. Its new text is among the request's sources. */
export interface Edit {
  readonly path: string;
  readonly before: string | undefined;
  readonly after: string;
}

/** Gives nothing, and writes nothing, if a spec has changed meanwhile: the caller starts again. */
export async function writeGeneration(
  request: Request,
  terminal: Terminal,
  edit?: Edit,
): Promise<Plan | undefined> {
  const { outDir, found, sources } = request;
  const files = await generateFiles(request, terminal);
  return whileLocked(edit ? [outDir, edit.path] : [outDir], () => {
    const isAsRead = ({ path, text }: SpecSource): boolean =>
      currentText(path) === (path === edit?.path ? edit.before : text);
    if (!sources.every(isAsRead)) return undefined;
    const plan = planOutput(outDir, files, found);
    // A linked spec stays a link.
    applyPlan(outDir, plan, new Map(edit && [[canonicalPath(edit.path), edit.after]]));
    report(outDir, plan, terminal);
    return plan;
  });
}

function report(outDir: string, plan: Plan, terminal: Terminal): void {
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
