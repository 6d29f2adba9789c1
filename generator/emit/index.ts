/** From one resolved spec to its files. */
import type { DeclaredSymbol, EmitOptions, Spec, Target } from "../model/spec.ts";
import { cuda } from "./cuda/index.ts";
import type { Emitter } from "./emitter.ts";
import { emitGoldenTests } from "./golden/index.ts";
import { planOf } from "./plan.ts";
import { typescript } from "./typescript/index.ts";
import { wgsl } from "./wgsl/index.ts";

const EMITTERS: Record<Target, Emitter> = { ts: typescript, wgsl, cuda };

export function symbolsOf(spec: Spec, options: EmitOptions): DeclaredSymbol[] {
  return options.targets.flatMap((target) => {
    const emitter = EMITTERS[target];
    const helpers = emitter
      .helperNames(spec, options)
      .map((name): DeclaredSymbol => ({ target, name, scope: "file" }));
    const owned = spec.conversions.flatMap((owner) =>
      Object.entries(emitter.namesOf(owner, options)).flatMap(([scope, names]) =>
        names.map((name) => ({ target, name, scope: scope as DeclaredSymbol["scope"], owner })),
      ),
    );
    return [...helpers, ...owned];
  });
}

export async function emitSpec(spec: Spec, options: EmitOptions): Promise<Map<string, string>> {
  const plans = spec.conversions.map(planOf);
  const stages = [
    ...options.targets.map((target) => EMITTERS[target].emit.bind(undefined, spec, plans)),
    ...(options.tests ? [emitGoldenTests.bind(undefined, spec)] : []),
  ];
  const files = new Map<string, string>();
  for (const [index, stage] of stages.entries()) {
    const onProgress = (share: number): void =>
      options.onProgress?.((index + share) / stages.length);
    for (const [path, content] of await stage({ ...options, onProgress })) files.set(path, content);
    onProgress(1);
  }
  return files;
}
