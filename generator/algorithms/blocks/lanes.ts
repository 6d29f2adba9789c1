/** A block's programs as SIMD lanes see them. */
import { Graph } from "../../ir/graph.ts";
import { lowerForSimd } from "../../ir/lower.ts";
import { input, Natural } from "../../ir/natural.ts";
import { finish, type Program } from "../../ir/program.ts";
import { costOf, named, type SimdUnit, type Vector } from "../../ir/simd/vector.ts";
import { vectorise } from "../../ir/simd/vectorise.ts";
import { geometryOf, type Block } from "../../model/block.ts";
import { floatMagnitude } from "../binary32.ts";
import { randomWordAfter } from "../random.ts";
import { lookUp } from "../simd/lookups.ts";
import { codecOf } from "./index.ts";
import { type Method } from "./method.ts";

const SIMD: Method = { strategy: "float", multiplies: true };

function programOf(build: (graph: Graph) => Natural[]): Program {
  const graph = new Graph();
  const results = build(graph).flatMap((result) => result.words(1));
  return finish(graph, results);
}

/** With `halves`, a lane stands for a byte, which holds an element from each half of the block. */
export function planesOf(block: Block): number {
  return block.packing === "halves" ? 2 : 1;
}

/** From `bits` and `amax` to a byte that is all ones where the f32 has that magnitude. */
export function matchLanes(): Program {
  return programOf((graph) => [
    floatMagnitude(input(graph, "bits"))
      .equals(input(graph, "amax", 31))
      .select(0xffn, 0),
  ]);
}

/** From `extreme` and `tensorScale` to the scale and the multiplier. */
export function scaleLanes(block: Block, unit: SimdUnit): Program {
  const program = programOf((graph) => {
    const extreme = input(graph, "extreme", block.scaleRule === "signed-max" ? 32 : 31);
    const chosen = codecOf(block, SIMD).choose(extreme, input(graph, "tensorScale"));
    return [chosen.scale, chosen.multiplier];
  });
  return lowerForSimd(program, unit);
}

/** From `multiplier`, `key`, `startLow`, `startHigh`, `lane` and each plane's f32 to its codes. */
export function encodeLanes(block: Block, unit: SimdUnit): Program {
  const program = programOf((graph) => {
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
  return lowerForSimd(program, unit);
}

/** From `scale` and `tensorScale`. */
export function factorLanes(block: Block, unit: SimdUnit): Program {
  const program = programOf((graph) => {
    const scale = input(graph, "scale", geometryOf(block).scaleBytes * 8);
    return [codecOf(block, SIMD).factor(scale, input(graph, "tensorScale"))];
  });
  return lowerForSimd(program, unit);
}

/** One plane's f32 values, from the codes of every plane. */
export function decodeVector(
  block: Block,
  unit: SimdUnit,
  plane: number,
  stored: Vector,
  factor: Vector,
): Vector {
  const { storedBits } = geometryOf(block).elements;
  const { decode, product } = codecOf(block, SIMD);
  const apply = (program: Program, inputs: Vector[], bits = stored.bits): Vector =>
    vectorise(lowerForSimd(program, unit), inputs, bits)[0]!;
  const onCode = (build: (code: Natural, factor: Natural) => Natural): Program =>
    programOf((graph) => [build(input(graph, "code", storedBits), input(graph, "factor"))]);

  const planeCodes = programOf((graph) => [
    input(graph, "bits", storedBits * planesOf(block))
      .shr(plane * storedBits)
      .low(storedBits),
  ]);
  const code = named("code", apply(planeCodes, [stored]));
  const computed = apply(onCode(decode), [code, factor], 32);
  if (!product || storedBits > 8) return computed;

  const values = programOf((graph) => [product.valueOf(input(graph, "code", storedBits))]);
  const [value] = lookUp(values, block.element, code, storedBits, 32);
  const times = programOf((graph) => [
    product.times(input(graph, "value"), input(graph, "factor")),
  ]);
  const lookedUp = apply(times, [named("value", value!), factor], 32);
  return costOf([lookedUp]) < costOf([computed]) ? lookedUp : computed;
}
