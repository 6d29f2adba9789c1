/** The counter-based generator of stochastic arrays: a word depends only on a seed and an index. */
import { Graph } from "../ir/graph.ts";
import { input, type Natural, type Operand } from "../ir/natural.ts";
import { WORD_BITS } from "../ir/node.ts";
import { finish, type Program } from "../ir/program.ts";

const GOLDEN_RATIO = 0x9e3779b9n;

/** Two rounds of xor-shift and multiply, with the salt mixed in between them. */
function scramble(value: Natural, salt: Operand): Natural {
  const stirred = value.xor(value.shr(16)).times(0x7feb352dn).xor(salt).named("stirred");
  const mixed = stirred.xor(stirred.shr(15)).times(0x846ca68bn).named("mixed");
  return mixed.xor(mixed.shr(16));
}

export function randomKey(seed: Natural): Natural {
  return scramble(seed.plus(GOLDEN_RATIO).low(WORD_BITS).named("offset"), 0);
}

export function randomWord(key: Natural, indexLow: Natural, indexHigh: Natural): Natural {
  const counter = indexLow.plus(key).low(WORD_BITS).named("counter");
  return scramble(counter, indexHigh.times(GOLDEN_RATIO).plus(key).low(WORD_BITS).named("salt"));
}

/** The word of the element that lies `distance` after the 64-bit index `start`. */
export function randomWordAfter(key: Natural, start: Natural, distance: Natural): Natural {
  const index = start
    .plus(distance)
    .low(2 * WORD_BITS)
    .named("index");
  const word = (): Natural => randomWord(key, index.low(WORD_BITS), index.shr(WORD_BITS));
  return key.graph.scoped("random", () => word().named("word"));
}

/** Takes `seed`. */
export function randomKeyProgram(): Program {
  const graph = new Graph();
  return finish(graph, randomKey(input(graph, "seed")).words(1));
}

/** Takes `key`, `indexLow` and `indexHigh`. */
export function randomWordProgram(): Program {
  const graph = new Graph();
  const word = randomWord(input(graph, "key"), input(graph, "indexLow"), input(graph, "indexHigh"));
  return finish(graph, word.words(1));
}
