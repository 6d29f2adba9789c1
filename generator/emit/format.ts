/** The formatters. Each is loaded when it first meets a text that is not laid out already. */
import { clangFormat } from "./clang-format.ts";
import { keep, prepared, preparedKey } from "./prepared.ts";

const LINE_WIDTH = 100;

async function once(tool: string, source: string, format: () => Promise<string>): Promise<string> {
  const key = preparedKey(tool, source);
  return prepared(key) ?? keep(key, await format());
}

export function formatTypeScript(source: string): Promise<string> {
  return once("prettier", source, async () => {
    const [prettier, babel, estree] = await Promise.all([
      import("prettier/standalone"),
      import("prettier/plugins/babel"),
      import("prettier/plugins/estree"),
    ]);
    const plugins = [babel.default, estree.default];
    return prettier.format(source, { parser: "babel-ts", plugins, printWidth: LINE_WIDTH });
  });
}

export function formatCuda(source: string): Promise<string> {
  return once("clang-format", source, () => clangFormat(source));
}
