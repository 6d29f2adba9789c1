/** What the golden tests of every section of a spec share. */
import type { EmitOptions, Spec, Target } from "../../model/spec.ts";

/** Gives the files that test one section, or none if the section is empty. */
export type SuiteWriter = (
  spec: Spec,
  options: EmitOptions,
) => Promise<[path: string, content: string][]>;

const NEEDS: Record<Target, string[]> = {
  ts: [],
  wgsl: ["the npm package webgpu"],
  cuda: ["g++"],
};

export function suiteContext(
  spec: Spec,
  { targets, cudaNamespace, wgslPrefix }: EmitOptions,
): object {
  return {
    fileName: spec.fileName,
    needs: ["vitest", ...targets.flatMap((target) => NEEDS[target])].join(", "),
    stem: JSON.stringify(spec.stem),
    cudaNamespace,
    wgslPrefix,
    targets: JSON.stringify(targets),
  };
}
