/** Moves a group of elements between memory and lanes. No byte outside the group is touched. */
import { laneBitsOf } from "../../algorithms/simd/kernel.ts";
import { packRuns, unpackRuns } from "../../algorithms/simd/packing.ts";
import { named } from "../../ir/simd/vector.ts";
import { registersOf, type Lanes, type SimdFrame } from "../../machines/frame.ts";
import { PART_BYTES, type Address } from "../../machines/instruction-set.ts";
import type { Storage } from "../../model/storage.ts";

/** Gives the address of one of a group's elements, which starts a part of a register. */
export type Locator = (element: number) => Address;

export function inARow(pointer: string, { storedBits }: Storage, first = 0): Locator {
  return (element) => ({ pointer, offset: ((first + element) * storedBits) / 8 });
}

/** The bytes of memory behind each part of a register, and where those of one register lie. */
function partsOf(
  frame: SimdFrame,
  storage: Storage,
  locate: Locator,
): { bytes: number; of(register: number): Address[] } {
  const elements = (8 * PART_BYTES) / (storage.isPacked ? laneBitsOf(storage) : storage.storedBits);
  return {
    bytes: (elements * storage.storedBits) / 8,
    of: (register) =>
      Array.from({ length: frame.parts }, (_, part) =>
        locate((register * frame.parts + part) * elements),
      ),
  };
}

/** One set of lanes for each word of the codes. */
export function loadGroup(
  frame: SimdFrame,
  storage: Storage,
  locate: Locator,
  name = "bits",
): Lanes[] {
  const { machine } = frame;
  const { bytes, of } = partsOf(frame, storage, locate);
  const loaded = frame.bound(storage.isPacked ? "packed" : name, laneBitsOf(storage), (at) =>
    machine.load(of(at), bytes),
  );
  if (storage.unitBits === 64) {
    const words = (word: number) => (at: number) =>
      machine.dealt(machine.deal(word, loaded.vector(2 * at), loaded.vector(2 * at + 1)));
    return [frame.bound("low", 32, words(0)), frame.bound("high", 32, words(1))];
  }
  const codes = storage.isPacked
    ? frame.printBuilt([loaded], ([run]) => [named(name, unpackRuns(storage, run!))])[0]!
    : loaded;
  return [frame.reordered(codes, false)];
}

/** Takes lanes of `laneBitsOf(storage)`, one set for each word of the codes. */
export function storeGroup(
  frame: SimdFrame,
  storage: Storage,
  locate: Locator,
  [codes, highWords]: readonly Lanes[],
): void {
  const { bytes, of } = partsOf(frame, storage, locate);
  const ordered = frame.reordered(codes!, true);
  const once = (name: string, { bits, vector }: Lanes): Lanes => frame.bound(name, bits, vector);
  if (highWords) {
    const [low, high] = [once("storedLow", ordered), once("storedHigh", highWords)];
    for (let at = 0; at < registersOf(low); at++) {
      const pairs = frame.machine.interleave(low.vector(at), high.vector(at));
      pairs.forEach((value, half) => frame.store(of(2 * at + half), bytes, value));
    }
    return;
  }
  const stored = storage.isPacked
    ? frame.printBuilt([once("codes", ordered)], ([lanes]) => [packRuns(storage, lanes!)])[0]!
    : ordered;
  for (let at = 0; at < registersOf(stored); at++) frame.store(of(at), bytes, stored.vector(at));
}
