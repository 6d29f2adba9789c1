/** Programs are proved as the spec gives them. This shows that the files hold those programs. */
import { join } from "node:path";
import { emitSpec } from "../../emit/index.ts";
import type { Spec } from "../../model/spec.ts";
import type { RunOptions } from "../../spec/options.ts";
import { readText } from "../output/folder.ts";
import type { Kind } from "./claims.ts";

/** What is printed into each subfolder. The functions of ts/ and js/ are read, so there only the WebAssembly counts. */
const KINDS_BY_FOLDER: Record<string, readonly Kind[]> = {
  ts: ["WebAssembly program"],
  js: ["WebAssembly program"],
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

/** A header says how its file was asked for, which is no part of a program. */
function afterHeader(text: string): string {
  return text.replace(/^(?:(?:\/\/|;;).*[^\\\n]\n)+/, "");
}

function isScript(folder: string): boolean {
  return folder === "ts" || folder === "js";
}

export async function misprintsOf(
  spec: Spec,
  outDir: string,
  options: RunOptions,
): Promise<Misprint[]> {
  const prints = await emitSpec(spec, { ...options, tests: false, skipsTypeCheck: true });
  return [...prints].flatMap(([file, print]) => {
    const [folder = ""] = file.split("/");
    if (isScript(folder) && !options.wasm) return [];
    const path = join(outDir, file);
    const text = readText(path);
    const part = isScript(folder) ? embeddedModules : afterHeader;
    if (text !== undefined && part(text) === part(print)) return [];
    const what = isScript(folder) ? `the WebAssembly in ${path}` : path;
    const fault =
      text === undefined ? `${path} is missing` : `${what} is not the print of the spec's programs`;
    return [{ reason: `${fault}. Run narrowcast generate.`, kinds: KINDS_BY_FOLDER[folder]! }];
  });
}
