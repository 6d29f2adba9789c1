/** Remembers which formulas have no solution, as one empty file for each. */
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { digest, store } from "../package/cache.ts";

export class ProofCache {
  readonly #folder: string;

  constructor(root: string) {
    const solver = createRequire(import.meta.url)("z3-solver/package.json") as { version: string };
    this.#folder = join(root, `z3-solver-${solver.version}`);
  }

  has(formula: string): boolean {
    return existsSync(this.#pathOf(formula));
  }

  add(formula: string): void {
    store(this.#pathOf(formula), "");
  }

  #pathOf(formula: string): string {
    return join(this.#folder, digest(formula));
  }
}
