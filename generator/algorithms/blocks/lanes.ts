/** A block's programs as SIMD lanes see them. */
import { Graph } from "../../ir/graph.ts";
import { lowerForSimd } from "../../ir/lower.ts";
import { input, Natural } from "../../ir/natural.ts";
import { finish, type Program } from "../../ir/program.ts";
import { geometryOf, type Block } from "../../model/block.ts";
import { randomWordAfter } from "../random.ts";
import { codecOf, magnitudeProgram } from "./index.ts";
import type { Method } from "./method.ts";

const SIMD: Method = { strategy: "float", multiplies: true };

function laneProgram(build: (graph: Graph) => Natural[]): Program {
  const graph = new Graph();
  const results = build(graph).flatMap((result) => result.words(1));
  return lowerForSimd(finish(graph, results));
}

/** With `halves`, a lane stands for a byte, which holds an element from each half of the block. */
export function planesOf(block: Block): number {
  return block.packing === "halves" ? 2 : 1;
}

export function magnitudeLanes(finiteOnly = false): Program {
  return lowerForSimd(magnitudeProgram(finiteOnly));
}

/** From `extreme` and `tensorScale` to the scale and the multiplier. */
export function scaleLanes(block: Block): Program {
  return laneProgram((graph) => {
    const extreme = input(graph, "extreme", block.scaleRule === "signed-max" ? 32 : 31);
    const chosen = codecOf(block, SIMD).choose(extreme, input(graph, "tensorScale"));
    return [chosen.scale, chosen.multiplier];
  });
}

/** From `multiplier`, `key`, `startLow`, `startHigh`, `lane` and each plane's f32 to its codes. */
export function encodeLanes(block: Block): Program {
  return laneProgram((graph) => {
    const multiplier = input(graph, "multiplier");
    const key = input(graph, "key");
    const start = new Natural(graph, [graph.input("startLow"), graph.input("startHigh")]);
    const lane = input(graph, "lane", 31);
    const encode = (plane: number): Natural => {
      const random = randomWordAfter(key, start, lane.plus((plane * block.size) / 2));
      return codecOf(block, SIMD).encode(input(graph, `bits${plane}`), multiplier, random);
    };
    if (planesOf(block) === 1) return [encode(0)];
    const low = graph.scoped("low", () => encode(0));
    const high = graph.scoped("high", () => encode(1));
    return [low.or(high.shl(geometryOf(block).elements.storedBits))];
  });
}

/** From `scale` and `tensorScale`. */
export function factorLanes(block: Block): Program {
  return laneProgram((graph) => {
    const scale = input(graph, "scale", geometryOf(block).scaleBytes * 8);
    return [codecOf(block, SIMD).factor(scale, input(graph, "tensorScale"))];
  });
}

/** From `factor` and `bits`, the codes of every plane, to one plane's f32. */
export function decodeLanes(block: Block, plane: number): Program {
  const { storedBits } = geometryOf(block).elements;
  return laneProgram((graph) => {
    const factor = input(graph, "factor");
    const code = input(graph, "bits", storedBits * planesOf(block)).shr(plane * storedBits);
    return [codecOf(block, SIMD).decode(code.low(storedBits).named("code"), factor)];
  });
}
