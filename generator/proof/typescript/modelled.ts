/** Run-time code that a proof does not execute, but stands in for. */
import { ts } from "ts-morph";
import type { Module } from "./module.ts";

/**
 * Refuses `node` unless the declarations are the one text that the model stands for, apart from
 * types, comments and layout, and the built-ins that they use are the engine's.
 */
export function checkModelled(
  module: Module,
  node: ts.Node,
  declarations: readonly (ts.Node | undefined)[],
  modelled: string,
  builtIns: readonly string[],
): void {
  for (const name of builtIns) {
    const shadow = module.declarationOf(name);
    if (shadow) module.refuse(shadow, `it hides the built-in ${name}`);
  }
  const text = declarations
    .map((each) => (each && ts.isVariableDeclaration(each) ? each.parent.parent : each)?.getText())
    .join("\n");
  if (normalised(text) !== normalised(modelled)) {
    module.refuse(node, "it differs from the generated function");
  }
}

/** Printing first makes every semicolon explicit, so that line breaks no longer matter. */
function normalised(text: string): string {
  const compilerOptions = { removeComments: true, target: ts.ScriptTarget.ES2022 };
  const { outputText } = ts.transpileModule(text, { compilerOptions });
  return outputText.replace(/\s+/g, " ").replace(/,(?= ?[})])| ?\B ?/g, "");
}
