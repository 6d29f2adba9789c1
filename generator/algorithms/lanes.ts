/** A conversion as one lane of a SIMD kernel sees it. */
import { Graph } from "../ir/graph.ts";
import { lowerForSimd } from "../ir/lower.ts";
import { input, natural, Natural } from "../ir/natural.ts";
import { WORD_BITS } from "../ir/node.ts";
import { finish, type Program } from "../ir/program.ts";
import { isStochastic, type Cast } from "../model/conversion.ts";
import { convert, wordCount } from "./convert.ts";
import { randomWord } from "./random.ts";

function laneRandom(graph: Graph): Natural {
  const key = input(graph, "key");
  const start = new Natural(graph, [graph.input("startLow"), graph.input("startHigh")]);
  const index = start.plus(input(graph, "lane")).low(2 * WORD_BITS);
  const [low, high] = index.named("index").limbs.map((limb) => new Natural(graph, [limb]));
  return graph.scoped("random", () => randomWord(key, low!, high!).named("word"));
}

/**
 * Takes `bits`, a code in a lane of `inputBits`, or `low` and `high`. A stochastic conversion then
 * takes `key`, `startLow`, `startHigh`, and `lane`, the element's distance from the start.
 */
export function laneProgram(cast: Cast, inputBits: number): Program {
  const graph = new Graph();
  const code = input(graph, "bits", inputBits);
  const random = isStochastic(cast) ? laneRandom(graph) : natural(graph, 0);
  const result = convert(cast, code, random, "float");
  return lowerForSimd(finish(graph, result.words(wordCount(cast.to))));
}
