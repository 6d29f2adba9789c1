/** Where each of a format's terms was written. It holds them to the limits as they are made. */
import type { Term } from "../../model/formula/term.ts";
import { LIMITS } from "../limits.ts";
import { refuse, type Source } from "./parse.ts";

export interface Site {
  readonly source: Source;
  readonly index: number;
}

/** Brackets and names nest without adding an operation, so the syntax may be deeper than the terms. */
const DEEPEST_SYNTAX = 3 * LIMITS.termDepth;
const TOO_DEEP = `the formula is nested deeper than the limit of ${LIMITS.termDepth} levels`;

export class Sites {
  /** Once a limit is passed, every further field would be refused for the same reason. */
  isFull = false;
  readonly #sites = new Map<Term, Site & { readonly depth: number }>();
  #open = 0;

  of(term: Term): Site | undefined {
    return this.#sites.get(term);
  }

  /** Adds the term that `build` makes, unless so many are under way that the stack might run out. */
  build(site: Site, build: () => Term): Term {
    if (this.#open === DEEPEST_SYNTAX) this.#refuse(site, TOO_DEEP);
    this.#open++;
    try {
      const term = build();
      this.add(term, site);
      return term;
    } finally {
      this.#open--;
    }
  }

  /** Gives the term's depth. */
  add(term: Term, site: Site): number {
    const known = this.#sites.get(term);
    if (known) return known.depth;
    const depth = 1 + Math.max(0, ...term.args.map((arg) => this.add(arg, site)));
    this.#sites.set(term, { ...site, depth });
    if (depth > LIMITS.termDepth) this.#refuse(site, TOO_DEEP);
    if (this.#sites.size <= LIMITS.terms) return depth;
    return this.#refuse(site, `the format has more than the limit of ${LIMITS.terms} operations`);
  }

  #refuse({ source, index }: Site, cause: string): never {
    this.isFull = true;
    return refuse(source, index, cause, "Shorten it; a table can stand for many operations.");
  }
}
