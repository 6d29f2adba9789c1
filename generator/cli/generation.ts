/** What the commands that generate have in common. */
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import type { Target } from "../model/spec.ts";
import { generateRun } from "../run/index.ts";
import { resolveOptions, type RunOptions } from "../spec/options.ts";
import { printable } from "../spec/problems.ts";
import type { SpecSource } from "../spec/text.ts";
import { commaList } from "./flags.ts";
import { whileLocked } from "./output/lock.ts";
import { memoryOf } from "./output/memory.ts";
import { canonicalPath } from "./output/paths.ts";
import { planOutput, type Plan } from "./output/plan.ts";
import { surroundingsOf } from "./output/surroundings.ts";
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

export type Files = ReadonlyMap<string, string>;

export function withEmitFlags(command: Command): Command {
  return command
    .option("--target <list>", "any of ts,js,wgsl,cuda (default: ts,wgsl,cuda)", commaList)
    .option("--tests", "write the golden tests (the default)")
    .option("--no-tests", "leave them out")
    .option("--wasm", "convert arrays of ts and js in WebAssembly (the default)")
    .option("--no-wasm", "convert them in plain JavaScript")
    .option("--cuda-namespace <name>", "the C++ namespace (default: narrowcast)")
    .option("--wgsl-prefix <text>", "put before every WGSL name")
    .option("--wgsl-f16", "add the WGSL forms on f16, which need shader-f16")
    .option("--no-wgsl-f16", "leave them out (the default)");
}

/** The options that the flags of `withEmitFlags` set; those not given are absent. */
export function emitFlags(command: Command): Partial<RunOptions> {
  const { target, tests, wasm, cudaNamespace, wgslPrefix, wgslF16 } = command.opts<
    Partial<RunOptions> & { target?: string[] }
  >();
  const targets = target?.map((name) => name.toLowerCase() as Target);
  const all = Object.entries({ targets, tests, wasm, cudaNamespace, wgslPrefix, wgslF16 });
  const given = Object.fromEntries(all.filter(([, value]) => value !== undefined));
  // A bad flag is told before any spec is read.
  resolveOptions(given);
  return given;
}

/** By default V8 starts to optimise clang-format at once, which costs a small run a fifth of its time and gains it nothing. */
const TIERING_BUDGET = 500_000_000;

/** A quick run skips the specs that are unchanged, and the type check of the others. */
export async function generateFiles(
  { outDir, found, sources, options }: Request,
  terminal: Terminal,
  pace: "quick" | "thorough",
): Promise<Files> {
  setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET}`);
  const bar = new ProgressBar(terminal.streams.stderr);
  const shortcuts = pace === "quick" && { memory: memoryOf(outDir), skipsTypeCheck: true };
  try {
    return await generateRun(
      sources,
      { ...options, onProgress: ({ share, source }) => bar.update(share, source) },
      { ...surroundingsOf(outDir, found), ...shortcuts },
    );
  } finally {
    bar.clear();
  }
}

/** A spec that the run changes. Its new text is among the request's sources. */
export interface Edit {
  readonly path: string;
  readonly before: string | undefined;
  readonly after: string;
}

/** Gives nothing, and writes nothing, if a spec has changed meanwhile: the caller starts again. */
export async function writeGeneration(
  { outDir, found, sources }: Request,
  files: Files,
  terminal: Terminal,
  edit?: Edit,
): Promise<Plan | undefined> {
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
