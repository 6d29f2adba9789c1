/** Moves codes into and out of the bytes or words that hold several of them. */
import { natural, type Natural } from "../ir/natural.ts";
import { WORD_BITS } from "../ir/node.ts";
import { bitOffset, type Storage } from "../model/storage.ts";

export function unitsHolding(storage: Storage, count: number, unitBits: number): number {
  return Math.ceil((count * storage.storedBits) / unitBits);
}

/** Bits of the neighbours may remain above each code, since converters ignore them. */
export function unpackCodes(
  storage: Storage,
  units: readonly Natural[],
  unitBits: number,
  count: number,
): Natural[] {
  return Array.from({ length: count }, (_, index) => {
    const start = bitOffset(storage, index);
    const first = Math.floor(start / unitBits);
    const last = Math.floor((start + storage.codeBits - 1) / unitBits);
    return units
      .slice(first, last + 1)
      .map((unit, at) => unit.shl((first + at) * unitBits - start).low(32))
      .reduce((code, part) => code.or(part));
  });
}

/** A unit narrower than a word may have bits set above its width, which storing it drops. */
export function packCodes(
  storage: Storage,
  codes: readonly Natural[],
  unitBits: number,
): Natural[] {
  return Array.from({ length: unitsHolding(storage, codes.length, unitBits) }, (_, unit) =>
    codes.reduce(
      (packed, code, index) => {
        const start = bitOffset(storage, index) - unit * unitBits;
        const overlaps = start < unitBits && start + storage.codeBits > 0;
        return overlaps ? packed.or(code.shl(start).low(32)) : packed;
      },
      natural(codes[0]!.graph, 0),
    ),
  );
}

/** Whether a vector form holds these codes packed, rather than one to a lane. */
export function isInWords(side: Storage): boolean {
  return side.storedBits < WORD_BITS;
}
