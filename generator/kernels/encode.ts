/** Quantises one group: its searches, then the stores that it shares, then each value's own. */
import type { LoopOptions, Word } from "../ir/kernel/builder.ts";
import type { Linear } from "../ir/linear.ts";
import type { Natural } from "../ir/natural.ts";
import type { Store } from "../model/formula/formula.ts";
import type { Term } from "../model/formula/term.ts";
import type { Evaluator } from "./evaluate.ts";
import type { BlockKernel, Place } from "./frame.ts";
import {
  acrossThreads,
  keyOf,
  largestKey,
  largestOf,
  reduced,
  searchesFor,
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

export function encodeGroup(kernel: BlockKernel, share: Share): void {
  const { stores } = kernel.formula.quantizer!;
  const { writing = (run) => run(), leading = (run) => run() } = share;
  const results = new Map<SearchName, Natural>();
  const found = (search: SearchName): Natural => results.get(search)!;
  for (const search of searchesFor(stores.map(({ code }) => code))) {
    const keyAt = (at: Linear): Natural => {
      const { bits, position } = share.member(at);
      return keyOf(
        search,
        {
          bits: bits(),
          rank: () =>
            kernel
              .number(share.size - 1)
              .minus(position)
              .within(0, share.size - 1)
              .word()
              .shl(1),
        },
        found,
      );
    };
    const own = largestOf(
      kernel,
      share.threads > 1 ? `${search}Here` : search,
      share.count,
      keyAt,
      share.loop,
    );
    results.set(
      search,
      acrossThreads(kernel, search, own, share.threads).atMost(BigInt(largestKey(search))),
    );
  }

  const given = (term: Term): Natural | undefined =>
    term.op === "reduce" ? reduced(term.reduction, found) : undefined;
  const at = ({ place, bits, distance }: Member): Evaluator => {
    const random = kernel.randomAt(distance);
    return kernel.at(place, { given, variables: { x: bits(), ...(random && { random }) } });
  };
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
