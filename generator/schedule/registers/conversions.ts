/** A conversion's programs on whole registers, and the levels of hardware at which they are the cheapest. */
import { unitsHolding } from "../../algorithms/packing.ts";
import { Graph } from "../../ir/graph.ts";
import { input, type Natural } from "../../ir/natural.ts";
import { WORD_BITS, WORD_MAX } from "../../ir/node.ts";
import { finish } from "../../ir/program.ts";
import { LEVELS, type Level } from "../../machines/ptx/table.ts";
import { isStochastic } from "../../model/conversion.ts";
import { BFLOAT16, BINARY32, sameEncoding } from "../../model/format.ts";
import { costOfElements, type Path, type Plan } from "../ptx/paths.ts";
import { gather } from "./bytes.ts";
import { costOf, execute, HALF_BITS, levelOf } from "./operations.ts";
import { converterOf } from "./values.ts";
import { waysToWiden } from "./widen.ts";

type Run = (words: readonly Natural[], random: readonly Natural[]) => Natural[];

function widenings({ conversion, from, to }: Plan, count: number): Run[] {
  if (from.storedBits > 8 || to.isPacked || to.unitBits > WORD_BITS) return [];
  const results = Array.from({ length: 2 ** from.codeBits }, (_, code) => code);
  const masks = Array<number>(unitsHolding(from, count, WORD_BITS)).fill(WORD_MAX);
  const widening = { ...conversion, results: results.map(converterOf(conversion)) };
  return waysToWiden({ storage: from, count }, masks, widening).map(({ run }) => run);
}

/**
 * Only for bf16 does PTX say which random bit meets which bit of the value. Its words for f16 leave
 * subnormal results open, and in the narrower forms two elements share their random bits.
 */
function randomRoundings({ conversion }: Plan, count: number): Run[] {
  const { from, via, to, nan, overflow, randomBits } = conversion;
  const operation = ({ ieee: "randomBf16", saturate: "randomFiniteBf16" } as const)[
    overflow as "ieee" | "saturate"
  ];
  const isPlain = sameEncoding(from, BINARY32) && sameEncoding(to, BFLOAT16) && !via;
  if (!isPlain || !operation || nan !== "canonical" || count % 2 !== 0) return [];
  const bytesOf = (random: Natural): { word: Natural; at: number }[] =>
    [0, 1].map((at) => ({ word: random.shl(HALF_BITS - randomBits).low(WORD_BITS), at }));
  return [
    (words, random) =>
      Array.from({ length: count / 2 }, (_, pair) => {
        const halves = gather(random.slice(2 * pair, 2 * pair + 2).flatMap(bytesOf));
        return execute(operation, words[2 * pair + 1]!, words[2 * pair]!, halves);
      }),
  ];
}

/** How a program's inputs are spelled. */
export interface Inputs {
  word(index: number): string;
  random(lane: number): string;
}

/**
 * The program for `count` elements at each level where there is one that beats converting them by
 * ones or twos. It takes the source's words and then any random words, and gives the result's.
 */
export function registerPaths(plan: Plan, count: number, inputs: Inputs): Map<Level, Path> {
  const draws = isStochastic(plan.conversion);
  const spareBits = -(count * plan.to.storedBits) & (WORD_BITS - 1);
  const candidates = (draws ? randomRoundings : widenings)(plan, count).map((run) => {
    const graph = new Graph();
    const declare = (length: number, name: (at: number) => string): Natural[] =>
      Array.from({ length }, (_, at) => input(graph, name(at)));
    const words = declare(unitsHolding(plan.from, count, WORD_BITS), inputs.word);
    const results = run(words, declare(draws ? count : 0, inputs.random));
    results.push(results.pop()!.low(WORD_BITS - spareBits));
    const nodes = results.map(({ word }) => word);
    return { cost: costOf(results), level: levelOf(results), program: finish(graph, nodes) };
  });
  return new Map(
    LEVELS.flatMap((level) => {
      const best = candidates.find((each) => each.level <= level);
      return best && best.cost < costOfElements(plan, count, level) ? [[level, best]] : [];
    }),
  );
}
