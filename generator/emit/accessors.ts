/** What the languages' functions on one element of a packed array have in common. */
import { unitsCovered, type Place } from "../algorithms/packed.ts";
import type { Program } from "../ir/program.ts";
import type { Printer } from "./packing.ts";
import { offset, times, type Side } from "./plan.ts";

export interface AccessorSyntax {
  readonly print: Printer;
  /** Holds at least the low bits of the element's index. */
  readonly index: string;
  byte(at: string): string;
}

/** In snake_case. */
export function accessorName(verb: string, { highFirst, codeBits }: Side): string {
  return `${verb}_${highFirst ? "high_first" : "dense"}${codeBits}`;
}

/** The template finds the element's bytes: `at` is the first, and `last` the last where their number varies. */
export function accessorContext(
  side: Side,
  build: (side: Side, place: Place) => Program,
  { print, index, byte }: AccessorSyntax,
): { stores: { at: string; value: string }[] } & Record<string, unknown> {
  const [fewest, most] = unitsCovered(side, 8);
  const places = [...times(fewest, (at) => offset("at", at)), ...(most > fewest ? ["last"] : [])];
  const body = print(build(side, { index, unitBits: 8, units: places.map(byte) }));
  return {
    ...body,
    bits: side.storedBits,
    lastBit: most > fewest && side.storedBits - 1,
    stores: body.results.map((value, at) => ({ at: places[at]!, value })),
  };
}
