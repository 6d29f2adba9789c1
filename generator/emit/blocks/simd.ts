/** One pass of a block format's SIMD loops, in either language. */
import { decodeVector, encodeLanes, planesOf } from "../../algorithms/blocks/lanes.ts";
import { laneBitsOf } from "../../algorithms/simd/kernel.ts";
import { geometryOf, type Block } from "../../model/block.ts";
import { storageOf } from "../../model/storage.ts";
import { printBuilt, printLanes, type Lanes, type SimdFrame } from "../../print/simd.ts";
import { times, type Side } from "../plan.ts";
import { loadGroup, storeGroup } from "../simd/memory.ts";

const BYTE = { kind: "integer", name: "byte", bits: 8, signed: false } as const;

/** How the codes of one lane lie in memory. */
export function codeSide(block: Block): Side {
  const storage = planesOf(block) > 1 ? storageOf(BYTE, "padded") : geometryOf(block).elements;
  return { ...storage, name: block.element.name, isWide: false };
}

export function wordLanes(vector: Lanes["vector"]): Lanes {
  return { bits: 32, vector };
}

export interface EncodeInputs {
  readonly multiplier: Lanes;
  /** Each element's distance from the index in the variables `startLow` and `startHigh`. */
  readonly distance: Lanes;
  values(plane: number): Lanes;
}

export function encodeGroup(frame: SimdFrame, block: Block, given: EncodeInputs): void {
  const side = codeSide(block);
  const stream = ["key", "startLow", "startHigh"].map((name) => frame.uniform(name));
  const inputs = [
    given.multiplier,
    ...stream,
    given.distance,
    ...times(planesOf(block), given.values),
  ];
  storeGroup(
    frame,
    side,
    printLanes(encodeLanes(block, frame.unit), frame, inputs, laneBitsOf(side)),
  );
}

/** Gives the values of each of the planes. */
export function decodeGroup(
  frame: SimdFrame,
  block: Block,
  factor: Lanes,
  planes: readonly number[],
): Lanes[] {
  return printBuilt(frame, [...loadGroup(frame, codeSide(block)), factor], ([stored, factors]) =>
    planes.map((plane) => decodeVector(block, frame.unit, plane, stored!, factors!)),
  );
}
