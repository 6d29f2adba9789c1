/** The shape of vector forms in WGSL and CUDA: narrow sides in words, wide ones a lane each. */
import { isInWords, unitsHolding } from "../algorithms/packing.ts";
import { WORD_BITS } from "../ir/node.ts";
import type { Side } from "./plan.ts";

export function wordsHolding(side: Side, width: number): number {
  return unitsHolding(side, width, WORD_BITS);
}

/** The end of a vector form's comment. */
export function vectorSummary(from: Side, to: Side, width: number): string {
  const packed = [from, to].filter(isInWords).map((side) => {
    const order = side.highFirst ? "the first at the top of the low byte" : "the first lowest";
    return ` Each ${side.name} takes ${side.storedBits} bits of a word, ${order}.`;
  });
  return width === 1 ? "on one element." : `on ${width} elements.${[...new Set(packed)].join("")}`;
}
