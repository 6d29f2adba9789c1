/** Remembers which formulas have no solution, as one empty file for each. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";

export function defaultCacheFolder(): string {
  const { NARROWCAST_CACHE, XDG_CACHE_HOME } = process.env;
  const root = NARROWCAST_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "narrowcast");
  return join(root, "proofs");
}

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
    try {
      mkdirSync(this.#folder, { recursive: true });
      writeFileSync(this.#pathOf(formula), "");
    } catch {
      // The proof stands; a cache that cannot be written only costs the next run its time.
    }
  }

  #pathOf(formula: string): string {
    return join(this.#folder, createHash("sha256").update(formula).digest("hex"));
  }
}
