/**
 * Reads and writes one element among the bytes or words that hold it. Each program takes those
 * units, and the low bits of the element's index. An array may outgrow 32-bit indices, so finding
 * the units is left to its language.
 */
import { Graph } from "../ir/graph.ts";
import { input, natural, type Natural } from "../ir/natural.ts";
import { WORD_BITS } from "../ir/node.ts";
import { finish, type Program } from "../ir/program.ts";
import { ones } from "../model/format.ts";
import { bitOffset, elementsFilling, type Storage } from "../model/storage.ts";
import { shiftOf } from "./element.ts";

/** The expressions for a program's inputs. */
export interface Place {
  readonly index: string;
  readonly unitBits: number;
  /** As many as any element covers. One that covers fewer has its last unit twice. */
  readonly units: readonly string[];
}

/** The fewest and the most units that an element covers. */
export function unitsCovered(storage: Storage, unitBits: number): [fewest: number, most: number] {
  const counts = Array.from({ length: elementsFilling(storage, unitBits) }, (_, index) =>
    Math.ceil(((bitOffset(storage, index) % unitBits) + storage.storedBits) / unitBits),
  );
  return [Math.min(...counts), Math.max(...counts)];
}

function inputsOf(storage: Storage, place: Place): { shift: Natural; units: Natural[] } {
  const graph = new Graph();
  return {
    shift: shiftOf(storage, input(graph, place.index), place.unitBits),
    units: place.units.map((unit) => input(graph, unit, place.unitBits)),
  };
}

function programOf(results: readonly Natural[]): Program {
  const words = results.flatMap((result) => result.low(WORD_BITS).words(1));
  return finish(results[0]!.graph, words);
}

/** Bits of the neighbours may remain above the code, since converters ignore them. */
export function readProgram(storage: Storage, place: Place): Program {
  const { shift, units } = inputsOf(storage, place);
  const window = units.reduce((sum, unit, at) => sum.or(unit.shl(at * place.unitBits)));
  return programOf([window.shr(shift)]);
}

function placed(storage: Storage, shift: Natural): Natural {
  return input(shift.graph, "code", storage.codeBits).shl(shift).named("placed");
}

/** Also takes `code`. Gives each unit with the element replaced, to be stored before the next is read. */
export function replaceProgram(storage: Storage, place: Place): Program {
  const { shift, units } = inputsOf(storage, place);
  const slot = natural(shift.graph, ones(storage.storedBits)).shl(shift).named("slot");
  const code = placed(storage, shift);
  return programOf(
    units.map((unit, at) => {
      const part = (value: Natural): Natural => value.shr(at * place.unitBits).low(WORD_BITS);
      return unit.and(part(slot).xor(ones(place.unitBits))).or(part(code));
    }),
  );
}

/**
 * Also takes `code`, which follows those already written. Gives each unit, with zeros after the
 * element, to be stored last first. A unit that the element starts is not read.
 */
export function appendProgram(storage: Storage, place: Place): Program {
  const { shift, units } = inputsOf(storage, place);
  const startsUnit = shift.equals(bitOffset(storage, 0));
  const earlier = startsUnit.select(0, units[0]!).named("earlier");
  const code = placed(storage, shift);
  return programOf(
    units.map((_, at) => (at === 0 ? earlier.or(code) : code.shr(at * place.unitBits))),
  );
}
