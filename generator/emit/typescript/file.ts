/** Writes ts/<stem>.ts, and under wat/ the source of the WebAssembly that it embeds. */
import { camelCase } from "../../model/names.ts";
import type { FileWriter } from "../feature.ts";
import { formatTypeScript } from "../format.ts";
import { render } from "../templates.ts";
import { assemble } from "../wasm/assemble.ts";

export const typescriptFile: FileWriter = async (spec, pieces) => {
  const { checkTypes, usedSupport } = await import("./assemble.ts");
  const files = new Map<string, string>();
  const code: string[] = [];
  const support = new Set<string>();
  const embedded: string[] = [];
  for (const piece of pieces) {
    code.push(await formatTypeScript(piece.code));
    piece.support?.forEach((text) => support.add(text));
    for (const [name, text] of Object.entries(piece.kernels ?? {})) {
      const path = `wat/${spec.stem}/${name}.wat`;
      const base64 = Buffer.from(await assemble(path, text)).toString("base64");
      embedded.push(`/** Assembled from ${path}. */\nconst ${camelCase(name)}Wasm = "${base64}";`);
      files.set(path, text);
    }
  }

  const used = usedSupport(code.join("\n"), [...support].join("\n"));
  const ending = await formatTypeScript([used, ...embedded].join("\n\n"));
  const sections = [...code, ending].map((text) => text.trim()).filter(Boolean);
  const source = `${render("typescript/file", { spec, sections }).trimEnd()}\n`;
  const path = `ts/${spec.stem}.ts`;
  checkTypes(path, source);
  return files.set(path, source);
};
