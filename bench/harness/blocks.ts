/** Makes contestants and checked tasks of block formats. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { quantizeCase } from "../../generator/emit/golden/shorthand-cases.ts";
import { BINARY32 } from "../../generator/model/format.ts";
import { shorthandOf } from "../../generator/model/formula/formula.ts";
import { dequantizeTensors } from "../../generator/reference/tensors.ts";
import { bytesOf } from "../../templates/golden/support/modules.ts";
import { withWebAssembly } from "../../templates/golden/support/webassembly.ts";
import { blockCall, type BlockFunction, type Direction } from "../workers/block-calls.ts";
import type { Entry, Task } from "./contest.ts";
import { gaussian } from "./data.ts";
import { nodeCommand, workerPath } from "./entries.ts";
import { ourBuilds, type HostCode } from "./host.ts";
import { seededTensors } from "./stored.ts";
import { COUNT, importModule, type Subject } from "./subjects.ts";
import * as tools from "./tools.ts";

/** The reference is slow, so it judges only the first values. */
const REFERENCE_COUNT = 1024;

function hostCall({ layout }: Subject, direction: Direction): [string, string] {
  const { name, tensors, matrix, hasTensorScale } = layout;
  const stored = (buffer: string): string[] =>
    tensors.map(({ start }) => `At{${buffer}, ${start}}`);
  const args = [
    ...(direction === "quantize" ? ["At{src}", ...stored("dst")] : [...stored("src"), "At{dst}"]),
    ...(matrix ? [matrix.rows, `count / ${matrix.rows}`] : ["count"]),
    ...(hasTensorScale ? ["1.0f"] : []),
  ];
  return [`${name}_${direction}`, `${name}_${direction}(${args.join(", ")})`];
}

export function blockCode(root: string, subjects: readonly Subject[]): HostCode {
  return {
    headers: [...new Set(subjects.map(({ layout }) => join(root, `cuda/${layout.stem}.cuh`)))],
    calls: subjects.flatMap((subject) => subject.directions.map((way) => hostCall(subject, way))),
  };
}

/** Ours, and a copy in JavaScript. `root` has the generated files. */
export function blockEntries(folder: string, root: string, subjects: readonly Subject[]): Entry[] {
  const layouts = join(folder, "layouts.json");
  writeFileSync(layouts, JSON.stringify(subjects.map(({ layout }) => layout)));
  const javascript = (name: string, kind: string, about: string): Entry => ({
    name,
    about,
    command: () => nodeCommand(workerPath("blocks.ts"), [kind, root, layouts]),
  });
  return [
    javascript("JS copy", "copy", "`set` on the f32 array"),
    javascript("**TypeScript**", "ordinary", "ordinary arrays in and out"),
    javascript("**TypeScript, resident**", "resident", "arrays in a `WebAssembly.Memory`"),
    javascript("**Plain JS**", "plain", "with WebAssembly taken away"),
    ...ourBuilds(folder, blockCode(root, subjects)),
  ];
}

export function ggufPyEntry(): Entry {
  const [name, python] = ["gguf-py", tools.pythonWith("gguf")];
  if (!python) return { name, about: `needs Python with gguf; ${tools.INSTALL}` };
  return { name, about: python.version, command: () => [python.path, workerPath("blocks.py")] };
}

/** Judges a formula's decoding, and a shorthand's quantising. */
function agreesWithReference(
  { formula, shape, layout }: Subject,
  values: Float32Array,
  bytes: Uint8Array,
  decoded: Float32Array,
): boolean {
  const tensors = layout.tensors.map(({ start, end }) => bytes.subarray(start, end));
  const starts = (whole: Uint8Array, head: Uint8Array): boolean =>
    Buffer.compare(whole.subarray(0, head.length), head) === 0;
  const block = shorthandOf(formula);
  if (!block) {
    const rowCount = Math.ceil(REFERENCE_COUNT / shape.cols);
    const bits = dequantizeTensors(formula, { ...shape, tensors }, 0, rowCount);
    return starts(bytesOf(decoded), bytesOf(Uint32Array.from(bits)));
  }
  const { stored } = quantizeCase(block, values.subarray(0, REFERENCE_COUNT), BINARY32, false, 1);
  // Tiled scales lie in another order.
  const isTiled = formula.rowsOf?.scaleLayout === "tiled";
  return stored.every((head, at) => (isTiled && at === 0) || starts(tensors[at]!, head));
}

/** Expects the plain JS results. */
async function tasksOf(root: string, subject: Subject, source: Float32Array): Promise<Task[]> {
  const { formula, shape, layout, directions } = subject;
  const exports = await importModule<BlockFunction>(root, layout.stem);
  const count = shape.rows * shape.cols;
  const [values, decoded] = [source.subarray(0, count), new Float32Array(count)];
  const decode = (bytes: Uint8Array): Float32Array => {
    blockCall(exports, layout, "dequantize", { values: decoded, bytes })();
    return decoded;
  };
  const quantize = (): Uint8Array => {
    const bytes = new Uint8Array(layout.tensors.at(-1)!.end);
    withWebAssembly(undefined, blockCall(exports, layout, "quantize", { values, bytes }));
    return bytes;
  };
  const bytes = formula.quantizer ? quantize() : seededTensors(subject, decode);
  withWebAssembly(undefined, () => decode(bytes));
  if (!agreesWithReference(subject, values, bytes, decoded))
    throw new Error(`${formula.name} differs from the reference`);
  const sides = {
    quantize: { src: bytesOf(values), expected: bytes },
    dequantize: { src: bytes, expected: bytesOf(decoded) },
  };
  return directions.map((way) => ({
    name: `${formula.name}_${way}`,
    count,
    repeats: 1,
    ...sides[way],
  }));
}

export async function blockTasks(root: string, subjects: readonly Subject[]): Promise<Task[]> {
  const values = Float32Array.from(gaussian(COUNT, 1));
  const tasks: Task[] = [];
  for (const subject of subjects) tasks.push(...(await tasksOf(root, subject, values)));
  return tasks;
}
