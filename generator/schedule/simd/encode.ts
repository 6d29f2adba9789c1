/** The SIMD schedule for quantising records. */
import { leastCommonMultiple, type Linear } from "../../ir/linear.ts";
import type { Buffer, Node } from "../../ir/node.ts";
import { reachable } from "../../ir/program.ts";
import { laneBitsFor, make, shift } from "../../ir/simd/vector.ts";
import { writeBits } from "../../kernels/bits.ts";
import { isShared } from "../../kernels/encode.ts";
import { BlockKernel, type Dialect, type Place } from "../../kernels/frame.ts";
import { writersOf } from "../../kernels/layout.ts";
import { searchesFor } from "../../kernels/reduce.ts";
import { varianceWithin } from "../../kernels/runs.ts";
import { registersOf, SimdFrame, type Lanes } from "../../machines/frame.ts";
import type { Address, InstructionSet } from "../../machines/instruction-set.ts";
import type { RecordFormula, Store } from "../../model/formula/formula.ts";
import { needsData, reductionsOf, type Read } from "../../model/formula/term.ts";
import { variableName } from "../../model/names.ts";
import { clearRecords, isSetWhole, recordsParameter } from "../serial.ts";
import { Batch, batchSize, type SimdKernel } from "./batch.ts";
import { inBatches } from "./decode.ts";
import { NO_FIELDS } from "./fields.ts";
import { LaneGraph } from "./lanes.ts";
import { storeGroup } from "./memory.ts";
import { searchRuns } from "./search.ts";
import { BYTES, locatorOf, periodOf, STRIP, type Period } from "./strips.ts";

/** Keeps the fields whose strips a step can store whole: no byte of theirs has a writer in another step, or in another part. */
function storable(formula: RecordFormula, parts: number, { length, strips }: Period): Period {
  const writers = [...writersOf(formula).values()].flat();
  const isExclusive = (read: Read): boolean =>
    writers.every(
      (all) =>
        all.every(({ store }) => store.place !== read) ||
        all.every(
          ({ store, i }) =>
            store.place === read &&
            (length % formula.extent === 0 ||
              Math.floor(i / length) === Math.floor(all[0]!.i / length)),
        ),
    );
  const kept = [...strips].filter(([read, all]) => {
    const areApart = all.every((a) =>
      all.every(
        (b) =>
          a === b ||
          a.byte + a.bytes <= b.byte ||
          b.byte + b.bytes <= a.byte ||
          (a.byte === b.byte && !a.storage && !b.storage),
      ),
    );
    return (
      all.length === (length * parts) / STRIP &&
      areApart &&
      isExclusive(read) &&
      all.every(({ storage, phase }) => storage ?? phase !== undefined)
    );
  });
  return { length, strips: new Map(kept), patterns: new Map() };
}

