/** One pass of a conversion's SIMD loop, in any instruction set. */
import { laneRandomProgram } from "../../algorithms/lanes.ts";
import type { Kernel } from "../../algorithms/simd/kernel.ts";
import { wordLanes, type Lanes, type SimdFrame } from "../../machines/frame.ts";
import type { Storage } from "../../model/storage.ts";
import { inARow, loadGroup, storeGroup } from "./memory.ts";

/** Reads the variables `key`, `startLow` and `startHigh`; the start is that of the group. */
function randomLanes(frame: SimdFrame): Lanes {
  const length = frame.groupSize / 4;
  const lanes = wordLanes((at) =>
    frame.constant(
      "lanes",
      32,
      Array.from({ length }, (_, lane) => at * length + lane),
    ),
  );
  const stream = ["key", "startLow", "startHigh"].map((name) => frame.uniform(name));
  return frame.printProgram(laneRandomProgram(), [...stream, lanes], 32)[0]!;
}

/** An input that is neither a code nor `random` is the variable of its name, in every lane. `first` elements lie before the group. */
export function convertGroup(
  frame: SimdFrame,
  { from, to }: Record<"from" | "to", Storage>,
  kernel: Kernel,
  [src, dst]: readonly [string, string],
  first = 0,
): void {
  const codes = loadGroup(frame, from, inARow(src, from, first));
  const other = (name: string): Lanes =>
    name === "random" ? randomLanes(frame) : frame.uniform(name);
  const inputs = new Map(kernel.inputs.map((each, at) => [each, codes[at] ?? other(each.name!)]));
  storeGroup(frame, to, inARow(dst, to, first), frame.print(kernel.results, inputs));
}
