/** The `output` section: where a spec's files go, and which. Flags override it. */
import { z } from "zod";
import { TARGETS } from "../model/spec.ts";
import { readDocument, type Field } from "./document.ts";
import { namespaceFault, prefixFault, type RunOptions } from "./options.ts";
import { Problems, type Fault } from "./problems.ts";
import type { SpecSource } from "./text.ts";
import { validate } from "./validate.ts";
import { choice, flag, oneOrMore, record } from "./values.ts";

export interface OutputSettings extends Partial<RunOptions> {
  /** From the spec's own folder. */
  readonly dir?: string;
}

/** From where the command runs. */
export const DEFAULT_OUT = "generated";

const FOLDER = "a folder's path from this file, such as . or ../src/vendor";

function asFlagSpellsIt(data: unknown): unknown {
  return typeof data === "string" && data.includes(",") ? data.split(/\s*,\s*/) : data;
}

export const outputSchema: z.ZodType<OutputSettings> = record({
  dir: z
    .string({ error: FOLDER })
    .regex(/^[^\0]+$/, { error: FOLDER })
    .transform((path) => path.replaceAll("\\", "/"))
    .optional()
    .describe("The output folder, from this file's. Default: generated, where the command runs."),
  targets: z
    .preprocess(asFlagSpellsIt, oneOrMore(choice(TARGETS)))
    .optional()
    .describe("Default: ts, wgsl and cuda."),
  tests: flag.optional().describe("Whether to write golden tests. Default: true."),
  wasm: flag.optional().describe("Whether ts and js convert arrays in WebAssembly. Default: true."),
  cudaNamespace: z
    .string({ error: "a C++ namespace" })
    .optional()
    .describe("The C++ namespace. Default: narrowcast."),
  wgslPrefix: z
    .string({ error: "the start of a name" })
    .optional()
    .describe("Put before every WGSL name."),
  wgslF16: flag.optional().describe("Whether to add the forms on WGSL's f16. Default: false."),
});

export function readOutput(field: Field): OutputSettings {
  const isEmpty = Object.keys(field.data ?? {}).length === 0;
  const read = (!isEmpty && validate(field, outputSchema)) || {};
  const { cudaNamespace, wgslPrefix = "", targets } = read;
  const faults: Record<string, Fault | undefined> = {
    cudaNamespace: cudaNamespace === undefined ? undefined : namespaceFault(cudaNamespace, targets),
    wgslPrefix: prefixFault(wgslPrefix),
  };
  for (const [key, fault] of Object.entries(faults)) if (fault) field.at(key).report(fault);
  return Object.fromEntries(
    Object.entries(read).filter(([key, value]) => value !== undefined && !faults[key]),
  );
}

/** For a command that must know before it reads the run, which then reports any problem. */
export function outputOf(source: SpecSource): OutputSettings {
  const root = readDocument(source, new Problems());
  return root ? readOutput(root.at("output")) : {};
}
