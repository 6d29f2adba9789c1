/** Finds the part of a value that its code alone decides, and the cheapest way to have it for a whole run. */
import { floatOfBits } from "../../algorithms/binary32.ts";
import { Graph } from "../../ir/graph.ts";
import { linear, type Linear } from "../../ir/linear.ts";
import type { Natural } from "../../ir/natural.ts";
import { WORD_BITS, type Buffer } from "../../ir/node.ts";
import { Evaluator } from "../../kernels/evaluate.ts";
import { varianceWithin } from "../../kernels/runs.ts";
import { defaultCast, type Cast, type Conversion } from "../../model/conversion.ts";
import { codeBits, type FloatFormat } from "../../model/format.ts";
import { boundsOf } from "../../model/formula/bounds.ts";
import { RUN, storedTerms, tablesOf } from "../../model/formula/formula.ts";
import { memoised, termsOf, type Read, type Term } from "../../model/formula/term.ts";
import { snakeCase } from "../../model/names.ts";
import { codeBytes, gather, type Byte } from "../registers/bytes.ts";
import { execute } from "../registers/operations.ts";
import { codesOf } from "../registers/values.ts";
import { waysToWiden } from "../registers/widen.ts";
import { scatteredSource, sourcesOf, UNROLLED, type CodeSource, type Loaded } from "./codes.ts";
import type { Reader } from "./frame.ts";
import { WIDEST_CODE } from "../spelling.ts";

/** Gives the routine that converts `count` elements from one array of words into another. */
export type Packer = (cast: Cast, packing: Conversion["packing"], count: number) => string;

/** A float that one small integer decides, with its value for each. */
export interface Level {
  readonly term: Term;
  readonly code: Term;
  readonly values: readonly number[];
  readonly sources: readonly CodeSource[];
}

function valuesOf({ formula }: Reader, term: Term, code: Term): number[] {
  const graph = new Graph();
  return Array.from({ length: boundsOf(formula)(code).hi + 1 }, (_, value) => {
    const given = (each: Term): Linear | undefined =>
      each === code ? linear(graph, value) : undefined;
    const method = { strategy: "integer", multiplies: true } as const;
    return floatOfBits(
      new Evaluator({ graph, formula, method, variables: {}, given }).word(term).lo,
    );
  });
}

/** Outermost first. */
export function levelsOf(reader: Reader, loaded: Map<Read, Loaded>, root: Term): Level[] {
  const sourcesFor = memoised((term) => sourcesOf(reader, loaded, term));
  // The codes that a term is made from. Whatever else it needs counts as one more.
  const leavesOf = memoised((term, of): Term[] => {
    if (sourcesFor(term).length > 0 || ["read", "variable", "step"].includes(term.op))
      return [term];
    return [...new Set(term.args.flatMap(of))];
  });
  // Gathering codes one by one pays only where each would need a float's conversion.
  const varies = varianceWithin(reader.formula, 2);
  const sourcesWithin = (term: Term, code: Term): CodeSource[] => {
    const isScattered =
      code.op === "read" && !loaded.has(code) && code.width <= WIDEST_CODE && varies(code);
    return isScattered && term.op === "decode" ? [scatteredSource(reader, code)] : sourcesFor(code);
  };
  return termsOf([root])
    .reverse()
    .flatMap((term) => {
      const [code, other] = leavesOf(term);
      const sources = code && !other && term.type === "float" ? sourcesWithin(term, code) : [];
      if (sources.length === 0) return [];
      return { term, code: code!, sources, values: valuesOf(reader, term, code!) };
    });
}

/** A run's levels in some format, each times `gain`. */
export interface Staging {
  readonly cost: number;
  readonly gain: number;
  /** Emits the work. Gives a lane's level, or for a 16-bit format the pair that starts there. */
  build(): (lane: Linear) => Natural;
}

function stagingOf(
  reader: Reader,
  source: CodeSource,
  to: FloatFormat,
  [cost, gain]: readonly [number, number],
  fill: (levels: Buffer) => void,
): Staging {
  const perWord = WORD_BITS / codeBits(to);
  const isInOrder = perWord === 1 || source.keepsPairs;
  return {
    cost: cost + source.cost + (isInOrder ? 0 : RUN / 2),
    gain,
    build() {
      const levels = reader.array("levels", RUN / perWord);
      fill(levels);
      return (lane) => {
        const holding = (each: Linear): Natural =>
          reader.load(levels, source.slotOf(each).over(perWord));
        if (isInOrder) return holding(lane);
        const [lower, upper] = [lane, lane.plus(1)].map((each) => source.slotOf(each).modulo(2));
        const selectors = lower!.times(0x22).plus(upper!.times(0x2200)).plus(0x5410);
        return execute("permute", holding(lane), holding(lane.plus(1)), selectors.word());
      };
    },
  };
}

