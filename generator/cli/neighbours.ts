/** The specs from which one that is generated alone may borrow formats and blocks. */
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { readDocument } from "../spec/document.ts";
import { LIMITS } from "../spec/limits.ts";
import { Problems, SpecError } from "../spec/problems.ts";
import { readSections } from "../spec/sections.ts";
import type { SpecSource } from "../spec/text.ts";
import { canonicalPath } from "./output/paths.ts";
import { DEFAULT_SPECS, findSpecs, isFolder, readSource } from "./sources.ts";

/** A spec may lie at the root of a large project, so only folders right beside it are searched. */
const DEPTH = 2;

/** Other tools' YAML and JSON lie about too, and are passed over. */
function definesAnything(source: SpecSource): boolean {
  try {
    const problems = new Problems();
    const root = readDocument(source, problems);
    const sections = root && readSections(root);
    problems.throwIfAny();
    return sections !== undefined && sections.formats.length + sections.blocks.length > 0;
  } catch (error) {
    if (error instanceof SpecError) return false;
    throw error;
  }
}

/** The spec among its neighbours, in the order in which a run on their folders would read them. */
export function amongNeighbours(spec: SpecSource, outDir: string): SpecSource[] {
  const folders = [DEFAULT_SPECS, dirname(spec.path)].filter(isFolder);
  const sources = findSpecs(folders, outDir, DEPTH).files.flatMap((path) => {
    if (canonicalPath(path) === canonicalPath(spec.path)) return [spec];
    const source = statSync(path).size <= LIMITS.fileBytes && readSource(path);
    return source && definesAnything(source) ? [{ ...source, definitionsOnly: true }] : [];
  });
  return sources.includes(spec) ? sources : [...sources, spec];
}
