/** What the golden tests of every section of a spec share. */
import { posix } from "node:path";
import type { EmitOptions, Spec, Target } from "../../model/spec.ts";
import { formatTypeScript } from "../format.ts";
import { render } from "../templates.ts";
import { supportFiles, type File } from "./support.ts";

/** Gives the files that test one section, or none if the section is empty. */
export type SuiteWriter = (spec: Spec, options: EmitOptions) => Promise<File[]>;

/** In each kind's folder of templates/golden/support, `file` exports a runner with the target's name. */
const RUNNERS: Record<Target, { file: string; needs: string[] }> = {
  ts: { file: "typescript.ts", needs: [] },
  js: { file: "typescript.ts", needs: [] },
  wgsl: { file: "wgsl.ts", needs: ["the npm package webgpu"] },
  cuda: { file: "cuda.ts", needs: ["g++"] },
};

export interface GoldenTest {
  /** The folder of its runners. */
  readonly kind: string;
  readonly what: string;
  readonly path: string;
  readonly vectors: File;
  /** The function that joins facts and vectors into subjects, and the support file that has it. */
  readonly reader: readonly [name: string, file: string];
  /** Each subject's facts, as source text that may name the constants. */
  readonly facts: readonly string[];
  readonly constants?: readonly { name: string; facts: string }[];
  /** Subjects that need no vectors, for the runners that end in `Searches`. */
  readonly searches?: readonly object[];
}

/** The test, its vectors, and the runners of the chosen targets. */
export async function goldenFiles(
  spec: Spec,
  { targets, cudaNamespace, wgslPrefix, wgslF16 }: EmitOptions,
  { kind, what, path, vectors, reader, facts, constants, searches = [] }: GoldenTest,
): Promise<File[]> {
  const suites = [
    { name: "subjects", subjects: `${reader[0]}(vectors, [${facts.join()}])`, suffix: "" },
    ...(searches.length > 0
      ? [{ name: "searches", subjects: `${JSON.stringify(searches)} as const`, suffix: "Searches" }]
      : []),
  ];
  const imports = [
    { names: ["filesAt", "testGolden"], file: "golden.ts" },
    { names: [reader[0]], file: reader[1] },
    ...[...new Set(targets.map((target) => RUNNERS[target].file))].map((file) => ({
      names: targets
        .filter((target) => RUNNERS[target].file === file)
        .flatMap((target) => suites.map(({ suffix }) => target + suffix)),
      file: `${kind}/${file}`,
    })),
  ];
  const relative = (to: string): string =>
    posix.relative(posix.dirname(path), to).replace(/^(?!\.\.(\/|$))/, "./");
  const url = (to: string): string =>
    JSON.stringify(relative(to).split("/").map(encodeURIComponent).join("/"));
  const test = render("golden/test", {
    spec,
    what,
    needs: ["vitest", ...targets.flatMap((target) => RUNNERS[target].needs)].join(", "),
    imports: imports.map(({ names, file }) => ({ names, path: relative(`test/support/${file}`) })),
    folder: url("."),
    vectors: url(vectors[0]),
    stem: JSON.stringify(spec.stem),
    cudaNamespace,
    wgslPrefix,
    wgslF16,
    constants,
    suites: suites.map(({ suffix, ...suite }) => ({
      ...suite,
      runners: targets.map((target) => target + suffix),
    })),
  });
  return [
    [path, await formatTypeScript(test)],
    vectors,
    ...supportFiles(imports.map(({ file }) => file)),
  ];
}
