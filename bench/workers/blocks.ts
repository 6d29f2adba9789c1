/** A JavaScript contestant on block formats. Takes its kind, the generated files' folder and the layouts' file. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { blockCall, type BlockFunction, type Layout } from "./block-calls.ts";
import { copy, sameBytes, serve, viewOf, type Prepared, type Request } from "./serve.ts";

const [kind, root, layoutsFile] = process.argv.slice(2) as [string, string, string];
const layouts = JSON.parse(readFileSync(layoutsFile, "utf8")) as Layout[];
const ours: Record<string, BlockFunction> = {};
for (const stem of new Set(layouts.map((each) => each.stem))) {
  Object.assign(ours, await import(pathToFileURL(join(root, `ts/${stem}.ts`)).href));
}

function convert({ task, src, dst, expected, memory }: Request): Prepared {
  const direction = task.endsWith("_quantize") ? "quantize" : "dequantize";
  const layout = layouts.find(({ name }) => task === `${name}_${direction}`)!;
  const [wide, bytes] = direction === "quantize" ? [src, dst] : [dst, src];
  const arrays = { values: viewOf(Float32Array, wide), bytes };
  const run = blockCall(ours, layout, direction, arrays, kind === "resident" ? { memory } : {});
  return { run, isRight: () => sameBytes(dst, expected) };
}

if (kind === "plain") Reflect.deleteProperty(globalThis, "WebAssembly");
await serve(kind === "copy" ? copy : convert);
