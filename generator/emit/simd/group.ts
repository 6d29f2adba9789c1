/** One pass of a conversion's SIMD loop, in either language. */
import { laneRandomProgram } from "../../algorithms/lanes.ts";
import type { Kernel } from "../../algorithms/simd/kernel.ts";
import { printLanes, printVectors, type Lanes, type SimdFrame } from "../../print/simd.ts";
import { times, type Sides } from "../plan.ts";
import { loadGroup, storeGroup } from "./memory.ts";

/** Reads the variables `key`, `startLow` and `startHigh`; the start is that of the group. */
function randomLanes(frame: SimdFrame): Lanes {
  const count = frame.groupSize / 4;
  const distances = (at: number): number[] => times(count, (lane) => at * count + lane);
  const lanes: Lanes = { bits: 32, vector: (at) => frame.constant("lanes", 32, distances(at)) };
  const stream = ["key", "startLow", "startHigh"].map((name) => frame.uniform(name));
  return printLanes(laneRandomProgram(), frame, [...stream, lanes], 32)[0]!;
}

/** An input that is neither a code nor `random` is the variable of its name, in every lane. */
export function convertGroup(frame: SimdFrame, { from, to }: Sides, kernel: Kernel): void {
  const codes = loadGroup(frame, from);
  const other = (name: string): Lanes =>
    name === "random" ? randomLanes(frame) : frame.uniform(name);
  const inputs = new Map(kernel.inputs.map((each, at) => [each, codes[at] ?? other(each.name!)]));
  storeGroup(frame, to, printVectors(kernel.results, frame, inputs));
}
