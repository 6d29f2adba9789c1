/** The top level of a spec file. Each section's entries are checked by its own reader. */
import { z } from "zod";
import type { Field } from "./document.ts";
import { readOutput, type OutputSettings } from "./output.ts";
import { validate } from "./validate.ts";
import { integer, record, text } from "./values.ts";

/** The schemas of the sections' entries. */
interface EntrySchemas {
  readonly output: z.ZodType;
  readonly format: z.ZodType;
  readonly conversion: z.ZodType;
  readonly type: z.ZodType;
  readonly block: z.ZodType;
}

export function fileSchema({ output, format, conversion, type, block }: EntrySchemas): z.ZodType {
  return record({
    $schema: text.optional().describe("Where an editor finds this schema."),
    version: integer(1, 1).optional().describe("The version of the spec language."),
    output: output.nullish().describe("Where the files go, and which. Flags override it."),
    formats: z
      .record(z.string(), format, { error: "a mapping from each format's name to its fields" })
      .nullish()
      .describe("Number formats by name. Every spec of the run can use them."),
    conversions: z
      .array(conversion, { error: 'a list in which each entry starts with "- "' })
      .nullish()
      .describe("The converters to generate. Lists within an entry multiply out."),
    types: z
      .array(type, { error: 'a list in which each entry starts with "- "' })
      .nullish()
      .describe("Number types, with arithmetic and packed arrays."),
    blocks: z
      .array(block, { error: 'a list in which each entry starts with "- "' })
      .nullish()
      .describe("Block formats, whose elements share a scale."),
  });
}

// An empty section reads the same whether it is written as nothing, [] or {}.
const outline = z.preprocess(
  (data) => {
    if (!isMapping(data)) return data ?? {};
    const pairs = Object.entries(data);
    return Object.fromEntries(
      pairs.map(([key, value]) => [key, isEmpty(value) ? undefined : value]),
    );
  },
  fileSchema({
    output: z.unknown(),
    format: z.unknown(),
    conversion: z.unknown(),
    type: z.unknown(),
    block: z.unknown(),
  }),
);

export interface Sections {
  readonly output: OutputSettings;
  readonly formats: readonly [name: string, field: Field][];
  readonly conversions: readonly Field[];
  readonly types: readonly Field[];
  readonly blocks: readonly Field[];
}

/** Gives the entries of every section that has the right shape, even if others have not. */
export function readSections(root: Field): Sections {
  validate(root, outline);
  const mapping = (section: Field): [string, Field][] =>
    isMapping(section.data) ? section.entries() : [];
  const list = (section: Field): Field[] =>
    Array.isArray(section.data) ? section.entries().map(([, entry]) => entry) : [];
  return {
    output: readOutput(root.at("output")),
    formats: mapping(root.at("formats")),
    conversions: list(root.at("conversions")),
    types: list(root.at("types")),
    blocks: list(root.at("blocks")),
  };
}

function isMapping(data: unknown): data is Record<string, unknown> {
  return typeof data === "object" && !Array.isArray(data);
}

function isEmpty(data: unknown): boolean {
  return Object.keys(data ?? {}).length === 0;
}
