/** A block format as a few small programs. Backends add the search for the extreme, and the loops. */
import { Graph } from "../../ir/graph.ts";
import { input, natural, type Natural } from "../../ir/natural.ts";
import { finish, type Program } from "../../ir/program.ts";
import { geometryOf, hasTensorScale, scalesByPowers, type Block } from "../../model/block.ts";
import { codeBits, ones } from "../../model/format.ts";
import { dequantizer, type Dequantizer } from "./dequantizer.ts";
import { defaultTensorScale, formulaQuantizer } from "./formulas.ts";
import { withoutNegativeZero, type Method } from "./method.ts";
import { powerQuantizer } from "./powers.ts";
import type { Quantizer } from "./quantizer.ts";

export type { Method } from "./method.ts";

export function codecOf(block: Block, method: Method): Quantizer & Dequantizer {
  const quantizer = (scalesByPowers(block) ? powerQuantizer : formulaQuantizer)(block, method);
  return {
    ...dequantizer(block, method),
    choose(extreme, tensorScale) {
      const { scale, multiplier } = quantizer.choose(extreme, tensorScale);
      return { scale: scale.atMost(ones(codeBits(block.scale))), multiplier };
    },
    encode(bits, multiplier, random) {
      const code = quantizer.encode(bits, multiplier, random).atMost(ones(codeBits(block.element)));
      return block.negativeZero ? code : withoutNegativeZero(block, code.named("code"));
    },
  };
}

function offsetOf(block: Block, index: Natural): Natural {
  const { storedBits, highFirst } = geometryOf(block).elements;
  if (block.packing !== "halves")
    return index.times(storedBits).xor(highFirst ? 8 - storedBits : 0);
  const isHigh = index.reaches(block.size / 2).named("isHighNibble");
  const byte = index.minus(isHigh.select(block.size / 2, 0)).named("byteIndex");
  return byte.times(8).or(isHigh.select(storedBits, 0));
}

/** All values are f32 bit patterns. `tensorScale` and `random` are inputs only where they apply. */
export interface BlockPrograms {
  /** From `extreme` and `tensorScale`. */
  readonly scale: Program;
  readonly multiplier: Program;
  /** From `bits`, `multiplier` and `random`. */
  readonly encode: Program;
  /** From `scale` and `tensorScale`. */
  readonly factor: Program;
  /** From `code` and `factor`. */
  readonly decode: Program;
  /** From `index`: where that element's lowest bit lies among its block's elements. */
  readonly offset: Program;
}

function programOf(
  names: readonly (string | false)[],
  build: (...inputs: Natural[]) => Natural,
): Program {
  const graph = new Graph();
  const inputs = names.map((name) => (name ? input(graph, name) : natural(graph, 0)));
  return finish(
    graph,
    build(...inputs)
      .atMost(ones(32))
      .words(1),
  );
}

export function blockPrograms(block: Block, method: Method): BlockPrograms {
  const { choose, encode, factor, decode } = codecOf(block, method);
  const tensorScale = hasTensorScale(block) && "tensorScale";
  return {
    scale: programOf(["extreme", tensorScale], (...args) => choose(args[0]!, args[1]!).scale),
    multiplier: programOf(
      ["extreme", tensorScale],
      (...args) => choose(args[0]!, args[1]!).multiplier,
    ),
    encode: programOf(["bits", "multiplier", block.rounding === "stochastic" && "random"], encode),
    factor: programOf(["scale", tensorScale], factor),
    decode: programOf(["code", "factor"], decode),
    offset: programOf(["index"], (index) => offsetOf(block, index)),
  };
}

/** From `amax`, the largest finite magnitude of the tensor. */
export function tensorScaleProgram(block: Block): Program {
  return programOf(["amax"], (amax) => defaultTensorScale(block, amax));
}
