/** Formats and conversions given as arguments, read exactly as a spec's would be. */
import type { Conversion } from "../model/conversion.ts";
import type { Format } from "../model/format.ts";
import type { NumberType } from "../model/type.ts";
import { ConversionReader } from "../spec/conversions.ts";
import { readDocument, type Field } from "../spec/document.ts";
import type { FormatTable } from "../spec/format-table.ts";
import { Problems, SpecError } from "../spec/problems.ts";
import { readRun, type Run } from "../spec/run.ts";
import type { SpecSource } from "../spec/text.ts";
import { readType, typeSchema } from "../spec/types.ts";
import { DEFAULT_TEXT, defaultSpecs } from "./default-specs.ts";
import { destinationsOf } from "./destinations.ts";
import { repeated } from "./flags.ts";
import { findSpecs, readSource } from "./sources.ts";
import { UsageError } from "./terminal.ts";

export const SPEC_FLAG = [
  "--spec <path>",
  `a spec file or folder that defines the format (default: ${DEFAULT_TEXT})`,
  repeated,
] as const;

export function loadRun(sources: readonly SpecSource[]): Run {
  const problems = new Problems();
  const run = readRun(sources, problems);
  problems.throwIfAny();
  return run;
}

/** The default specs are read only for a name that is not built in: they may hold anything. */
export function definitionsFor(
  name: string | undefined,
  specPaths?: readonly string[],
): Pick<Run, "formats" | "blocks"> {
  const load = (paths: readonly string[]): Run => loadRun(findSpecs(paths).files.map(readSource));
  const run = load(specPaths ?? []);
  if (specPaths || name === undefined) return run;
  const knows = ({ formats, blocks }: Run): boolean =>
    Boolean(formats.find(name) ?? blocks.find(name));
  if (knows(run)) return run;
  const { files } = findSpecs(defaultSpecs());
  const runs = destinationsOf(files, undefined).map(({ sources }) => loadRun(sources));
  return runs.find(knows) ?? runs[0]!;
}

export function formatNamed(name: string, formats: FormatTable): Format {
  const format = formats.find(name);
  if (format) return format;
  const { cause, fix } = formats.unknown(name);
  throw new UsageError(cause, fix);
}

/** `entry` has the keys of an entry under `conversions`. */
export function conversionsOf(entry: object, formats: FormatTable): Conversion[] {
  return readEntry(entry, (field) => new ConversionReader(formats).read(field));
}

/** `entry` has the keys of an entry under `types`. */
export function typeOf(entry: object, formats: FormatTable): NumberType {
  return readEntry(entry, (field) => readType(field, typeSchema(formats)))!;
}

function readEntry<Read>(entry: object, read: (field: Field) => Read): Read {
  try {
    const problems = new Problems();
    const field = readDocument({ path: "", text: JSON.stringify(entry) }, problems);
    const result = field && read(field);
    problems.throwIfAny();
    return result!;
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    const lines = error.problems.flatMap(({ field, cause, fix }) => [
      `${field.replace(/\W.*/, "")}: ${cause}`,
      fix,
    ]);
    throw new UsageError(...lines);
  }
}
