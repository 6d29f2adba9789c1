/** Reads and replaces one element of an array of 32-bit words, given its index. */
import { Graph } from "../ir/graph.ts";
import { input, natural, type Natural } from "../ir/natural.ts";
import { WORD_BITS } from "../ir/node.ts";
import { finish, type Program } from "../ir/program.ts";
import { ones } from "../model/format.ts";
import { elementsFilling, type Storage } from "../model/storage.ts";

const WORD_SHIFT = Math.log2(WORD_BITS);

export function straddlesWords({ storedBits }: Storage): boolean {
  return WORD_BITS % storedBits !== 0;
}

function scaled(value: Natural, factor: number): Natural {
  const shift = Math.log2(factor);
  return Number.isInteger(shift) ? value.shl(shift) : value.times(factor);
}

/** Elements start on a word again after each group, so `index * bits` never has to fit a word. */
function locate(storage: Storage, index: Natural): { groupStart: Natural; offset: Natural } {
  const size = elementsFilling(storage, WORD_BITS);
  const sizeBits = Math.log2(size);
  return {
    groupStart: scaled(index.shr(sizeBits), (size * storage.storedBits) / WORD_BITS),
    offset: scaled(index.low(sizeBits), storage.storedBits),
  };
}

/** Where an element's lowest bit lies in the first byte or word that it covers. */
export function shiftOf(storage: Storage, index: Natural, unitBits = WORD_BITS): Natural {
  // A product wraps, which leaves its low bits as they are.
  const lane = straddlesWords(storage)
    ? index
    : index.low(Math.log2(elementsFilling(storage, unitBits)));
  const shift = scaled(lane, storage.storedBits).low(Math.log2(unitBits));
  return (storage.highFirst ? shift.xor(8 - storage.storedBits) : shift).named("shift");
}

/** Takes `index`; gives the index of the word that holds the element's first or last bit. */
export function wordIndexProgram(storage: Storage, end: "first" | "last"): Program {
  const graph = new Graph();
  const { groupStart, offset } = locate(storage, input(graph, "index"));
  const bit = offset.plus(end === "first" ? 0 : storage.storedBits - 1);
  return finish(graph, groupStart.plus(bit.shr(WORD_SHIFT)).words(1));
}

function wordInputs(graph: Graph, storage: Storage): Natural[] {
  const names = straddlesWords(storage) ? ["words.x", "words.y"] : ["word"];
  return names.map((name) => input(graph, name));
}

/** Takes `word`, or `words` where elements straddle; then `index`. */
export function getProgram(storage: Storage): Program {
  const graph = new Graph();
  const [first, last] = wordInputs(graph, storage);
  const shift = shiftOf(storage, input(graph, "index"));
  // Two shifts, since one by 32 is not defined.
  const rest =
    last
      ?.shl(1)
      .low(WORD_BITS)
      .shl(shift.below(WORD_BITS - 1))
      .low(WORD_BITS) ?? 0;
  return finish(graph, first!.shr(shift).or(rest).low(storage.codeBits).words(1));
}

/** Takes the inputs of `getProgram` and `code`; gives each word with the element replaced. */
export function setProgram(storage: Storage): Program {
  const graph = new Graph();
  const words = wordInputs(graph, storage);
  const shift = shiftOf(storage, input(graph, "index"));
  const code = input(graph, "code").low(storage.codeBits).named("clean");
  const placed = (value: Natural, word: number): Natural =>
    word === 0 ? value.shl(shift).low(WORD_BITS) : value.shr(1).shr(shift.below(WORD_BITS - 1));
  const slot = natural(graph, ones(storage.storedBits));
  const results = words.map((word, at) => {
    const others = word.and(placed(slot, at).xor(ones(WORD_BITS)));
    return others.named(at === 0 ? "others" : "laterOthers").or(placed(code, at));
  });
  return finish(
    graph,
    results.flatMap((result) => result.words(1)),
  );
}
