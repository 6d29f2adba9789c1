import { afterAll } from "vitest";
import { generate } from "../../generator/index.ts";
import { Solver } from "../../generator/proof/solver.ts";
import { Module } from "../../generator/proof/typescript/module.ts";
import { functionSubject } from "../../generator/proof/typescript/subject.ts";
import { specText } from "../support/specs.ts";

/** It has no cache, and lives as long as the calling file's tests. */
export function testSolver() {
  const solver = new Solver({ timeoutSeconds: 300 });
  afterAll(() => solver.close());
  return solver;
}

export async function emittedTypeScript(conversions) {
  const source = { path: "scratch.json", text: specText(conversions) };
  const files = await generate([source], { targets: ["ts"], tests: false, wasm: false });
  return files.get("ts/scratch.ts");
}

export function subjectIn(text, conversion) {
  return functionSubject(new Module("scratch.ts", text), conversion);
}

/** Replaces the first match, and fails if there is none. */
export function edited(text, pattern, replacement) {
  const changed = text.replace(pattern, replacement);
  if (changed === text) throw new Error(`nothing matches ${pattern}`);
  return changed;
}
