/** A conversion from codes of at most 8 bits, as lookups of its scalar program's results. */
import { evaluator } from "../../ir/evaluate.ts";
import { Graph } from "../../ir/graph.ts";
import { input } from "../../ir/natural.ts";
import { finish, type Program } from "../../ir/program.ts";
import {
  constant,
  join,
  make,
  named,
  select,
  type LaneBits,
  type Vector,
} from "../../ir/simd/vector.ts";
import { vectorise } from "../../ir/simd/vectorise.ts";
import { codeBits, type Format } from "../../model/format.ts";
import { isNan } from "../unpack.ts";
import { Swizzler } from "./swizzles.ts";

/** From a code to a byte that is all ones for a NaN. */
function nanProgram(format: Format): Program {
  const graph = new Graph();
  const flag = isNan(format, input(graph, "bits", codeBits(format))).named("isNan");
  return finish(graph, flag.select(0xffn, 0).words(1));
}

/** `stored` has lanes of 8 bits, and nothing above its low `storedBits`. */
export function lookUp(
  program: Program,
  from: Format,
  stored: Vector,
  storedBits: number,
  resultBits: LaneBits,
): Vector[] {
  const bits = codeBits(from);
  const code = storedBits > bits ? named("code", make("and", stored, 2 ** bits - 1)) : stored;
  const [run, testNan] = [evaluator(program), evaluator(nanProgram(from))];
  const results = Array.from({ length: 2 ** bits }, (_, each) => run([each]));
  const nanResults = results.filter((_, each) => testNan([each])[0]);
  // One result for every NaN is cheaper to lay over the rest than to look up.
  const overlay =
    bits > 4 && new Set(nanResults.map(String)).size === 1 ? nanResults[0] : undefined;
  const [nanMask] = vectorise(nanProgram(from), [code], 8);

  const swizzler = new Swizzler(code, bits);
  const lanes = (word: number, first: number, count: number): Vector => {
    const half = count / 2;
    if (count > 1) return join(lanes(word, first, half), lanes(word, first + half, half));
    const byteOf = (words: readonly number[]): number => (words[word]! >>> (8 * first)) & 0xff;
    const bytes = results.map((words) =>
      overlay && nanResults.includes(words) ? undefined : byteOf(words),
    );
    const plain = swizzler.tabulate(bytes);
    const byte = overlay ? select(nanMask!, constant(8, byteOf(overlay)), plain) : plain;
    return named(`byte${4 * word + first}`, byte);
  };
  return program.results.map((_, word) => lanes(word, 0, resultBits / 8));
}
