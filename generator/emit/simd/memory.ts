/** Moves a group of elements between memory and lanes. No byte outside the group is touched. */
import { laneBitsOf } from "../../algorithms/simd/kernel.ts";
import { packRuns, unpackRuns } from "../../algorithms/simd/packing.ts";
import { named } from "../../ir/simd/vector.ts";
import {
  PART_BYTES,
  printBuilt,
  registersOf,
  type Lanes,
  type SimdFrame,
} from "../../print/simd.ts";
import type { Side } from "../plan.ts";

/** The bytes of memory behind each part of a register, and behind the whole of one. */
function spanOf(frame: SimdFrame, side: Side): { part: number; register: number } {
  const part = side.isPacked ? (PART_BYTES * side.storedBits) / laneBitsOf(side) : PART_BYTES;
  return { part, register: (part * frame.groupSize) / PART_BYTES };
}

/** One set of lanes for each word of the source's codes. */
export function loadGroup(frame: SimdFrame, side: Side): Lanes[] {
  const { part, register } = spanOf(frame, side);
  const name = side.isPacked ? "packed" : "bits";
  const loaded = frame.bound(name, laneBitsOf(side), (at) => frame.load(at * register, part));
  if (side.isWide) {
    const words = (word: number) => (at: number) =>
      frame.wordsOfPairs(word, loaded.vector(2 * at), loaded.vector(2 * at + 1));
    return [frame.bound("low", 32, words(0)), frame.bound("high", 32, words(1))];
  }
  const codes = side.isPacked
    ? printBuilt(frame, [loaded], ([run]) => [named("bits", unpackRuns(side, run!))])[0]!
    : loaded;
  return [frame.reordered(codes, false)];
}

/** Takes lanes of `laneBitsOf(side)`, one set for each word of the target's codes. */
export function storeGroup(
  frame: SimdFrame,
  side: Side,
  [codes, highWords]: readonly Lanes[],
): void {
  const { part, register } = spanOf(frame, side);
  const ordered = frame.reordered(codes!, true);
  const once = (name: string, { bits, vector }: Lanes): Lanes => frame.bound(name, bits, vector);
  if (highWords) {
    const [low, high] = [once("storedLow", ordered), once("storedHigh", highWords)];
    for (let at = 0; at < registersOf(low); at++) {
      const pairs = frame.pairsOfWords(low.vector(at), high.vector(at));
      pairs.forEach((value, half) => frame.store((2 * at + half) * register, part, value));
    }
    return;
  }
  const stored = side.isPacked
    ? printBuilt(frame, [once("codes", ordered)], ([lanes]) => [packRuns(side, lanes!)])[0]!
    : ordered;
  for (let at = 0; at < registersOf(stored); at++)
    frame.store(at * register, part, stored.vector(at));
}
