import { loadSpecs, type Problem } from "../../generator/spec/index.ts";
import type { Formula } from "../../generator/model/formula/formula.ts";
import { refusal } from "./support.ts";

export const BYTE = "bits(0, 0, 8)";

/** A spec of one record format, of 32 values in 18 bytes. Each of `more` is a line of its entry. */
export function record(value: string, ...more: string[]): string {
  return entry("record: { values: 32, bytes: 18 }", `value: ${value}`, ...more);
}

export function matrix(value: string, shape = "u8[rows][cols]", ...more: string[]): string {
  return entry("tensors:", `  w: ${shape}`, `value: ${value}`, ...more);
}

export function entry(...lines: string[]): string {
  return `blocks:\n  - name: mine\n${lines.map((line) => `    ${line}\n`).join("")}`;
}

export function formulasIn(text: string, path = "test.yaml"): Formula[] {
  return loadSpecs([{ path, text }])[0]!.blocks as Formula[];
}

export function problemsIn(text: string, path?: string): readonly Problem[] {
  return refusal(() => formulasIn(text, path)).problems;
}
