/** Quantises one group: its searches, then the stores that it shares, then each value's own. */
import type { LoopOptions, Word } from "../ir/kernel/builder.ts";
import type { Linear } from "../ir/linear.ts";
import type { Natural } from "../ir/natural.ts";
import type { Store } from "../model/formula/formula.ts";
import { reductionsOf, type Term } from "../model/formula/term.ts";
import type { Evaluator } from "./evaluate.ts";
import type { BlockKernel, Place } from "./frame.ts";
import {
  acrossThreads,
  keyOf,
  largestKey,
  largestOf,
  reduced,
  searchesFor,
  type Found,
  type SearchName,
} from "./reduce.ts";
import type { Variance } from "./runs.ts";

/** One of a group's values, as a thread sees it. */
export interface Member {
  readonly place: Place;
  /** Its distance from the group's first value, and from the kernel's. */
  readonly position: Linear;
  readonly distance: Linear;
  bits(): Natural;
}

/** The values of a group that one thread takes, and the way it writes. */
export interface Share {
  /** The most values that a group has. */
  readonly size: number;
  readonly count: Word;
  readonly loop?: LoopOptions;
  /** How many threads share the group: a power of two. */
  readonly threads: number;
  readonly varies: Variance;
  member(at: Linear): Member;
  /** Gives the largest magnitude of the values themselves, where there is a quicker way than a loop. */
  amax?(): Natural;
  /** Runs the stores, in the threads that have something to write. */
  writing?(stores: () => void): void;
  /** Runs the stores that the group shares, in one thread. */
  leading?(stores: () => void): void;
  /** Runs the stores of each value, if not in one loop that writes them as it goes. */
  storeEach?(stores: readonly Store[], at: (member: Member) => Evaluator): void;
  write(store: Store, at: Evaluator): void;
}

export function isShared({ place, code }: Store, varies: Variance): boolean {
  return !varies(place) && !varies(code);
}

function searchGroup(
  kernel: BlockKernel,
  { size, count, loop, threads, member }: Share,
  search: SearchName,
  bitsOf: (member: Member) => Natural,
  found: Found,
): Natural {
  const keyAt = (at: Linear): Natural => {
    const own = member(at);
    const rank = (): Natural =>
      kernel
        .number(size - 1)
        .minus(own.position)
        .within(0, size - 1)
        .word()
        .shl(1);
    return keyOf(search, { bits: bitsOf(own), rank }, found);
  };
  const own = largestOf(kernel, threads > 1 ? `${search}Here` : search, count, keyAt, loop);
  return acrossThreads(kernel, search, own, threads).atMost(BigInt(largestKey(search)));
}

export function encodeGroup(kernel: BlockKernel, share: Share): void {
  const { stores } = kernel.formula.quantizer!;
  const { writing = (run) => run(), leading = (run) => run() } = share;
  // What each search found, among the values or among what an operand makes of them.
  const results = new Map<Term | undefined, Map<SearchName, Natural>>();
  const foundIn =
    (operand: Term | undefined): Found =>
    (search) =>
      results.get(operand)!.get(search)!;
  const given = (term: Term): Natural | undefined =>
    term.op === "reduce" ? reduced(term.reduction, foundIn(term.operand)) : undefined;
  const at = ({ place, bits, distance }: Member): Evaluator => {
    const random = kernel.randomAt(distance);
    return kernel.at(place, { given, variables: { x: bits(), ...(random && { random }) } });
  };

  const reductions = reductionsOf(stores.map(({ code }) => code));
  for (const operand of new Set(reductions.map((each) => each.operand))) {
    const found = new Map<SearchName, Natural>();
    results.set(operand, found);
    const bitsOf = (member: Member): Natural =>
      operand ? at(member).word(operand) : member.bits();
    for (const search of searchesFor(reductions.filter((each) => each.operand === operand))) {
      const quick = search === "amax" && !operand ? share.amax?.() : undefined;
      found.set(search, quick ?? searchGroup(kernel, share, search, bitsOf, foundIn(operand)));
    }
  }

  const shared = stores.filter((store) => isShared(store, share.varies));
  const own = stores.filter((store) => !shared.includes(store));
  writing(() => {
    if (shared.length > 0) {
      leading(() => {
        const first = at(share.member(kernel.number(0)));
        for (const store of shared) share.write(store, first);
      });
    }
    if (share.storeEach) return share.storeEach(own, at);
    const storeOne = (counter: Linear): void => {
      const member = at(share.member(counter));
      for (const store of own) share.write(store, member);
    };
    if (own.length > 0) kernel.loop("at", share.count, storeOne, share.loop);
  });
}
