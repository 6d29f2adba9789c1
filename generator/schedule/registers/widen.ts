/**
 * Turns narrow codes into results of 8, 16 or 32 bits, a register at a time. A technique looks only
 * at the table of results, so any format gets whichever is cheapest for it.
 */
import { Graph } from "../../ir/graph.ts";
import { input, type Natural } from "../../ir/natural.ts";
import { WORD_BITS } from "../../ir/node.ts";
import type { Level } from "../../machines/ptx/table.ts";
import { BFLOAT16, BINARY16, BINARY32, BYTE, codeBits, sameEncoding } from "../../model/format.ts";
import type { FloatFormat, Format } from "../../model/format.ts";
import { defaultCast, type Cast } from "../../model/conversion.ts";
import { storageOf } from "../../model/storage.ts";
import { wordsOf, type Byte, type Codes, type Part } from "./bytes.ts";
import { spacedBytes, spacedPairs } from "./integers.ts";
import { lookedUp } from "./lookups.ts";
import { rebiasedPairs } from "./minifloats.ts";
import { costOf, execute, HALF_BITS, levelOf } from "./operations.ts";
import { codesOf, converterOf, valuesOf } from "./values.ts";

export interface Widening {
  /** What the codes are, if they are a format's. */
  readonly from?: Format | undefined;
  readonly to: Format;
  /** For each code that can occur. */
  readonly results: readonly number[];
}

/** Gives words of results, in order and each padded to whole bytes; or nothing, if it does not fit. */
type Technique = (codes: Codes, widening: Widening) => Natural[] | undefined;
type ByteMaker = (codes: Codes, table: readonly number[]) => Byte[] | undefined;

export const HALVES = [BINARY16, BFLOAT16];

function halfOf(format: Format): FloatFormat | undefined {
  return HALVES.find((half) => sameEncoding(half, format));
}

/** Each byte of a result is a constant, the sign of the one below it, or a table's. */
function byPlanes(make: ByteMaker): Technique {
  return (codes, { to, results }) => {
    const tables = Array.from({ length: storageOf(to, "padded").storedBits / 8 }, (_, plane) =>
      results.map((result) => (result >>> (8 * plane)) & 0xff),
    );
    const planes: Part[][] = [];
    for (const [at, table] of tables.entries()) {
      const isSign = table.every(
        (byte, code) => byte === ((tables[at - 1]?.[code] ?? 0) >> 7) * 0xff,
      );
      const plane = table.every((byte) => byte === table[0])
        ? Array<number>(codes.count).fill(table[0]!)
        : isSign && at > 0
          ? (planes[at - 1] as Byte[]).map((byte) => ({ ...byte, fills: true }))
          : make(codes, table);
      if (!plane) return undefined;
      planes.push(plane);
    }
    if (planes.every(([part]) => typeof part === "number")) return undefined;
    return wordsOf(planes[0]!.flatMap((_, lane) => planes.map((plane) => plane[lane])));
  };
}

/** An integer of eight bits becomes an f32 in one instruction, and has no more bits than bf16. */
function byIntegers(make: ByteMaker): Technique {
  return (codes, { to, results }) => {
    const isTopHalf = sameEncoding(to, BFLOAT16);
    if (!isTopHalf && !sameEncoding(to, BINARY32)) return undefined;
    const values = valuesOf(to, results);
    const signed = codesOf({ ...BYTE, signed: true }, values);
    const table = signed ?? codesOf(BYTE, values);
    const floats = (table && make(codes, table))?.map(({ word, at }) =>
      execute(signed ? "floatOfSigned" : "floatOfUnsigned", word, 8 * at),
    );
    return floats && isTopHalf
      ? wordsOf(floats.flatMap((word) => [2, 3].map((at) => ({ word, at }))))
      : floats;
  };
}

const byMagic: Technique = (codes, { to, results }) => {
  const half = halfOf(to);
  return half && spacedPairs(codes, valuesOf(half, results), half);
};

const byRebiasing: Technique = (codes, { from, to, results }) => {
  const half = halfOf(to);
  return half && from?.kind === "float" ? rebiasedPairs(codes, results, from, half) : undefined;
};

function keepingNan(from: Format, to: Format): Cast {
  const hasPayload = from.kind === "float" && from.nanEncoding === "ieee";
  return { ...defaultCast(from, to), nan: hasPayload ? "payload" : "canonical" };
}

/** To f32 by way of pairs. Widening an f16 makes its NaN canonical, and widening a bf16 keeps it. */
function byHalves(half: FloatFormat, technique: Technique): Technique {
  const isShift = half === BFLOAT16;
  const widen = isShift
    ? (code: number): number => code * 2 ** HALF_BITS
    : converterOf(defaultCast(half, BINARY32));
  // A NaN that keeps its payload needs no mending.
  const narrowings = ({ from, results }: Widening): number[][] => [
    ...(from ? [[...results.keys()].map(converterOf(keepingNan(from, half)))] : []),
    results.map(converterOf(keepingNan(BINARY32, half))),
  ];
  const apart = (pair: Natural): Natural[] =>
    isShift
      ? [pair.shl(HALF_BITS).low(WORD_BITS), pair.and(0xffff0000n)]
      : [execute("floatOfLower", pair), execute("floatOfUpper", pair)];
  return (codes, widening) => {
    if (!sameEncoding(widening.to, BINARY32)) return undefined;
    const results = narrowings(widening).find((halves) =>
      halves.every((code, at) => widen(code) === widening.results[at]),
    );
    return (results && technique(codes, { ...widening, to: half, results }))
      ?.flatMap((pair) => apart(pair.named("pair")))
      .slice(0, codes.count);
  };
}

const BYTE_MAKERS = [spacedBytes, lookedUp];
const TO_PAIRS = [byMagic, ...BYTE_MAKERS.map(byPlanes), byRebiasing];
const TECHNIQUES = [
  ...TO_PAIRS,
  ...BYTE_MAKERS.map(byIntegers),
  ...HALVES.flatMap((half) => TO_PAIRS.map((technique) => byHalves(half, technique))),
];

export interface Way {
  readonly cost: number;
  readonly level: Level;
  run(words: readonly Natural[]): Natural[];
}

/** Cheapest first. `masks` has the bits that each word of codes can have set. */
export function waysToWiden(
  shape: Omit<Codes, "words">,
  masks: readonly number[],
  widening: Widening,
): Way[] {
  if (shape.storage.storedBits > 8 || codeBits(widening.to) > WORD_BITS) return [];
  return TECHNIQUES.flatMap((technique): Way[] => {
    const graph = new Graph();
    const trial = masks.map(() => input(graph, "bits"));
    trial.forEach(({ word }, at) => Object.assign(word, { hi: masks[at], mask: masks[at] }));
    const results = technique({ ...shape, words: trial }, widening);
    const run = (words: readonly Natural[]): Natural[] => technique({ ...shape, words }, widening)!;
    return results ? [{ cost: costOf(results), level: levelOf(results), run }] : [];
  }).sort((a, b) => a.cost - b.cost);
}
