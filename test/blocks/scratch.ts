/** Generates block formats into a scratch folder, and runs them there with the golden runners. */
import { beforeAll } from "vitest";
import { blockCases, blockFacts } from "../../generator/emit/golden/blocks.ts";
import { generate } from "../../generator/index.ts";
import { DEFAULT_EMIT_OPTIONS } from "../../generator/model/spec.ts";
import { loadSpecs } from "../../generator/spec/index.ts";
import { RUNNERS, testOnEveryBackend } from "../support/runners.ts";
import { scratchFolder } from "../support/scratch.ts";
import { writeFiles } from "../support/specs.ts";

/** Its files exist once the enclosing `describe` starts. */
export function blockSuite(text, casesOf = blockCases, options = {}) {
  const sources = [{ path: "scratch.yaml", text }];
  const folder = scratchFolder();
  beforeAll(async () => writeFiles(folder, await generate(sources, { tests: false, ...options })));
  const subjects = loadSpecs(sources)[0].blocks.map((block) => {
    let cases;
    return { ...blockFacts(block, true), cases: () => (cases ??= casesOf(block)) };
  });
  return { ...DEFAULT_EMIT_OPTIONS, ...options, folder, stem: "scratch", subjects };
}

/** Record and matrix formats have runners of their own. */
export function byKind(suite) {
  return ["blocks", "matrices"].map((kind) => [
    kind,
    {
      ...suite,
      subjects: suite.subjects.filter(({ keys }) => Boolean(keys) === (kind === "matrices")),
    },
  ]);
}

export function testBlocksEverywhere(text, casesOf, machines) {
  const suite = blockSuite(text, casesOf);
  for (const [kind, part] of byKind(suite)) testOnEveryBackend(part, RUNNERS[kind], machines);
  return suite;
}
