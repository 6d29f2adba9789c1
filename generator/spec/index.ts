/** Spec files in, resolved specs out. docs/spec.md describes the language. */
import type { Format } from "../model/format.ts";
import type { Spec } from "../model/spec.ts";
import { builtInTable } from "./built-in.ts";
import { Problems } from "./problems.ts";
import { readRun } from "./run.ts";
import type { SpecSource } from "./text.ts";

export { SpecError, type Problem } from "./problems.ts";
export { decodeText, type SpecSource } from "./text.ts";

/**
 * Gives one spec for each source, in order.
 * @throws {SpecError} with every problem that the sources have.
 */
export function loadSpecs(sources: readonly SpecSource[]): Spec[] {
  const problems = new Problems();
  const { specs } = readRun(sources, problems);
  problems.throwIfAny();
  return [...specs];
}

/** The built-in formats by name, without their aliases. */
export function builtInFormats(): Map<string, Format> {
  const formats = builtInTable().all();
  return new Map(formats.map((format) => [format.name, format]));
}
