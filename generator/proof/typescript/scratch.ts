/** `scratchViews().words`, through which a function hands back a 64-bit code. */
import { ts } from "ts-morph";
import { FALSE, int, type Bool, type Int } from "../terms.ts";
import type { Module } from "./module.ts";

export const SCRATCH_FUNCTION = "scratchViews";

/** The one text that the model stands for, without types, comments and layout. */
const MODELLED = `
  const scratchCache = {};
  function scratchViews() {
    if (!scratchCache.views) {
      const f64 = new Float64Array(1);
      scratchCache.views = { words: new Uint32Array(f64.buffer), f32: new Float32Array(f64.buffer), f64 };
    }
    return scratchCache.views;
  }`;

/** Earlier calls leave anything in a word, so it has a value only once it is written. */
export interface Word {
  value: Int;
  isWritten: Bool;
}

export function scratchWords(module: Module, declaration: ts.Node): Word[] {
  for (const name of ["Float64Array", "Float32Array", "Uint32Array"]) {
    const shadow = module.declarationOf(name);
    if (shadow) module.refuse(shadow, `it hides the built-in ${name}`);
  }
  const cache = module.declarationOf("scratchCache", declaration)?.parent.getText();
  if (normalised(`${cache}; ${declaration.getText()}`) !== normalised(MODELLED)) {
    module.refuse(declaration, "it differs from the generated function");
  }
  return [0, 1].map(() => ({ value: int(0), isWritten: FALSE }));
}

/** Printing first makes every semicolon explicit, so that line breaks no longer matter. */
function normalised(text: string): string {
  const compilerOptions = { removeComments: true, target: ts.ScriptTarget.ES2022 };
  const { outputText } = ts.transpileModule(text, { compilerOptions });
  return outputText.replace(/\s+/g, " ").replace(/,(?= ?[})])| ?\B ?/g, "");
}
