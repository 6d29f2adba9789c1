/** `scratchViews().words`, through which a function hands back a 64-bit code. */
import type { ts } from "ts-morph";
import { FALSE, int, type Bool, type Int } from "../terms.ts";
import { checkModelled } from "./modelled.ts";
import type { Module } from "./module.ts";

export const SCRATCH_FUNCTION = "scratchViews";

const MODELLED = `
  const scratchCache = {};
  const scratchViews = () => scratchCache.views ?? createViews();
  function createViews() {
    const f64 = new Float64Array(1);
    return (scratchCache.views = { words: new Uint32Array(f64.buffer), f32: new Float32Array(f64.buffer), f64 });
  }`;

/** Earlier calls leave anything in a word, so it has a value only once it is written. */
export interface Word {
  value: Int;
  isWritten: Bool;
}

export function scratchWords(module: Module, declaration: ts.Node): Word[] {
  const maker = module.declarationOf("createViews");
  const cache = module.declarationOf("scratchCache", maker);
  const builtIns = ["Float64Array", "Float32Array", "Uint32Array"];
  checkModelled(module, declaration, [cache, declaration, maker], MODELLED, builtIns);
  return [0, 1].map(() => ({ value: int(0), isWritten: FALSE }));
}
