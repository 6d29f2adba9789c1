/** Moves narrow codes into the bytes of registers, and bytes from one register to another. */
import { packCodes, unpackCodes } from "../../algorithms/packing.ts";
import { natural, type Natural } from "../../ir/natural.ts";
import { WORD_BITS, WORD_MAX } from "../../ir/node.ts";
import { BYTE, ones } from "../../model/format.ts";
import { bitOffset, storageOf, type Storage } from "../../model/storage.ts";
import { execute, repeated } from "./operations.ts";

/** Codes of at most eight bits, as they lie in words. */
export interface Codes {
  readonly words: readonly Natural[];
  readonly storage: Storage;
  readonly count: number;
}

export interface Byte {
  readonly word: Natural;
  readonly at: number;
  /** Whether its top bit is taken eight times, in its place. */
  readonly fills?: boolean;
}

/** A number stands for itself. Where there is nothing, any byte will do. */
export type Part = Byte | number | undefined;

export function eachLane<Item>({ count }: Codes, item: (lane: number) => Item): Item[] {
  return Array.from({ length: count }, (_, lane) => item(lane));
}

/** The word that holds a code's lowest bit, and that bit's place in it. */
export function placeOf({ words, storage }: Codes, lane: number): { word: Natural; bit: number } {
  const offset = bitOffset(storage, lane);
  return { word: words[Math.floor(offset / WORD_BITS)]!, bit: offset % WORD_BITS };
}

export function masked(word: Natural, mask: bigint, flip: bigint): Natural {
  const isWhole = (word.word.mask & ~Number(mask)) === 0;
  return isWhole || flip === 0n
    ? word.and(mask).xor(flip)
    : execute("maskAndFlip", word, mask, flip);
}

/** The same codes, laid out so that none straddles a byte. */
export function withinBytes(codes: Codes): Codes {
  const { words, storage, count } = codes;
  if (8 % storage.storedBits === 0) return codes;
  const bytes = { ...storageOf(BYTE, "padded"), codeBits: storage.codeBits };
  const apart = unpackCodes(storage, words, WORD_BITS, count);
  const spread = packCodes(
    bytes,
    apart.map((code) => code.low(storage.codeBits)),
    WORD_BITS,
  );
  return { words: spread.map((word) => word.named("spread")), storage: bytes, count };
}

/** Each code alone in a byte: xor `flip`, and then moved up by `raise`. */
export function codeBytes(given: Codes, flip = 0, raise = 0): Byte[] {
  const codes = withinBytes(given);
  const [mask, flips] = [ones(codes.storage.codeBits), BigInt(flip)].map((bits) =>
    repeated(bits << BigInt(raise), 8),
  );
  return eachLane(codes, (lane) => {
    const { word, bit } = placeOf(codes, lane);
    const moved = word.shl(raise - (bit % 8)).low(WORD_BITS);
    return { word: masked(moved, mask!, flips!).named("codeBytes"), at: bit >> 3 };
  });
}

export function changed(bytes: readonly Byte[], change: (word: Natural) => Natural): Byte[] {
  return bytes.map(({ word, at }) => ({ word: change(word), at }));
}

const isByte = (part: Part): part is Byte => typeof part === "object";

/** One word from up to four parts, the lowest first. One of them, at least, is a register's. */
export function gather(parts: readonly Part[]): Natural {
  const bytes = parts.filter(isByte);
  const { graph } = bytes[0]!.word;
  const constants = [...new Set(parts.filter((part) => typeof part === "number"))];
  const pool = constants.reduce((sum, byte, at) => sum | (BigInt(byte) << BigInt(8 * at)), 0n);
  const registers = [...new Map(bytes.map(({ word }) => [word.word, word])).values()];
  const sources = [...registers, ...(constants.length > 0 ? [natural(graph, pool)] : [])];

  if (sources.length > 2) {
    const isEarly = (part: Part): part is Byte =>
      isByte(part) && sources.slice(0, 2).some(({ word }) => word === part.word.word);
    const early = gather(parts.map((part) => (isEarly(part) ? part : undefined)));
    return gather(parts.map((part, at) => (isEarly(part) ? { word: early, at } : part)));
  }
  const selectors = parts.map((part, at) => {
    if (!isByte(part)) return part === undefined ? at : 4 + constants.indexOf(part);
    const source = sources.findIndex(({ word }) => word === part.word.word);
    return 4 * source + part.at + (part.fills ? 8 : 0);
  });
  if (selectors.every((selector, at) => selector === at)) return sources[0]!;
  const nibbles = selectors.reduce((sum, selector, at) => sum | (selector << (4 * at)), 0);
  return execute("permute", sources[0]!, sources[1] ?? 0, BigInt(nibbles & WORD_MAX));
}

/** Words from a run of parts. What follows the last part in its word may be anything. */
export function wordsOf(parts: readonly Part[]): Natural[] {
  return Array.from({ length: Math.ceil(parts.length / 4) }, (_, word) =>
    gather(parts.slice(4 * word, 4 * word + 4)),
  );
}
