import { basename, dirname, join, relative } from "node:path";
import { Command } from "commander";
import { fileNames } from "../../spec/names.ts";
import type { RunOptions } from "../../spec/options.ts";
import { printable, SpecError } from "../../spec/problems.ts";
import type { SpecSource } from "../../spec/text.ts";
import { newEntries, type EntryFlags, type NewEntries } from "../additions.ts";
import { commaList, emitFlags, withEmitFlags, writeGeneration } from "../generation.ts";
import { amongNeighbours } from "../neighbours.ts";
import { readManifest } from "../output/folder.ts";
import { appendEntries } from "../spec-editing.ts";
import { currentText } from "../sources.ts";
import { isSystemError, UsageError, type Terminal } from "../terminal.ts";

interface Flags extends EntryFlags {
  readonly out: string;
  readonly spec?: string;
}

interface Additions {
  /** The spec, and any from which it borrows. */
  readonly context: readonly SpecSource[];
  readonly added: NewEntries;
}

const SPEC_NAME = "narrowcast.yaml";
const EXAMPLES = `
Flags such as --target carry over from the spec's last run.

Examples:
  narrowcast add f32:e4m3 e4m3:f32 --out src/vendor
  narrowcast add gguf_q4_k --out src/vendor
  narrowcast add f32:bf16 --rounding stochastic --out src/vendor --target cuda`;

export function addCommand(terminal: Terminal): Command {
  const command = new Command("add")
    .description("write or extend a spec, then generate it")
    .argument("<from:to...>", "pairs of formats, such as f32:e4m3, or blocks, such as gguf_q4_k")
    .requiredOption("-o, --out <dir>", "the output folder")
    .option("--spec <file>", `the YAML spec to write or extend (default: <dir>/${SPEC_NAME})`)
    .option("--rounding <name>", "(default: nearest-even)")
    .option("--overflow <name>", "(default: ieee where the target has infinity, else saturate)")
    .option("--width <list>", "vector widths, such as 2,4", commaList)
    .option("--name <name>", "the converter's name, for a single pair");
  return withEmitFlags(command)
    .addHelpText("after", EXAMPLES)
    .action((pairs: string[], flags: Flags) => add(pairs, flags, emitFlags(command), terminal));
}

async function add(
  pairs: readonly string[],
  flags: Flags,
  given: Partial<RunOptions>,
  terminal: Terminal,
): Promise<void> {
  const outDir = flags.out;
  const path = flags.spec ?? join(outDir, SPEC_NAME);
  const before = currentText(path);
  const spec = { path, text: before ?? heading(path, outDir) };
  const { context, added } = additionsTo(spec, pairs, flags);
  const text =
    before ??
    heading(
      path,
      outDir,
      context.filter((source) => source !== spec),
    );
  const extended = appendEntries({ path, text }, "conversions", [...added.conversions.values()]);
  const after = appendEntries({ path, text: extended }, "blocks", [...added.blocks.values()]);
  const names = [...added.conversions.keys(), ...added.blocks.keys()].join(", ");

  const { stem } = fileNames(path);
  const lastOptions = readManifest(outDir).find((each) => each.stem === stem)?.options;
  const request = {
    found: { files: [path], folders: [] },
    sources: context.map((source) => (source === spec ? { path, text: after } : source)),
    outDir,
    options: { ...lastOptions, ...given },
  };
  const plan = await writeGeneration(
    request,
    terminal,
    names ? { path, before, after } : undefined,
  );
  if (!plan) return add(pairs, flags, given, terminal);

  terminal.print(`${printable(path)}: ${names ? `added ${names}` : "nothing new to add"}.`);
  for (const file of plan.contents.keys()) {
    if (/^(ts|wgsl|readers|webgpu|cuda)\//.test(file)) terminal.print(`  ${join(outDir, file)}`);
  }
}

/** Neighbours are read only for a spec that cannot stand alone: they may hold anything. */
function additionsTo(spec: SpecSource, pairs: readonly string[], flags: Flags): Additions {
  try {
    return { context: [spec], added: newEntries([spec], pairs, flags) };
  } catch (error) {
    if (!(error instanceof SpecError || error instanceof UsageError)) throw error;
    return withNeighbours(spec, pairs, flags, error);
  }
}

function withNeighbours(
  spec: SpecSource,
  pairs: readonly string[],
  flags: Flags,
  alone: Error,
): Additions {
  try {
    const context = amongNeighbours(spec, flags.out);
    return { context, added: newEntries(context, pairs, flags) };
  } catch (error) {
    const isTheirs =
      isSystemError(error) ||
      (error instanceof SpecError && error.problems.every(({ file }) => file !== spec.path));
    if (!isTheirs) throw error;
    const lines = [
      alone.message,
      "The specs beside it could not lend a definition:",
      error.message,
    ];
    throw new UsageError(...lines.join("\n").split(/\n */));
  }
}

function heading(path: string, outDir: string, lenders: readonly SpecSource[] = []): string {
  const from = (other: string): string =>
    relative(dirname(path), other).replaceAll("\\", "/") || ".";
  const specs = [...lenders.map((lender) => from(lender.path)), basename(path)];
  const command = printable(`narrowcast generate ${specs.join(" ")} --out ${from(outDir)}`);
  return `# After an edit, run this here with the flags you use: ${command}\n`;
}
