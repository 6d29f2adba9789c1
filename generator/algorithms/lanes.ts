/** A conversion as one lane of a SIMD kernel sees it. */
import { Graph } from "../ir/graph.ts";
import { lowerForSimd } from "../ir/lower.ts";
import { input, natural, Natural } from "../ir/natural.ts";
import { finish, type Program } from "../ir/program.ts";
import type { SimdUnit } from "../ir/simd/vector.ts";
import { isStochastic, type Cast } from "../model/conversion.ts";
import { convert, wordCount } from "./convert.ts";
import { randomWordAfter } from "./random.ts";

/**
 * Takes `bits`, a code in a lane of `inputBits`, or `low` and `high`; then `random`, if the rounding
 * is stochastic.
 */
export function laneProgram(cast: Cast, inputBits: number, unit: SimdUnit = "wasm"): Program {
  const graph = new Graph();
  const code = input(graph, "bits", inputBits);
  const random = isStochastic(cast) ? input(graph, "random") : natural(graph, 0);
  const result = convert(cast, code, random, "float");
  return lowerForSimd(finish(graph, result.words(wordCount(cast.to))), unit);
}

/** From `key`, `startLow`, `startHigh` and `lane`, an element's distance from the start. */
export function laneRandomProgram(): Program {
  const graph = new Graph();
  const key = input(graph, "key");
  const start = new Natural(graph, [graph.input("startLow"), graph.input("startHigh")]);
  return finish(graph, randomWordAfter(key, start, input(graph, "lane", 8)).words(1));
}
