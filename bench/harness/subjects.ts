/** The shipped specs, and where a block format's tensors lie in the one buffer that a task has. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { loadSpecs, type Spec } from "../../generator/index.ts";
import { hasForm, takesTensorScale, type Formula } from "../../generator/model/formula/formula.ts";
import { formulaOf } from "../../generator/model/formula/shorthand.ts";
import { ownRoot } from "../../generator/package/root.ts";
import { emptyTensors, type Shape } from "../../generator/reference/tensors.ts";
import type { Direction, Layout } from "../workers/block-calls.ts";

/** Holds the shipped specs' output, so that nothing need be generated. */
export const SHIPPED = join(ownRoot(), "generated");
export const COUNT = 2 ** 20;
const COLS = 1024;
const ALIGNMENT = 64;

export interface Subject {
  readonly formula: Formula;
  /** A record format has a record in each row. */
  readonly shape: Shape;
  readonly layout: Layout;
  readonly directions: readonly Direction[];
}

export function shippedSpecs(): Spec[] {
  const folder = join(ownRoot(), "specs");
  const files = readdirSync(folder).filter((file) => file.endsWith(".yaml"));
  return loadSpecs(files.map((path) => ({ path, text: readFileSync(join(folder, path), "utf8") })));
}

export function importModule<Export>(root: string, stem: string): Promise<Record<string, Export>> {
  return import(pathToFileURL(join(root, `ts/${stem}.ts`)).href);
}

function subjectOf(formula: Formula, stem: string): Subject {
  const { name, extent } = formula;
  const cols = typeof extent === "number" ? extent : (extent.cols ?? COLS);
  const shape = { rows: Math.floor(COUNT / cols), cols };
  let end = 0;
  const tensors = emptyTensors(formula, shape).tensors.map(({ length }, at) => {
    const start = ALIGNMENT * Math.ceil(end / ALIGNMENT);
    end = start + length;
    return { key: formula.tensors[at]!.key, start, end };
  });
  const matrix = typeof extent === "number" ? undefined : shape;
  const layout = { name, stem, tensors, matrix, hasTensorScale: takesTensorScale(formula) };
  const directions = (["quantize", "dequantize"] as const).filter((each) => hasForm(formula, each));
  return { formula, shape, layout, directions };
}

/** A format that several specs have counts once. */
export function subjectsOf(specs: readonly Spec[]): Subject[] {
  const all = specs.flatMap(({ blocks, stem }) =>
    blocks.map((entry) => [entry.name, subjectOf(formulaOf(entry), stem)] as const),
  );
  return [...new Map(all).values()];
}

/** Keeps the tasks that a command's words ask for: `gguf_q4_0`, `quantize`, or both in one word. */
export function narrowed(
  subjects: readonly Subject[],
  wants: (title: string) => boolean,
): Subject[] {
  return subjects.flatMap((subject) => {
    const { name } = subject.formula;
    const directions = subject.directions.filter((way) => wants(`${name} ${way} ${name}_${way}`));
    return directions.length > 0 ? { ...subject, directions } : [];
  });
}
