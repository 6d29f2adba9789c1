import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Command } from "commander";
import { fileNames } from "../../spec/names.ts";
import { optionsFor, type RunOptions } from "../../spec/options.ts";
import { outputOf, type OutputSettings } from "../../spec/output.ts";
import { printable, SpecError } from "../../spec/problems.ts";
import type { SpecSource } from "../../spec/text.ts";
import { heading, placeOf, seenFrom, type PlaceFlags } from "../added-spec.ts";
import { newEntries, type EntryFlags, type NewEntries } from "../additions.ts";
import { loadRun } from "../arguments.ts";
import { ADDED_SPEC } from "../default-specs.ts";
import { ownFolderOf } from "../destinations.ts";
import { commaList } from "../flags.ts";
import { emitFlags, generateFiles, withEmitFlags, writeGeneration } from "../generation.ts";
import { amongNeighbours } from "../neighbours.ts";
import { readManifest } from "../output/folder.ts";
import { canonicalPath } from "../output/paths.ts";
import { appendEntries, setOutput, type SectionName } from "../spec-editing.ts";
import { currentText } from "../sources.ts";
import { isSystemError, UsageError, type Terminal } from "../terminal.ts";

type Flags = EntryFlags & PlaceFlags;
type Placed = EntryFlags & { readonly out: string };

interface Additions {
  /** The spec, and any from which it borrows. */
  readonly context: readonly SpecSource[];
  readonly added: NewEntries;
}

const EXAMPLES = `
The spec's "output" records the folder and flags such as --target, so later runs need neither.

Examples:
  narrowcast add f32:e4m3 e4m3:f32 --target ts --no-tests
  narrowcast add gguf_q4_k --out src/vendor --target js,wgsl
  narrowcast add bf16 f32:bf16 --out kernels --target cuda`;

export function addCommand(terminal: Terminal): Command {
  const command = new Command("add")
    .description("write or extend a spec, then generate it")
    .argument("<entry...>", "conversions (f32:e4m3), blocks (gguf_q4_k) or number types (bf16)")
    .option(
      "-o, --out <dir>",
      "the output folder (default: that of an earlier add, else [src/]narrowcast)",
    )
    .option("--spec <file>", `the YAML spec to write or extend (default: <dir>/${ADDED_SPEC})`)
    .option("--rounding <name>", "(default: nearest-even)")
    .option("--overflow <name>", "(default: ieee where the target has infinity, else saturate)")
    .option("--width <list>", "vector widths, such as 2,4", commaList)
    .option("--name <name>", "the name, for a single conversion or type");
  return withEmitFlags(command)
    .addHelpText("after", EXAMPLES)
    .action((wanted: string[], flags: Flags) => add(wanted, flags, emitFlags(command), terminal));
}

async function add(
  wanted: readonly string[],
  flags: Flags,
  given: Partial<RunOptions>,
  terminal: Terminal,
): Promise<void> {
  const { path, outDir } = placeOf(flags);
  const before = currentText(path);
  const spec = { path, text: before ?? "" };
  const { context, added } = additionsTo(spec, wanted, { ...flags, out: outDir });
  const withText = (text: string): SpecSource[] =>
    context.map((source) => (source === spec ? { path, text } : source));
  const names = Object.values(added)
    .flatMap((entries) => [...entries.keys()])
    .join(", ");

  const recorded = outputOf(spec);
  const hasOutput = Object.keys(recorded).length > 0;
  const last = readManifest(outDir).find(({ stem }) => stem === fileNames(path).stem);
  const options = optionsFor(hasOutput ? recorded : (last?.options ?? {}), given);
  // Someone's own spec may belong to a folder's run, from which an `output` would take it.
  const records = before === undefined || hasOutput || basename(path) === ADDED_SPEC;
  let after = records ? setOutput(spec, changesTo(spec, outDir, options)) : spec.text;
  for (const [section, entries] of Object.entries(added)) {
    after = appendEntries({ path, text: after }, section as SectionName, [...entries.values()]);
  }
  if (before === undefined) {
    const { specs } = loadRun(withText(after));
    after = heading(path, specs[context.indexOf(spec)]!.lenders) + after;
  }

  const found = { files: [path], folders: [] };
  const request = {
    found,
    sources: withText(after),
    outDir,
    options: { wgslF16: false, ...options },
  };
  const files = await generateFiles(request, terminal, "quick");
  const edit = after === before ? undefined : { path, before, after };
  const plan = await writeGeneration(request, files, terminal, edit);
  if (!plan) return add(wanted, flags, given, terminal);

  terminal.print(`${printable(path)}: ${names ? `added ${names}` : "nothing new to add"}.`);
  for (const file of plan.contents.keys()) {
    if (/^(ts|js|wgsl|readers|webgpu|cuda)\//.test(file)) terminal.print(`  ${join(outDir, file)}`);
  }
}

/** What the spec's `output` must be told. It names the targets and tests even where they are the defaults. */
function changesTo(spec: SpecSource, outDir: string, options: RunOptions): OutputSettings {
  const recorded = outputOf(spec);
  const now = {
    wgslF16: false,
    ...optionsFor(recorded, {}),
    targets: recorded.targets && optionsFor(recorded, {}).targets,
    tests: recorded.tests,
  };
  const folder = ownFolderOf(spec);
  const isThere = folder !== undefined && canonicalPath(folder) === canonicalPath(outDir);
  const changed = Object.entries({ ...options, wgslF16: options.wgslF16 ?? false }).filter(
    ([key, value]) => !isDeepStrictEqual(now[key as keyof RunOptions], value),
  );
  return { ...(!isThere && { dir: seenFrom(spec.path, outDir) }), ...Object.fromEntries(changed) };
}

/** Neighbours are read only for a spec that cannot stand alone: they may hold anything. */
function additionsTo(spec: SpecSource, wanted: readonly string[], flags: Placed): Additions {
  try {
    return { context: [spec], added: newEntries([spec], wanted, flags) };
  } catch (error) {
    if (!(error instanceof SpecError || error instanceof UsageError)) throw error;
    return withNeighbours(spec, wanted, flags, error);
  }
}

function withNeighbours(
  spec: SpecSource,
  wanted: readonly string[],
  flags: Placed,
  alone: Error,
): Additions {
  try {
    const context = amongNeighbours(spec, flags.out);
    return { context, added: newEntries(context, wanted, flags) };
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
