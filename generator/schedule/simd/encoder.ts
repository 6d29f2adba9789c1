/** The stages that quantise a batch of whole groups. */
import { shuffle } from "../../algorithms/simd/packing.ts";
import type { Linear } from "../../ir/linear.ts";
import type { Buffer, Node } from "../../ir/node.ts";
import { reachable } from "../../ir/program.ts";
import { laneBitsFor, make, shift } from "../../ir/simd/vector.ts";
import { writeBits } from "../../kernels/bits.ts";
import { isShared } from "../../kernels/encode.ts";
import type { Place } from "../../kernels/frame.ts";
import { searchesFor, type SearchName } from "../../kernels/reduce.ts";
import type { Variance } from "../../kernels/runs.ts";
import { registersOf, type Lanes } from "../../machines/frame.ts";
import type { Store } from "../../model/formula/formula.ts";
import { reductionsOf, type Term } from "../../model/formula/term.ts";
import { variableName } from "../../model/names.ts";
import type { Batch, Group } from "./batch.ts";
import type { LaneGraph } from "./lanes.ts";
import { storeGroup } from "./memory.ts";
import { asSorted, BYTES, locatorOf, STRIP } from "./strips.ts";

function codeOf({ at }: LaneGraph, { code, place }: Store): Node {
  return at.word(code).low(place.width).word;
}

/** What scalar code would have to compute for the lanes. */
export function gatheredTerms(lanes: LaneGraph, stores: readonly Store[]): Term[] {
  return lanes
    .inputsOf(stores.map((store) => codeOf(lanes, store)))
    .map((node) => lanes.leaves.get(node)!)
    .flatMap((leaf) => (leaf.kind === "gathered" ? leaf.term : []));
}

export class Encoder {
  /** The arrays in which the searches leave each run's results. */
  readonly searches: ReadonlyMap<SearchName, Buffer>;
  readonly #batch: Batch;
  readonly #own: readonly Store[];
  readonly #common: readonly Store[];
  readonly #leaves: readonly Node[];
  /** What each run has. A code that the rest is made from gets a loop of its own, since short chains overlap better. */
  readonly #early: readonly Node[];
  readonly #perRun: readonly Node[];
  /** Where the codes wait that scalar code must put in their places. */
  readonly #scattered: ReadonlyMap<Store, Buffer>;
  readonly #encode: (group: Group) => Lanes[];

  constructor(batch: Batch, stores: readonly Store[], varies: Variance) {
    const { kernel } = batch;
    const { lanes, period, size } = batch.layout;
    const codesOf = (some: readonly Store[]): Node[] => some.map((store) => codeOf(lanes, store));
    this.#batch = batch;
    this.#own = stores.filter((store) => !isShared(store, varies));
    this.#common = stores.filter((store) => isShared(store, varies));
    this.#leaves = lanes.inputsOf(codesOf(stores));
    this.searches = new Map(
      searchesFor(reductionsOf(stores.map(({ code }) => code))).map((search) => [
        search,
        kernel.array(`${search}ByRun`, batch.runSlots + batch.width),
      ]),
    );
    for (const [search, array] of this.searches) batch.arrays.set(lanes.found(search).word, array);
    const commonCodes = codesOf(this.#common).filter(({ op }) => op !== "const");
    const shared = lanes.sharedBy(codesOf(this.#own));
    batch.reserve(this.#leaves, [...shared, ...commonCodes]);
    this.#scattered = new Map(
      this.#own
        .filter(({ place }) => !period.strips.has(place))
        .map((store) => [
          store,
          kernel.array(variableName(`${store.place.name ?? "piece"}_codes`), size),
        ]),
    );
    const widths = this.#own.map((store) =>
      this.#scattered.has(store) ? 32 : laneBitsFor(2 ** store.place.width - 1),
    );
    this.#encode = batch.compile(codesOf(this.#own), shared, widths);
    this.#perRun = [...new Set([...commonCodes, ...shared])];
    this.#early = commonCodes.filter((code) => reachable(shared).includes(code));
    batch.settle(this.#perRun);
  }

  /** After the searches: computes what each run shares, and stores that. */
  share(): void {
    const batch = this.#batch;
    const { run, lanes } = batch.layout;
    batch.gather(this.#leaves);
    batch.share(this.#early);
    batch.share(this.#perRun, this.#early);
    if (this.#common.length === 0) return;
    batch.each("run", run, (place, distance) => {
      for (const store of this.#common)
        this.#write(store, place, batch.arrays.get(codeOf(lanes, store)), distance.over(run));
    });
  }

  /** Then stores each value's own codes. */
  storeCodes(): void {
    const joined = new Map<string, Lanes>();
    this.#batch.steps((group) =>
      this.#encode(group).forEach((codes, at) => this.#store(group, at, codes, joined)),
    );
    if (this.#scattered.size === 0) return;
    this.#batch.eachValue((place, distance) => {
      for (const [store, codes] of this.#scattered) this.#write(store, place, codes, distance);
    });
  }

  /** Strips that share their bytes wait in `joined`, and are stored with the last of them. */
  #store(group: Group, index: number, codes: Lanes, joined: Map<string, Lanes>): void {
    const { frame, layout } = this.#batch;
    const store = this.#own[index]!;
    const array = this.#scattered.get(store);
    if (array) {
      for (let register = 0; register < registersOf(codes); register++)
        group.body.store(array, group.distance(register), codes.vector(register));
      return;
    }
    const { place } = store;
    const all = layout.period.strips.get(place)!.slice(0, layout.period.length / STRIP);
    const { storage, phase, byte } = all[group.index]!;
    if (storage)
      return storeGroup(frame, storage, locatorOf(group.strips(place), place.width), [codes]);
    const sorted = asSorted(all[group.index]!, place.width);
    if (sorted) {
      const [moved] = frame.printBuilt([frame.reordered(codes, true)], ([run]) => [
        shuffle(run!, sorted.lanes),
      ]);
      const locate = locatorOf(group.strips(place), place.width);
      return storeGroup(frame, sorted.storage, locate, [frame.reordered(moved!, false)]);
    }
    const key = `${index} ${byte}`;
    const earlier = joined.get(key);
    const [bytes] = frame.printBuilt([codes, ...(earlier ? [earlier] : [])], ([next, rest]) => [
      rest ? make("or", rest, shift("shl", next!, phase!)) : shift("shl", next!, phase!),
    ]);
    if (all.findLastIndex((strip) => strip.byte === byte) === group.index)
      return storeGroup(frame, BYTES, locatorOf(group.strips(place), 8), [bytes!]);
    const kept = frame.keep("earlier", bytes!.vector(0));
    joined.set(key, { bits: 8, vector: () => kept });
  }

  #write(store: Store, place: Place, codes: Buffer | undefined, index: Linear): void {
    const { kernel, layout } = this.#batch;
    const { tensor, width } = store.place;
    const code = codes
      ? kernel.load(codes, index).atMost(2n ** BigInt(width) - 1n)
      : kernel.number(codeOf(layout.lanes, store).lo).word();
    writeBits(
      kernel,
      kernel.tensors.get(tensor)!,
      kernel.at(place).address(store.place),
      width,
      code,
    );
  }
}
