/** The steps that a scale rule expands to, as small programs. */
import type { Method } from "../callees.ts";
import { Graph } from "../../ir/graph.ts";
import { input, natural, type Natural } from "../../ir/natural.ts";
import { finish, type Program } from "../../ir/program.ts";
import { hasTensorScale, scalesByPowers, type Block } from "../../model/block.ts";
import { codeBits, ones } from "../../model/format.ts";
import { floatMagnitude } from "../binary32.ts";
import { dequantizer, type Dequantizer } from "./dequantizer.ts";
import { defaultTensorScale, formulaQuantizer } from "./formulas.ts";
import { withoutNegativeZero } from "./method.ts";
import { powerQuantizer } from "./powers.ts";
import type { Quantizer } from "./quantizer.ts";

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

/** All values are f32 bit patterns. `tensorScale` and `random` are inputs only where they apply. */
export interface BlockPrograms {
  /** From `extreme` and `tensorScale`. */
  scale(): Program;
  multiplier(): Program;
  /** From `bits`, `multiplier` and `random`. */
  encode(): Program;
  /** From `scale` and `tensorScale`. */
  factor(): Program;
  /** From `code` and `factor`. */
  decode(): Program;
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
    scale: () => programOf(["extreme", tensorScale], (...args) => choose(args[0]!, args[1]!).scale),
    multiplier: () =>
      programOf(["extreme", tensorScale], (...args) => choose(args[0]!, args[1]!).multiplier),
    encode: () =>
      programOf(["bits", "multiplier", block.rounding === "stochastic" && "random"], encode),
    factor: () => programOf(["scale", tensorScale], factor),
    decode: () => programOf(["code", "factor"], decode),
  };
}

/** From `bits`, whose magnitude is the largest finite one of the tensor. */
export function tensorScaleProgram(block: Block): Program {
  return programOf(["bits"], (bits) =>
    defaultTensorScale(block, floatMagnitude(bits).named("amax")),
  );
}
