/** From one resolved spec to its files. */
import { setImmediate } from "node:timers/promises";
import {
  languagesOf,
  type DeclaredSymbol,
  type EmitOptions,
  type Language,
  type Spec,
} from "../model/spec.ts";
import { cudaOutput } from "./cuda/index.ts";
import { emitGoldenTests } from "./golden/index.ts";
import type { Output } from "./output.ts";
import { typescriptOutput } from "./typescript/index.ts";
import { webgpuOutput } from "./webgpu/index.ts";
import { halvesOutput } from "./wgsl/halves.ts";
import { wgslOutput } from "./wgsl/index.ts";
import { readersOutput } from "./wgsl/readers.ts";

interface OutputKind {
  /** The `--target` that asks for it. */
  readonly target: Language;
  readonly open: (spec: Spec, options: EmitOptions) => Output;
  /** The scope of its public names. */
  readonly scope: DeclaredSymbol["scope"];
}

const OUTPUTS: readonly OutputKind[] = [
  { target: "ts", open: typescriptOutput, scope: "public" },
  { target: "wgsl", open: wgslOutput, scope: "public" },
  { target: "wgsl", open: halvesOutput, scope: "public" },
  { target: "wgsl", open: readersOutput, scope: "public" },
  { target: "wgsl", open: webgpuOutput, scope: "private" },
  { target: "cuda", open: cudaOutput, scope: "public" },
];

function outputsFor({ targets }: EmitOptions): OutputKind[] {
  return OUTPUTS.filter((output) => languagesOf(targets).includes(output.target));
}

/** Helpers are left out, since the linker renames them. */
export function symbolsOf(spec: Spec, options: EmitOptions): DeclaredSymbol[] {
  return outputsFor(options).flatMap(({ target, open, scope }) =>
    open(spec, options)
      .declarations.filter(({ owner, visibility }) => owner ?? visibility === "support")
      .flatMap(({ names, owner, visibility }) =>
        names.map((name): DeclaredSymbol => ({
          target,
          name,
          scope: visibility === "public" ? scope : "file",
          ...(owner && { owner: { name: owner.name } }),
        })),
      ),
  );
}

export async function emitSpec(spec: Spec, options: EmitOptions): Promise<Map<string, string>> {
  const stages = outputsFor(options).map(
    ({ open }): Output["write"] =>
      (onProgress) =>
        open(spec, options).write(onProgress),
  );
  if (options.tests)
    stages.unshift((onProgress) => emitGoldenTests(spec, { ...options, onProgress }));

  // From the last, which is CUDA: the others are made while its header is laid out in another thread.
  const shares = stages.map(() => 0);
  const running: Promise<Map<string, string>>[] = [];
  for (const [index, stage] of [...stages.entries()].reverse()) {
    running[index] = stage((share) => {
      shares[index] = share;
      options.onProgress?.(shares.reduce((sum, each) => sum + each) / stages.length);
    });
    await Promise.race([running[index], setImmediate()]);
  }
  return new Map((await Promise.all(running)).flatMap((files) => [...files]));
}
