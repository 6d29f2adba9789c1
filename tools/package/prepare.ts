/** Compiles the templates and lays the support code out, so that a run does only what its spec brings. */
import { recent } from "../../generator/emit/prepared.ts";
import { generateRun } from "../../generator/run/index.ts";

/** Whatever bears this name is particular to the spec below, and of no use to another spec. */
const OWN = "specimen";

/** An entry of each kind, between them using most of the support code. */
const SAMPLE = `
formats:
  ${OWN}: { exponentBits: 3, mantissaBits: 3, nanEncoding: all-ones }
conversions:
  - { from: f32, to: ${OWN}, rounding: [nearest-even, stochastic] }
  - { from: ${OWN}, to: f32, scaled: true }
types:
  - { format: ${OWN} }
blocks:
  - { extends: gguf_q8_0, name: ${OWN}_record }
  - { extends: awq_int4, name: ${OWN}_matrix }
`;

export async function prepare(): Promise<Record<string, string>> {
  const view = { place: "in the package root", nameOf: String, outFor: () => undefined } as const;
  const source = { path: `${OWN}.yaml`, text: SAMPLE };
  await generateRun([source], {}, { view, skipsTypeCheck: true });
  return Object.fromEntries([...recent].filter(([, text]) => !text.toLowerCase().includes(OWN)));
}
