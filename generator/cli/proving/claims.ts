/** What there is to prove of a spec's output. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scalarProgram, wordCount } from "../../algorithms/convert.ts";
import { conversionKernel } from "../../algorithms/simd/kernel.ts";
import { lanesOf } from "../../emit/cuda/launch.ts";
import { registerPathsOf } from "../../emit/cuda/vectors.ts";
import { planOf } from "../../emit/plan.ts";
import { WORD_BITS } from "../../ir/node.ts";
import type { SimdUnit } from "../../ir/simd/vector.ts";
import {
  asksFor,
  CONVERSION_FORMS,
  type Conversion,
  type ConversionForm,
} from "../../model/conversion.ts";
import { languagesOf, TARGETS, type Language, type Spec, type Target } from "../../model/spec.ts";
import { storageOf } from "../../model/storage.ts";
import { conversionsOf, MACHINES_BY_TARGET } from "../../model/type.ts";
import { programSubject } from "../../proof/program.ts";
import { registerSubject } from "../../proof/registers.ts";
import { Unmodelled, type Subject } from "../../proof/subject.ts";
import { Module } from "../../proof/typescript/module.ts";
import { functionName, functionSubject } from "../../proof/typescript/subject.ts";
import { laneSubject } from "../../proof/vectors.ts";
import { spelledOut } from "../../schedule/registers/operations.ts";
import { resolveOptions, type RunOptions } from "../../spec/options.ts";
import { decodeText } from "../../spec/text.ts";
import { readManifest } from "../output/folder.ts";

export const KINDS = [
  "TypeScript function",
  "WGSL and CUDA program",
  "WebAssembly program",
  "AVX2 program",
  "SSE program",
  "NEON program",
  "CUDA register program",
] as const;

export type Kind = (typeof KINDS)[number];

export interface Claim {
  readonly kind: Kind;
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

export function simdSubject(conversion: Conversion, unit: SimdUnit): Subject {
  const { storedBits } = storageOf(conversion.from, conversion.packing.from);
  return laneSubject(conversionKernel(conversion, unit), storedBits);
}

/** The spec's own, and those that its types bring in these targets. */
function conversionsIn({ conversions, types }: Spec, targets: readonly Language[]): Conversion[] {
  if (targets.length === 0) return [];
  const machines = new Set(targets.flatMap((target) => MACHINES_BY_TARGET[target]));
  return [...conversions, ...types.flatMap((type) => conversionsOf(type, [...machines]))];
}

function withAnyOf(
  forms: readonly ConversionForm[],
  conversions: readonly Conversion[],
): Conversion[] {
  return conversions.filter((conversion) => forms.some((form) => asksFor(conversion, form)));
}

function programClaims(
  kind: Kind,
  conversions: readonly Conversion[],
  subjectOf: (conversion: Conversion) => Subject,
): Claim[] {
  return conversions.map((conversion) => ({
    kind,
    title: `the ${kind} of ${conversion.name}`,
    conversion,
    subject: () => subjectOf(conversion),
  }));
}

/** Those of each vector form, and of the kernel, at each level of hardware. */
export function registerClaims(conversion: Conversion): Claim[] {
  const plan = planOf(conversion);
  const counts = new Set([
    ...(asksFor(conversion, "vector") ? conversion.widths : []),
    ...(asksFor(conversion, "kernel") ? [lanesOf(plan)] : []),
  ]);
  return [...counts].flatMap((count) =>
    [...new Set(registerPathsOf(plan, count).values())].map(({ level, program }) => ({
      kind: "CUDA register program",
      title: `the CUDA register program of ${conversion.name} for ${count} elements, from level ${level} on`,
      conversion,
      subject: () => registerSubject(spelledOut(program), plan.from, plan.to, count),
    })),
  );
}

/** @throws {Unmodelled} */
function functionClaims(path: string, conversions: readonly Conversion[]): Claim[] {
  const module = new Module(path, decodeText(readFileSync(path)));
  module.load();
  return conversions.map((conversion) => ({
    kind: "TypeScript function",
    title: `${functionName(conversion)} in ${path}`,
    conversion,
    subject: () => functionSubject(module, conversion),
  }));
}

function pathsOf({ stem }: Spec, outDir: string): Record<Target, string> {
  const path = (target: Target, extension: string = target): string =>
    join(outDir, target, `${stem}.${extension}`);
  return { ts: path("ts"), js: path("js"), wgsl: path("wgsl"), cuda: path("cuda", "cuh") };
}

/** Without a manifest, the files that are there say which targets were generated. */
export function optionsOf(spec: Spec, outDir: string): RunOptions {
  const listed = readManifest(outDir).find((each) => each.stem === spec.stem)?.options;
  const targets = TARGETS.filter((target) => existsSync(pathsOf(spec, outDir)[target]));
  const wasm = existsSync(join(outDir, "wat", spec.stem));
  return resolveOptions(listed ?? { targets: targets.length > 0 ? targets : ["ts"], wasm });
}

export function claimsOf(spec: Spec, outDir: string, options: RunOptions): Claims {
  const [targets, paths] = [languagesOf(options.targets), pathsOf(spec, outDir)];
  const scripts = (["ts", "js"] as const)
    .filter((target) => options.targets.includes(target) || existsSync(paths[target]))
    .map((target) => paths[target]);
  const scalarTargets = targets.filter((target) => target !== "ts");
  const inTypeScript = conversionsIn(spec, scripts.length > 0 ? ["ts"] : []);
  // In CUDA, a type's conversions have no array functions.
  const onHosts = withAnyOf(["array"], targets.includes("cuda") ? spec.conversions : []);
  const inWasm = withAnyOf(["array"], options.wasm && targets.includes("ts") ? inTypeScript : []);
  const onGpus = withAnyOf(
    targets.includes("cuda") ? CONVERSION_FORMS : ["scalar", "vector", "kernel"],
    conversionsIn(spec, scalarTargets),
  );
  const exported = withAnyOf(["scalar"], inTypeScript);

  const programs = [
    ...programClaims("WGSL and CUDA program", onGpus, scalarSubject),
    ...programClaims("WebAssembly program", inWasm, (each) => simdSubject(each, "wasm")),
    ...programClaims("AVX2 program", onHosts, (each) => simdSubject(each, "avx2")),
    ...programClaims("SSE program", onHosts, (each) => simdSubject(each, "sse")),
    ...programClaims("NEON program", onHosts, (each) => simdSubject(each, "neon")),
    ...(targets.includes("cuda") ? spec.conversions.flatMap(registerClaims) : []),
  ];
  if (exported.length === 0) return { claims: programs };
  const missing = scripts.find((path) => !existsSync(path));
  if (missing !== undefined) {
    return {
      claims: [],
      problem: `${missing} is missing. Run narrowcast generate, or give --out.`,
    };
  }
  try {
    return { claims: [...scripts.flatMap((path) => functionClaims(path, exported)), ...programs] };
  } catch (error) {
    if (error instanceof Unmodelled) return { claims: programs, problem: error.message };
    throw error;
  }
}
