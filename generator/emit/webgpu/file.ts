/** A WebGPU file: TypeScript, whose strings are linked from a module of WGSL. */
import { entryKey } from "../../link/module.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { layOutWgsl } from "../../print/wgsl.ts";
import { scriptFiles } from "../javascript/index.ts";
import { formOf, type Owner } from "../output.ts";
import { render } from "../templates.ts";
import { openFile, sourceOf, type TypeScriptFile } from "../typescript/file.ts";
import { linkWgsl, openWgsl, type WgslFile } from "../wgsl/file.ts";

export interface WebGpuFile extends TypeScriptFile {
  readonly shaders: WgslFile;
}

/** An entry's WGSL functions, and the constant that users get the public ones in. */
export interface Functions {
  /** Helpers' names start with it. Each string has its own, so that any two can be joined. */
  readonly prefix: string;
  readonly roots: readonly string[];
  readonly constant?: string | undefined;
}

export function openWebGpu(spec: Spec, options: EmitOptions): WebGpuFile {
  return { ...openFile(spec, options, ["typescript", "webgpu"]), shaders: openWgsl(spec, options) };
}

/** Stands in WGSL for the value of a TypeScript expression, between characters for private use. */
export function substitution(expression: string): string {
  return `\ue002${expression}\ue003`;
}

/** WGSL as a TypeScript expression. It starts and ends a line, so that strings can be joined. */
export function wgslLiteral(source: string): string {
  const escaped = layOutWgsl(source).replace(/\\|`|\$\{/g, "\\$&");
  return `/* wgsl */ \`\n${escaped.replace(/\ue002(.*?)\ue003/g, "${$1}")}\``;
}

/** Runs `declare` on the shaders' module, and exports whatever it makes public as the constant `name`. */
export function declareFunctions(
  file: WebGpuFile,
  owner: Owner,
  name: string,
  summary: string,
  declare: () => unknown,
): Functions {
  const { shaders, module, options } = file;
  const before = shaders.module.declarations.length;
  declare();
  const added = shaders.module.declarations
    .slice(before)
    .filter(({ visibility }) => visibility === "public");
  const [prefix, roots] = [
    `${options.wgslPrefix}${owner.name}_own_`,
    added.map(({ names }) => entryKey(names[0]!)),
  ];
  const code = async (): Promise<string> => {
    const texts = (await linkWgsl(shaders, prefix, roots)).map((declaration) => declaration.text());
    return render("webgpu/functions", { name, summary, wgsl: wgslLiteral(texts.join("\n")) });
  };
  return {
    prefix,
    roots,
    constant: roots.length > 0 ? module.declare({ ...formOf(owner, true, name), code }) : undefined,
  };
}

export async function writeWebGpu(
  file: WebGpuFile,
  onProgress: (share: number) => void,
): Promise<Map<string, string>> {
  const source = await sourceOf(file, "webgpu/file", onProgress);
  if (source === undefined) return new Map();
  const path = `webgpu/${file.spec.stem}.ts`;
  if (!file.options.skipsTypeCheck)
    (await import("../typescript/type-check.ts")).checkTypes(path, source);
  return scriptFiles(path, source, file.options);
}