/** `widen` gives the levels of one chunk, from its words. */
function inChunks(
  reader: Reader,
  source: CodeSource,
  widen: (words: Natural[]) => Natural[],
): (levels: Buffer) => void {
  return (levels) => {
    const fill = (at: Linear): void =>
      widen(source.wordsOf(at)).forEach((word, index, { length }) =>
        reader.store(levels, at.times(length).plus(index), word),
      );
    reader.loop("chunk", RUN / source.chunk, fill, UNROLLED);
  };
}

function byTechnique(reader: Reader, level: Level, to: FloatFormat, gain: number): Staging[] {
  const gained = level.values.map((value) => value * gain);
  const results = codesOf(to, gained);
  if (!results) return [];
  return level.sources.flatMap((source) => {
    const { storage, chunk, masks } = source;
    const [way] = waysToWiden({ storage, count: chunk }, masks, { to, results });
    if (!way) return [];
    const cost = (way.cost * RUN) / chunk;
    return stagingOf(reader, source, to, [cost, gain], inChunks(reader, source, way.run));
  });
}

/** Picking a code's byte, finding its entry and loading that. */
const LOOKUP_COST = 3.5;

/** The level as a lookup. A division takes longer than one, so its results become a table. */
function lookupOf({ formula }: Reader, { term, code, values }: Level): Term | undefined {
  if (!termsOf([term]).some(({ op, type }) => op === "/" && type === "float"))
    return tablesOf([term]).length > 0 ? term : undefined;
  const taken = tablesOf([formula.value, ...storedTerms(formula)]).map(({ name }) =>
    snakeCase(name),
  );
  let name = "quotients";
  while (taken.includes(name)) name = `more_${name}`;
  const table = { name, type: term.type, shape: [values.length], entries: values };
  return { op: "entry", type: term.type, args: [code], table };
}

/** A table stays in memory, where a small one takes a single cache line. */
function byMemory(reader: Reader, level: Level, to: FloatFormat): Staging[] {
  const [{ code, sources }, term] = [level, lookupOf(reader, level)];
  if (codeBits(to) < WORD_BITS || !term) return [];
  const [source] = sources as [CodeSource];
  const levelOf = (byte: Byte): Natural => {
    const own = gather([byte, 0, 0, 0]).atMost(BigInt(boundsOf(reader.formula)(code).hi));
    const given = (each: Term): Linear | undefined =>
      each === code ? reader.number(own) : undefined;
    return reader.atLane(reader.number(0), { given }).word(term);
  };
  const lookUp = (words: Natural[]): Natural[] =>
    codeBytes({ words, storage: source.storage, count: source.chunk }).map(levelOf);
  return [stagingOf(reader, source, to, [LOOKUP_COST * RUN, 1], inChunks(reader, source, lookUp))];
}

/** A format's codes go to its conversion, which also has the instructions that some devices add. */
function byConversion(reader: Reader, level: Level, to: FloatFormat, pack: Packer): Staging[] {
  const { term, code, sources, values } = level;
  const [source] = sources;
  if (term.op !== "decode" || term.args[0] !== code || !source!.stored) return [];
  const { storedBits, codeBits: width } = source!.storage;
  const isDense = storedBits < 8;
  const fits = isDense ? width === codeBits(term.format) : codeBits(term.format) <= 8;
  if (!fits || !codesOf(to, values)) return [];
  const packing = { from: isDense ? "dense" : "padded", to: "padded" } as const;
  const fill = (levels: Buffer): void =>
    reader.run(pack(defaultCast(term.format, to), packing, RUN), [], levels, source!.stored!);
  return [stagingOf(reader, source!, to, [0, 1], fill)];
}

/** `gains` are the powers of two that the caller can take out again. */
export function cheapestStaging(
  reader: Reader,
  level: Level,
  to: FloatFormat,
  pack: Packer,
  gains: readonly number[] = [1],
): Staging | undefined {
  const [converted] = byConversion(reader, level, to, pack);
  if (converted) return converted;
  const stagings = gains.flatMap((gain) => byTechnique(reader, level, to, gain));
  return [...stagings, ...byMemory(reader, level, to)].sort((a, b) => a.cost - b.cost)[0];
}
