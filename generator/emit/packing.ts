/** Prints the moves between codes and the bytes or words that hold several of them. */
import { packCodes, unitsHolding, unpackCodes } from "../algorithms/packing.ts";
import { Graph } from "../ir/graph.ts";
import { input, type Natural } from "../ir/natural.ts";
import { finish, type Program } from "../ir/program.ts";
import { elementsFilling, type Storage } from "../model/storage.ts";
import type { Body } from "../print/syntax.ts";
import { offset, times, type Sides } from "./plan.ts";

export type Printer = (program: Program) => Body;

function expressions(print: Printer, values: readonly Natural[]): string[] {
  return values.map((value) => print(finish(value.graph, value.words(1))).results[0]!);
}

/** An expression for each code, given one for each unit. */
export function unpacking(
  print: Printer,
  storage: Storage,
  count: number,
  unitBits: number,
  unit: (index: number) => string,
): string[] {
  const graph = new Graph();
  const unitCount = unitsHolding(storage, count, unitBits);
  const units = times(unitCount, (index) => input(graph, unit(index), unitBits));
  return expressions(print, unpackCodes(storage, units, unitBits, count));
}

/** An expression for each unit, given one for each code. */
export function packing(
  print: Printer,
  storage: Storage,
  codes: readonly string[],
  unitBits: number,
): string[] {
  const graph = new Graph();
  const inputs = codes.map((code) => input(graph, code, storage.codeBits));
  return expressions(print, packCodes(storage, inputs, unitBits));
}

const ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];

/** How a language reads, converts and writes within an array loop whose element index is `i`. */
export interface LoopSyntax {
  readonly print: Printer;
  readByte(at: string): string;
  writeByte(at: string, value: string): string;
  /** The source element, as arguments to the converter. */
  read(index: string): string;
  convert(code: string, index: string): string;
  declare(name: string, value: string): string;
  /** A statement that converts a code and stores it in an unpacked destination. */
  write(index: string, code: string): string;
}

/** One pass of an array loop: the fewest elements that start and end on a byte on both sides. */
export interface Group {
  readonly size: number;
  /** The byte cursors of the packed sides, and how far each moves. */
  readonly cursors: readonly { readonly name: string; readonly step: number }[];
  readonly statements: readonly string[];
}

export function groupOf({ from, to }: Sides, syntax: LoopSyntax, fewest = 1): Group {
  const size = Math.max(fewest, elementsFilling(from, 8), elementsFilling(to, 8));
  const indices = times(size, (lane) => offset("i", lane));
  const codes = from.isPacked
    ? unpacking(syntax.print, from, size, 8, (byte) => syntax.readByte(offset("read", byte)))
    : indices.map((index) => syntax.read(index));
  const cursors = Object.entries({ read: from, written: to })
    .filter(([, side]) => side.isPacked)
    .map(([name, side]) => ({ name, step: unitsHolding(side, size, 8) }));
  if (!to.isPacked) {
    return { size, cursors, statements: codes.map((code, at) => syntax.write(indices[at]!, code)) };
  }

  const names = ORDINALS.slice(0, size);
  const statements = [
    ...names.map((name, at) => syntax.declare(name, syntax.convert(codes[at]!, indices[at]!))),
    ...packing(syntax.print, to, names, 8).map((value, byte) =>
      syntax.writeByte(offset("written", byte), value),
    ),
  ];
  return { size, cursors, statements };
}
