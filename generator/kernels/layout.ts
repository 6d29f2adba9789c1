/** Who writes each byte of a record. Every address there is known when generating. */
import { boundsByPlace, startOf } from "../model/formula/bounds.ts";
import { recordBytes, type Formula, type Store } from "../model/formula/formula.ts";
import type { Read, Tensor } from "../model/formula/term.ts";

/** The distance of a field's lowest bit from its record's start, for each `i`. It must need no data. */
export function startsOf(formula: Formula, read: Read): number[] {
  return boundsByPlace(formula).map((of) => startOf(read, of).lo);
}

export function bytesCovered(start: number, width: number): number[] {
  const first = start >> 3;
  return Array.from({ length: ((start + width - 1) >> 3) - first + 1 }, (_, at) => first + at);
}

export interface Writer {
  readonly store: Store;
  readonly i: number;
}

/** For each byte of each tensor's part of a record. */
export function writersOf(formula: Formula): Map<Tensor, Writer[][]> {
  const writers = new Map(
    formula.tensors.map((tensor) => [
      tensor,
      Array.from({ length: recordBytes(tensor) }, (): Writer[] => []),
    ]),
  );
  for (const store of formula.quantizer!.stores) {
    const { tensor, width } = store.place;
    for (const [i, start] of startsOf(formula, store.place).entries()) {
      for (const byte of bytesCovered(start, width)) writers.get(tensor)![byte]?.push({ store, i });
    }
  }
  return writers;
}

export function fillsBytes(formula: Formula, { place }: Store): boolean {
  return place.width % 8 === 0 && startsOf(formula, place).every((start) => start % 8 === 0);
}
