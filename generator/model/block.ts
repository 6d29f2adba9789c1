/** The shorthand for a block format: elements that share a scale. docs/blocks.md says what each option means. */
import type { Outside, Rounding } from "./conversion.ts";
import {
  BINARY32,
  dyadicToNumber,
  extent,
  floorLog2,
  minNormalExponent,
  unitExponent,
  type Dyadic,
  type FloatFormat,
  type Format,
} from "./format.ts";
import type { BlockForm } from "./formula/formula.ts";
import { PACKINGS, storageOf, type Storage } from "./storage.ts";

/** These choose a power of two, and elements are rounded once from their exact quotient. */
export const POWER_RULES = ["floor", "round-up", "ceil", "even"] as const;
/** These are formulas in f32 arithmetic. */
export const FORMULA_RULES = ["two-level", "amax", "signed-max"] as const;
export const SCALE_RULES = [...POWER_RULES, ...FORMULA_RULES] as const;
export type ScaleRule = (typeof SCALE_RULES)[number];

export const BLOCK_LAYOUTS = ["separate", "interleaved"] as const;
export const BLOCK_PACKINGS = [...PACKINGS, "halves"] as const;

export interface Block {
  /** In snake_case; every symbol derives from it. */
  readonly name: string;
  readonly element: Format;
  /** An integer element stands for itself times `2^-fractionBits`. */
  readonly fractionBits: number;
  readonly scale: FloatFormat;
  readonly size: number;
  readonly scaleRule: ScaleRule;
  /** Under a formula rule: elements are quotients by the stored step, not products with a reciprocal. */
  readonly scaling?: "divide" | undefined;
  /** Under a one-level formula rule: a scale too large for its format is held at the largest. */
  readonly scaleOverflow?: "saturate" | undefined;
  readonly rounding: Rounding;
  readonly randomBits: number;
  readonly outside: Exclude<Outside, "nan">;
  /** False where -0 is never written, and reads as +0. */
  readonly negativeZero: boolean;
  readonly layout: (typeof BLOCK_LAYOUTS)[number];
  readonly packing: (typeof BLOCK_PACKINGS)[number];
  readonly only?: readonly BlockForm[] | undefined;
}

export function scalesByPowers(block: Pick<Block, "scaleRule">): boolean {
  return (POWER_RULES as readonly string[]).includes(block.scaleRule);
}

export function hasTensorScale(block: Block): boolean {
  return block.scaleRule === "two-level";
}

/** The largest positive element, before scaling. */
export function largestElement({ element, fractionBits }: Block): Dyadic {
  const { significand, exponent } = extent(element, false);
  return { significand, exponent: exponent - fractionBits };
}

/** The exponents of the powers of two that a scale format holds. */
export function powerRange(scale: FloatFormat): { lowest: number; highest: number } {
  return {
    lowest: scale.hasZero ? unitExponent(scale) : minNormalExponent(scale),
    highest: floorLog2(extent(scale, false)),
  };
}

/** The reciprocal of an f32 is finite only above 2 to this power. */
export const INVERTIBLE_EXPONENT = -128;
/** Where a formula's reciprocal is not finite, values and steps are first multiplied by 2 to this. */
export const BOOST_EXPONENT = 64;
/** A formula's first quotient is rounded up if it lies below 2 to this power. */
export const COARSE_EXPONENT = -130;

/** Whether the lowest element lies beyond the largest, though the rule scales only to the largest. */
export function isLopsided({ element, scaleRule }: Block): boolean {
  return element.kind === "integer" && element.signed && scaleRule !== "signed-max";
}

/**
 * The largest f32 that keeps finite the element which the rule scales to, or else the lowest one.
 * A division has no reciprocal that could be lowered to keep values from the lowest.
 */
export function largestStep(
  block: Block,
  ofLowest = block.scaling === "divide" && isLopsided(block),
): number {
  const { element, scaleRule } = block;
  const widest = dyadicToNumber(extent(element, ofLowest || scaleRule === "signed-max"));
  const step = Float32Array.of(dyadicToNumber(extent(BINARY32, false)) / Math.max(widest, 1));
  const bits = new Uint32Array(step.buffer);
  for (bits[0]!++; Math.fround(step[0]! * widest) === Infinity;) bits[0]!--;
  return step[0]!;
}

/** Whether a formula rule can store a scale so small that its reciprocal overflows. */
export function meetsTinySteps(block: Block): boolean {
  return hasTensorScale(block) || powerRange(block.scale).lowest <= INVERTIBLE_EXPONENT;
}

/** Whether scales are held down: as asked, or because f32's range ends before theirs does, or with it. */
export function meetsHugeSteps(block: Block): boolean {
  if (block.scaleOverflow === "saturate") return true;
  const largest = dyadicToNumber(extent(block.scale, false));
  return largest > largestStep(block, isLopsided(block)) || largest >= 2 ** BINARY32.bias;
}

/** Where a block lies in memory. With `halves`, byte j holds elements j and j + size / 2. */
export interface BlockGeometry {
  readonly elements: Storage;
  readonly scaleBytes: number;
  readonly elementBytes: number;
  /** The distances from one block's scale, and elements, to the next's. */
  readonly scaleStride: number;
  readonly elementStride: number;
  /** Where the first block's elements start in their buffer. */
  readonly elementStart: number;
}

export function geometryOf(block: Block): BlockGeometry {
  const elements = storageOf(block.element, block.packing === "halves" ? "dense" : block.packing);
  const scaleBytes = storageOf(block.scale, "padded").storedBits / 8;
  const elementBytes = (block.size * elements.storedBits) / 8;
  const sizes = { elements, scaleBytes, elementBytes };
  const stride = scaleBytes + elementBytes;
  return block.layout === "interleaved"
    ? { ...sizes, scaleStride: stride, elementStride: stride, elementStart: scaleBytes }
    : { ...sizes, scaleStride: scaleBytes, elementStride: elementBytes, elementStart: 0 };
}

export function bitsPerElement(block: Block): number {
  const { scaleBytes, elementBytes } = geometryOf(block);
  return ((scaleBytes + elementBytes) * 8) / block.size;
}
