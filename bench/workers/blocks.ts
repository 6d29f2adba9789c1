/** A JavaScript contestant on block formats. Takes its kind, and the folder of the generated files. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { camelCase } from "../../generator/model/names.ts";
import { sameBytes, serve, type Prepared, type Request } from "./serve.ts";

type Facts = Record<string, { scaleBytes: number; hasTensorScale: boolean }>;
type Exports = Record<string, (input: unknown, options: object) => unknown>;

const [kind, folder] = process.argv.slice(2) as [string, string];
const facts = JSON.parse(readFileSync(join(folder, "blocks.json"), "utf8")) as Facts;
const ours = (await import(pathToFileURL(join(folder, "ts/timed.ts")).href)) as Exports;

function copy({ src, expected }: Request): Prepared {
  const values = src.length > expected.length ? src : expected;
  const dst = new Uint8Array(values.length);
  return { run: () => dst.set(values), isRight: () => sameBytes(dst, values) };
}

function convert({ task, src, expected }: Request): Prepared {
  const { scaleBytes, hasTensorScale } = facts[task.replace(/_[a-z]+$/, "")]!;
  const scaled = hasTensorScale ? { tensorScale: 1 } : {};
  const stored = (bytes: Uint8Array): object =>
    scaleBytes === 0
      ? bytes
      : { scales: bytes.subarray(0, scaleBytes), elements: bytes.subarray(scaleBytes), ...scaled };
  const dst = new Uint8Array(expected.length);
  const [input, options] = task.endsWith("_quantize")
    ? [new Float32Array(src.buffer), { dst: stored(dst), ...scaled }]
    : [stored(src), { dst: new Float32Array(dst.buffer) }];
  const call = ours[camelCase(task)]!;
  return { run: () => call(input, options), isRight: () => sameBytes(dst, expected) };
}

if (kind === "plain") Reflect.deleteProperty(globalThis, "WebAssembly");
await serve(kind === "copy" ? copy : convert);
