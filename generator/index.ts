/** The library: specs in, a map of paths to contents out. It writes nothing. */
import { basename, isAbsolute } from "node:path";
import type { Viewpoint } from "./run/advice.ts";
import { generateRun, type GenerateOptions } from "./run/index.ts";
import type { SpecSource } from "./spec/text.ts";

export type { Conversion } from "./model/conversion.ts";
export type { FloatFormat, Format, IntegerFormat } from "./model/format.ts";
export type { Spec, Target } from "./model/spec.ts";
export { SpecError, builtInFormats, decodeText, loadSpecs } from "./spec/index.ts";
export type { Problem, SpecSource } from "./spec/index.ts";
export type { Manifest, ManifestConversion, ManifestSpec } from "./spec/manifest.ts";
export { OptionError } from "./spec/options.ts";
export type { GenerateOptions, Progress } from "./run/index.ts";

/** An absolute path is that of one machine, and stays out of the files. */
const FROM_THE_PACKAGE: Viewpoint = {
  place: "in the package root",
  nameOf: (path) => (isAbsolute(path) ? basename(path) : path),
  outFor: () => undefined,
};

/**
 * Generates the specs as one run. The paths are relative to the output folder and use `/`.
 * @throws {SpecError} with every problem that the sources have.
 * @throws {OptionError} for an option that cannot be used.
 */
export async function generate(
  sources: readonly SpecSource[],
  given: GenerateOptions = {},
): Promise<Map<string, string>> {
  return generateRun(sources, given, { view: FROM_THE_PACKAGE });
}
