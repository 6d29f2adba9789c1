/** What there is to prove of a spec's output. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scalarProgram, wordCount } from "../../algorithms/convert.ts";
import { laneProgram } from "../../algorithms/lanes.ts";
import { WORD_BITS } from "../../ir/node.ts";
import type { Conversion } from "../../model/conversion.ts";
import { DEFAULT_EMIT_OPTIONS, type Spec } from "../../model/spec.ts";
import { storageOf } from "../../model/storage.ts";
import { cutAt, programSubject } from "../../proof/program.ts";
import { Unmodelled, type Subject } from "../../proof/subject.ts";
import { Module } from "../../proof/typescript/module.ts";
import { functionName, functionSubject } from "../../proof/typescript/subject.ts";
import { decodeText } from "../../spec/text.ts";
import { readManifest } from "../output/folder.ts";

export const KINDS = ["TypeScript function", "WGSL and CUDA program", "SIMD program"] as const;

export interface Claim {
  readonly kind: (typeof KINDS)[number];
  readonly title: string;
  readonly conversion: Conversion;
  subject(): Subject;
}

export interface Claims {
  readonly claims: readonly Claim[];
  /** Why the TypeScript file's functions are not among them, though they should be. */
  readonly problem?: string;
}

export function scalarSubject(conversion: Conversion): Subject {
  return programSubject(scalarProgram(conversion), wordCount(conversion.from) * WORD_BITS);
}

/** Any word stands in for that of the random generator, whose hash no solver could see through. */
export function laneSubject(conversion: Conversion): Subject {
  const { from, packing } = conversion;
  const { storedBits } = storageOf(from, packing.from);
  const program = cutAt(laneProgram(conversion, storedBits), "randomWord", wordCount(from));
  return programSubject(program, storedBits);
}

/** The manifest says which targets were generated; without one, all are taken to be. */
export function claimsOf(spec: Spec, outDir: string): Claims {
  const listed = readManifest(outDir).find(({ stem }) => stem === spec.stem)?.options;
  const { targets, wasm } = { ...DEFAULT_EMIT_OPTIONS, ...listed };
  const path = join(outDir, "ts", `${spec.stem}.ts`);
  const hasScalars = targets.includes("wgsl") || targets.includes("cuda");
  const hasTypeScript = targets.includes("ts") || !hasScalars || existsSync(path);

  const each = (
    kind: Claim["kind"],
    subjectOf: (conversion: Conversion) => Subject,
    titleOf = ({ name }: Conversion): string => `the ${kind} of ${name}`,
  ): Claim[] =>
    spec.conversions.map((conversion) => ({
      kind,
      title: titleOf(conversion),
      conversion,
      subject: () => subjectOf(conversion),
    }));
  const programs = [
    ...(hasScalars ? each("WGSL and CUDA program", scalarSubject) : []),
    ...(hasTypeScript && wasm ? each("SIMD program", laneSubject) : []),
  ];
  if (!hasTypeScript) return { claims: programs };
  if (!existsSync(path)) {
    return { claims: [], problem: `${path} is missing. Run narrowcast generate, or give --out.` };
  }
  try {
    const module = new Module(path, decodeText(readFileSync(path)));
    const functions = each(
      "TypeScript function",
      (conversion) => functionSubject(module, conversion),
      (conversion) => `${functionName(conversion)} in ${path}`,
    );
    return { claims: [...functions, ...programs] };
  } catch (error) {
    if (error instanceof Unmodelled) return { claims: programs, problem: error.message };
    throw error;
  }
}
