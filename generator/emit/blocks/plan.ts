/** What every target needs to know about a block format. */
import { blockPrograms, type BlockPrograms, type Method } from "../../algorithms/blocks/index.ts";
import { type Program } from "../../ir/program.ts";
import { geometryOf, hasTensorScale, type Block, type BlockGeometry } from "../../model/block.ts";
import { defaultCast, type Conversion } from "../../model/conversion.ts";
import { BFLOAT16, BINARY16, BINARY32, type Format } from "../../model/format.ts";
import { blockContract } from "./contract.ts";

export interface BlockFacts extends BlockGeometry {
  readonly size: number;
  readonly contract: string;
  readonly hasTensorScale: boolean;
  readonly isStochastic: boolean;
  readonly isInterleaved: boolean;
  readonly isHalves: boolean;
  /** Whether the scale depends on the sign of the largest value. */
  readonly needsSign: boolean;
}

export function factsOf(block: Block): BlockFacts {
  return {
    ...geometryOf(block),
    size: block.size,
    contract: blockContract(block),
    hasTensorScale: hasTensorScale(block),
    isStochastic: block.rounding === "stochastic",
    isInterleaved: block.layout === "interleaved",
    isHalves: block.packing === "halves",
    needsSign: block.scaleRule === "signed-max",
  };
}

export const STEP_SUMMARIES: Record<keyof BlockPrograms, string> = {
  scale: "A block's scale code, from the f32 bits of its first value of the largest magnitude.",
  multiplier: "What encoding needs to know about that block.",
  encode: "The element code for the bits of an f32.",
  factor: "What decoding needs to know about a block, from its scale code.",
  decode: "The f32 bits for an element code. Bits above the code are ignored.",
  offset: "Where an element's lowest bit lies among its block's elements.",
};

export const STEP_NAMES = Object.keys(STEP_SUMMARIES) as (keyof BlockPrograms)[];

export interface Step {
  readonly step: keyof BlockPrograms;
  readonly summary: string;
  readonly program: Program;
}

export function stepsOf(block: Block, method: Method): Step[] {
  const programs = blockPrograms(block, method);
  return STEP_NAMES.map((step) => ({
    step,
    summary: STEP_SUMMARIES[step],
    program: programs[step],
  }));
}

function conversionOf(name: string, from: Format, to: Format): Conversion {
  return { ...defaultCast(from, to), name, packing: { from: "padded", to: "padded" }, widths: [] };
}

/** Besides f32, blocks take and give these formats, by way of f32. */
export const HALF_FORMATS = [BINARY16, BFLOAT16].map((format) => ({
  name: format.name,
  widen: conversionOf(`widen_${format.name}_value`, format, BINARY32),
  narrow: conversionOf(`narrow_${format.name}_value`, BINARY32, format),
}));

export const HALF_CONVERSIONS = HALF_FORMATS.flatMap(({ widen, narrow }) => [widen, narrow]);