/** Takes what the serial kernel does. Gives nothing where groups do not fill registers, a reduction is of more than `x`, or lanes would need scalar code. */
export function simdEncoder(
  formula: RecordFormula,
  dialect: Dialect,
  machine: InstructionSet,
): SimdKernel | undefined {
  const kernel = new BlockKernel(formula, "quantize", dialect);
  const frame = new SimdFrame(machine);
  const { group, stores } = formula.quantizer!;
  const { values: run } = group as { values: number };
  const reductions = reductionsOf(stores.map(({ code }) => code));
  if (reductions.some(({ operand }) => operand)) return undefined;
  const varies = varianceWithin(formula, run);
  const own = stores.filter((store) => !isShared(store, varies));
  const period =
    run % (frame.groupSize / 4) === 0 &&
    periodOf(
      formula,
      own.map(({ place }) => place),
      frame.parts,
      run,
      (found) => storable(formula, frame.parts, found),
    );
  if (!period) return undefined;

  const lanes = new LaneGraph(formula, frame.unit, varies);
  const codeOf = (store: Store): Node => lanes.at.word(store.code).low(store.place.width).word;
  const leaves = lanes.inputsOf(stores.map(codeOf));
  const gathered = leaves.flatMap((node) =>
    [lanes.leaves.get(node)!].flatMap((leaf) =>
      leaf.kind === "gathered" ? { node, ...leaf } : [],
    ),
  );
  if (gathered.some(({ term }) => needsData([term]))) return undefined;

  const unit = leastCommonMultiple(period.length * frame.parts, formula.extent);
  const batch = new Batch(kernel, frame, {
    lanes,
    period,
    fields: NO_FIELDS,
    run,
    size: batchSize(frame, "quantize", run, unit),
  });
  const searches = new Map(
    searchesFor(reductions).map((search) => [
      search,
      kernel.array(`${search}ByRun`, batch.runSlots + batch.width),
    ]),
  );
  for (const [search, array] of searches) batch.arrays.set(lanes.found(search).word, array);
  const sharedCodes = stores
    .filter((store) => !own.includes(store))
    .map(codeOf)
    .filter(({ op }) => op !== "const");
  const shared = lanes.sharedBy(own.map(codeOf));
  for (const node of [...gathered.map((leaf) => leaf.node), ...shared, ...sharedCodes])
    batch.reserve(node);

  const scattered = new Map(
    own
      .filter(({ place }) => !period.strips.has(place))
      .map((store) => [
        store,
        kernel.array(variableName(`${store.place.name ?? "piece"}_codes`), batch.layout.size),
      ]),
  );
  const widths = own.map((store) =>
    scattered.has(store) ? 32 : laneBitsFor(2 ** store.place.width - 1),
  );
  const encode = batch.compile(own.map(codeOf), shared, widths);
  const write = (store: Store, place: Place, codes: Buffer | undefined, index: Linear): void => {
    const { tensor, width } = store.place;
    const at = kernel.at(place);
    const code = codes
      ? kernel.load(codes, index).atMost(2n ** BigInt(width) - 1n)
      : kernel.number(codeOf(store).lo).word();
    writeBits(kernel, kernel.tensors.get(tensor)!, at.address(store.place), width, code);
  };

  const zero = kernel.number(0);
  const isWhole = isSetWhole(kernel);
  const perRun = [...new Set([...sharedCodes, ...shared])];
  // A code that the rest is made from gets a loop of its own, since short chains overlap better.
  const early = sharedCodes.filter((code) => reachable(shared).includes(code));
  batch.settle(perRun);
  inBatches(batch, zero, zero, recordsParameter(kernel).times(formula.extent), () => {
    clearRecords(
      kernel,
      batch.first.outer,
      batch.count.over(formula.extent),
      (store) => period.strips.has(store.place as Read) || isWhole(store),
    );
    batch.gather(leaves);
    searchRuns(batch, searches);
    batch.share(early);
    batch.share(perRun, early);
    if (own.length < stores.length) {
      batch.each("run", run, (place, distance) => {
        for (const store of stores.filter((each) => !own.includes(each)))
          write(store, place, batch.arrays.get(codeOf(store)), distance.over(run));
      });
    }

    // Strips that share their bytes are joined, and stored with the last of them.
    const joined = new Map<string, Lanes>();
    batch.steps((part) =>
      encode(part).forEach((codes, at) => {
        const store = own[at]!;
        const array = scattered.get(store);
        if (array) {
          for (let register = 0; register < registersOf(codes); register++)
            part.body.store(array, part.distance(register), codes.vector(register));
          return;
        }
        const all = period.strips.get(store.place)!.slice(0, period.length / STRIP);
        const { storage, phase, byte } = all[part.index]!;
        const addresses = (): Address[] => part.strips(store.place);
        if (storage)
          return storeGroup(frame, storage, locatorOf(addresses(), store.place.width), [codes]);
        const key = `${at} ${byte}`;
        const earlier = joined.get(key);
        const [bytes] = frame.printBuilt([codes, ...(earlier ? [earlier] : [])], ([next, rest]) => [
          rest ? make("or", rest, shift("shl", next!, phase!)) : shift("shl", next!, phase!),
        ]);
        if (all.findLastIndex((strip) => strip.byte === byte) === part.index)
          return storeGroup(frame, BYTES, locatorOf(addresses(), 8), [bytes!]);
        const kept = frame.keep("earlier", bytes!.vector(0));
        joined.set(key, { bits: 8, vector: () => kept });
      }),
    );
    if (scattered.size > 0) {
      batch.eachValue((place, distance) => {
        for (const [store, codes] of scattered) write(store, place, codes, distance);
      });
    }
  });
  return { function: kernel.finish(), frame, records: unit / formula.extent };
}
