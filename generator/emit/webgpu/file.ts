/** Writes webgpu/<stem>.ts. */
import type { FileWriter } from "../feature.ts";
import { formatTypeScript } from "../format.ts";
import { render } from "../templates.ts";

/** Loading the DOM's types would cost every run seconds; `npm run typecheck` uses the real ones. */
function standInTypes(source: string): string {
  const names = new Set(source.match(/\bGPU[A-Z]\w+/g));
  return Array.from(names, (name) => `export type ${name} = any;\n`).join("");
}

/** Most files end in the same support code, which takes longer to lay out than a small spec. */
const endings = new Map<string, Promise<string>>();

export const webgpuFile: FileWriter = async (spec, pieces) => {
  const { checkTypes, usedSupport } = await import("../typescript/assemble.ts");
  const code: string[] = [];
  const support = new Set<string>();
  for (const piece of pieces) {
    code.push(await formatTypeScript(piece.code));
    piece.support?.forEach((text) => support.add(text));
  }

  const used = usedSupport(code.join("\n"), [...support].join("\n"));
  if (!endings.has(used)) endings.set(used, formatTypeScript(used));
  const sections = [...code, await endings.get(used)!].map((text) => text.trim()).filter(Boolean);
  const source = `${render("webgpu/file", { spec, sections }).trimEnd()}\n`;
  const path = `webgpu/${spec.stem}.ts`;
  checkTypes(path, source + standInTypes(source));
  return new Map([[path, source]]);
};
