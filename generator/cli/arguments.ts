/** Formats and conversions given as arguments, read exactly as a spec's would be. */
import type { Conversion } from "../model/conversion.ts";
import type { Format } from "../model/format.ts";
import { ConversionReader } from "../spec/conversions.ts";
import { readDocument } from "../spec/document.ts";
import type { FormatTable } from "../spec/format-table.ts";
import { Problems, SpecError } from "../spec/problems.ts";
import { readRun, type Run } from "../spec/run.ts";
import type { SpecSource } from "../spec/text.ts";
import { DEFAULT_SPECS, findSpecs, isFolder, readSource } from "./sources.ts";
import { UsageError } from "./terminal.ts";

export const SPEC_FLAG = [
  "--spec <path>",
  `a spec file or folder that defines the format (default: ${DEFAULT_SPECS})`,
  (path: string, earlier: readonly string[] = []): string[] => [...earlier, path],
] as const;

export function loadRun(sources: readonly SpecSource[]): Run {
  const problems = new Problems();
  const run = readRun(sources, problems);
  problems.throwIfAny();
  return run;
}

/** The default folder is read only for a name that is not built in: it may hold anything. */
export function definitionsFor(
  name: string | undefined,
  specPaths?: readonly string[],
): Pick<Run, "formats" | "blocks"> {
  const load = (paths: readonly string[]): Run => loadRun(findSpecs(paths).files.map(readSource));
  const run = load(specPaths ?? []);
  if (specPaths || name === undefined || run.formats.find(name)) return run;
  return !run.blocks.find(name) && isFolder(DEFAULT_SPECS) ? load([DEFAULT_SPECS]) : run;
}

export function formatNamed(name: string, formats: FormatTable): Format {
  const format = formats.find(name);
  if (format) return format;
  const { cause, fix } = formats.unknown(name);
  throw new UsageError(cause, fix);
}

/** `entry` has the keys of an entry under `conversions`. */
export function conversionsOf(entry: object, formats: FormatTable): Conversion[] {
  try {
    const problems = new Problems();
    const field = readDocument({ path: "", text: JSON.stringify(entry) }, problems);
    const conversions = field ? new ConversionReader(formats).read(field) : [];
    problems.throwIfAny();
    return conversions;
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    const lines = error.problems.flatMap(({ field, cause, fix }) => [
      `${field.replace(/\W.*/, "")}: ${cause}`,
      fix,
    ]);
    throw new UsageError(...lines);
  }
}
