/** Programs are proved as the spec gives them. This shows that the files hold those programs. */
import { join } from "node:path";
import { emitSpec } from "../../emit/index.ts";
import type { Spec } from "../../model/spec.ts";
import type { RunOptions } from "../../spec/options.ts";
import { readText } from "../output/folder.ts";
import type { Kind } from "./claims.ts";

/** What is printed into each subfolder. The functions of ts/ are read, so there only its WebAssembly counts. */
const KINDS_BY_FOLDER: Record<string, readonly Kind[]> = {
  ts: ["WebAssembly program"],
  wat: ["WebAssembly program"],
  wgsl: ["WGSL and CUDA program"],
  readers: [],
  webgpu: ["WGSL and CUDA program"],
  cuda: [
    "WGSL and CUDA program",
    "AVX2 program",
    "SSE program",
    "NEON program",
    "CUDA register program",
  ],
};

export interface Misprint {
  readonly reason: string;
  /** The kinds of proof that say nothing of this file. */
  readonly kinds: readonly Kind[];
}

function embeddedModules(typescript: string): string {
  return [...typescript.matchAll(/^const (\w+Wasm) =\s*["'](.*)["'];?$/gm)]
    .map((found) => found.slice(1))
    .join();
}

export async function misprintsOf(
  spec: Spec,
  outDir: string,
  options: RunOptions,
): Promise<Misprint[]> {
  const targets = options.targets.filter((target) => target !== "ts" || options.wasm);
  const prints = await emitSpec(spec, { ...options, targets, tests: false });
  return [...prints].flatMap(([file, print]) => {
    const [folder] = file.split("/");
    const path = join(outDir, file);
    const text = readText(path);
    const part = folder === "ts" ? embeddedModules : (whole: string): string => whole;
    if (text !== undefined && part(text) === part(print)) return [];
    const what = folder === "ts" ? `the WebAssembly in ${path}` : path;
    const fault =
      text === undefined ? `${path} is missing` : `${what} is not the print of the spec's programs`;
    return [{ reason: `${fault}. Run narrowcast generate.`, kinds: KINDS_BY_FOLDER[folder!]! }];
  });
}
