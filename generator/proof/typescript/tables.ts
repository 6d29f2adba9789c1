/** `tabled(cache, entryOf, length, index)`, which gives `entryOf(index)` as a signed word. */
import { ts } from "ts-morph";
import type { Module } from "./module.ts";
import { checkModelled } from "./modelled.ts";

export const TABLE_FUNCTION = "tabled";

const MODELLED = `
  const tabled = (cache, entryOf, length, index) =>
    (cache.entries ?? fillTable(cache, entryOf, length))[index];
  function fillTable(cache, entryOf, length) {
    return (cache.entries = new Int32Array(length).map((_, index) => entryOf(index)));
  }`;

export interface TableRead {
  readonly entryOf: ts.FunctionDeclaration;
  readonly length: ts.Expression;
  readonly index: ts.Expression;
}

function usesOf(name: string, node: ts.Node): number {
  let count = Number(ts.isIdentifier(node) && node.text === name);
  ts.forEachChild(node, (child) => void (count += usesOf(name, child)));
  return count;
}

/** `isLocal` tells the names that hide the file's own. */
export function tableRead(
  module: Module,
  call: ts.CallExpression,
  isLocal: (name: string) => boolean,
): TableRead {
  const functions = [TABLE_FUNCTION, "fillTable"].map((name) => module.declarationOf(name));
  checkModelled(module, functions[0]!, functions, MODELLED, ["Int32Array"]);

  const [cache, entryOf] = call.arguments.map((argument) =>
    ts.isIdentifier(argument) && !isLocal(argument.text)
      ? module.declarationOf(argument.text)
      : undefined,
  );
  const [, , length, index] = call.arguments;
  if (!entryOf || !ts.isFunctionDeclaration(entryOf)) return module.refuse(call);
  if (!length || !index || call.arguments.length > 4) return module.refuse(call);
  // Other code could leave other entries in it.
  const isOwn =
    cache &&
    ts.isVariableDeclaration(cache) &&
    cache.initializer?.getText() === "{}" &&
    !(ts.getCombinedModifierFlags(cache) & ts.ModifierFlags.Export) &&
    usesOf(cache.name.getText(), call.getSourceFile()) === 2;
  if (!isOwn) module.refuse(call, "its cache is not an empty object that it alone uses");
  return { entryOf, length, index };
}
