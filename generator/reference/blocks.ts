/** Block formats by their definitions: exact fractions, and JavaScript's own f32 rounding. */
import type { Block } from "../model/block.ts";
import { defaultCast, type Policy } from "../model/conversion.ts";
import { BINARY32, codeBits, signMask, type Format } from "../model/format.ts";
import { storageOf } from "../model/storage.ts";
import { encode } from "./encode.ts";
import { packCodes } from "./packing.ts";
import { randomWord } from "./random.ts";
import {
  decode,
  finite,
  infinite,
  landmarksOf,
  nan,
  valueAt,
  type ExactValue,
  type Finite,
} from "./value.ts";

export interface BlockCodes {
  readonly scale: bigint;
  readonly elements: readonly bigint[];
}

export interface QuantizeOptions {
  readonly tensorScale?: number;
  readonly seed?: number;
  /** The index of the block's first element in the whole tensor. */
  readonly startIndex?: bigint;
}

const { fround } = Math;

export function toNumber(value: ExactValue): number {
  if (value.kind === "nan") return NaN;
  const size = value.kind === "infinite" ? Infinity : Number(value.numerator) * 2 ** value.exponent;
  return value.negative ? -size : size;
}

function fromNumber(value: number): ExactValue {
  return Number.isNaN(value) ? nan() : decode(BINARY32, BigInt(bitsOf(value)));
}

function bitsOf(value: number): number {
  return new Uint32Array(Float32Array.of(value).buffer)[0]!;
}

function nearest(format: Format, value: ExactValue): bigint {
  return encode(format, value, defaultCast(format, format));
}

export function largestOf(format: Format): Finite {
  if (format.kind === "float") return valueAt(format, false, landmarksOf(format).largest);
  return finite(false, 2n ** BigInt(format.bits - Number(format.signed)) - 1n);
}

function timesPower(value: Finite, exponent: number): Finite {
  return { ...value, exponent: value.exponent + exponent };
}

function atMost(a: Finite, b: Finite): boolean {
  const unit = Math.min(a.exponent, b.exponent);
  return a.numerator << BigInt(a.exponent - unit) <= b.numerator << BigInt(b.exponent - unit);
}

function floorLog2({ numerator, exponent }: Finite): number {
  return numerator.toString(2).length - 1 + exponent;
}

function wantedExponent({ scaleRule, element, fractionBits }: Block, amax: Finite): number {
  const largest = timesPower(largestOf(element), -fractionBits);
  const floor = floorLog2(amax) - floorLog2(largest);
  const binade = finite(false, 1n, 1n, floorLog2(amax));
  if (scaleRule === "ceil") return atMost(amax, binade) ? floor : floor + 1;
  if (scaleRule === "round-up") return atMost(amax, timesPower(largest, floor)) ? floor : floor + 1;
  if (scaleRule === "floor") return floor;

  const digits =
    element.kind === "integer"
      ? largest.numerator.toString(2).length
      : element.mantissaBits + Math.min(element.exponentBits, 1);
  const lastTie = finite(false, 2n ** BigInt(digits + 1) - 1n, 1n, binade.exponent - digits);
  return atMost(lastTie, amax) ? floor + 1 : floor;
}

/** The scale's code, and what each value is rounded from. */
type Scaled = [scale: bigint, quotient: (value: number) => ExactValue];

function scaleByPower(block: Block, amax: number): Scaled {
  const { scale, fractionBits } = block;
  const lowest = floorLog2(valueAt(scale, false, scale.hasZero ? 1n : 0n));
  const wanted = amax === 0 ? lowest : wantedExponent(block, fromNumber(amax) as Finite);
  const exponent = Math.min(Math.max(wanted, lowest), floorLog2(largestOf(scale)));
  return [
    nearest(scale, finite(false, 1n, 1n, exponent)),
    (value) => timesPower(fromNumber(value) as Finite, fractionBits - exponent),
  ];
}

function scaleByFormula(block: Block, extreme: number, tensorScale: number): Scaled {
  const { scale, element, scaleRule } = block;
  const ratio = fround(Math.abs(extreme) / toNumber(largestOf(element)));
  if (scaleRule === "two-level") {
    const smallest = 2 ** (Number(scale.hasZero) - scale.bias);
    const wanted = Math.max(fround(ratio / tensorScale), smallest);
    const code = nearest(scale, fromNumber(Math.min(wanted, toNumber(largestOf(scale)))));
    const inverse = fround(fround(1 / tensorScale) / toNumber(decode(scale, code)));
    return [code, (value) => fromNumber(value * inverse)];
  }

  const middle = 2 ** (codeBits(element) - 1);
  const exact = scaleRule === "amax" ? ratio : fround(extreme / -middle);
  const inverse = exact === 0 ? 0 : fround(1 / exact);
  const offset = scaleRule === "amax" ? -0 : middle + 0.5;
  return [
    nearest(scale, fromNumber(exact)),
    (value) => fromNumber(fround(value * inverse) + offset),
  ];
}

function isNegativeZero({ element, negativeZero }: Block, code: bigint): boolean {
  return !negativeZero && Object.is(toNumber(decode(element, code)), -0);
}

export function quantizeBlock(
  block: Block,
  values: readonly number[],
  options: QuantizeOptions = {},
): BlockCodes {
  const { tensorScale = 1, seed = 0, startIndex = 0n } = options;
  if (!values.every(Number.isFinite)) {
    return { scale: nearest(block.scale, nan()), elements: values.map(() => 0n) };
  }
  const extreme = values.reduce((best, value) => (Math.abs(value) > Math.abs(best) ? value : best));
  const [scale, quotient] = ["two-level", "amax", "signed-max"].includes(block.scaleRule)
    ? scaleByFormula(block, extreme, tensorScale)
    : scaleByPower(block, Math.abs(extreme));

  const isOffset = block.scaleRule === "signed-max";
  const format = isOffset ? { ...block.element, signed: false } : block.element;
  const policy: Policy = {
    ...block,
    rounding: isOffset ? "toward-zero" : block.rounding,
    overflow: "saturate",
    nan: { positive: 0n, negative: 0n },
  };
  const elements = values.map((value, index) => {
    const code = encode(
      format,
      quotient(value),
      policy,
      randomWord(seed, startIndex + BigInt(index)),
    );
    return isNegativeZero(block, code) ? 0n : code;
  });
  return { scale, elements };
}

function product(a: ExactValue, b: ExactValue): ExactValue {
  if (a.kind === "finite" && b.kind === "finite") {
    return finite(
      a.negative !== b.negative,
      a.numerator * b.numerator,
      1n,
      a.exponent + b.exponent,
    );
  }
  const isUndefined = [a, b].some(
    (x) => x.kind === "nan" || (x.kind === "finite" && x.numerator === 0n),
  );
  return isUndefined ? nan() : infinite(a.negative !== b.negative);
}

/** Gives f32 bit patterns. */
export function dequantizeBlock(
  block: Block,
  { scale, elements }: BlockCodes,
  tensorScale = 1,
): number[] {
  const stored = decode(block.scale, scale);
  const factor =
    block.scaleRule === "two-level" ? fromNumber(tensorScale * toNumber(stored)) : stored;
  const unit = finite(false, 1n, 1n, -block.fractionBits);
  return elements.map((code) => {
    const plain = block.scaleRule === "signed-max" ? code ^ signMask(block.element) : code;
    const value = decode(block.element, isNegativeZero(block, plain) ? 0n : plain);
    return Number(nearest(BINARY32, product(product(value, unit), factor)));
  });
}

export function defaultTensorScale(block: Block, values: readonly number[]): number {
  const amax = values.filter(Number.isFinite).reduce((most, x) => Math.max(most, Math.abs(x)), 0);
  const reach = fround(toNumber(largestOf(block.element)) * toNumber(largestOf(block.scale)));
  return fround(amax / reach) || 1;
}

/** The buffers that hold blocks: the scales and the elements, or one with both. */
export function storeBlocks(block: Block, blocks: readonly BlockCodes[]): Uint8Array[] {
  const { packing, size } = block;
  const storage = storageOf(block.element, packing === "halves" ? "dense" : packing);
  const parts = blocks.map(({ scale, elements }) => {
    const paired = elements.map((_, at) => elements[(at >> 1) + (at % 2) * (size / 2)]!);
    return [
      [...packCodes(storageOf(block.scale, "padded"), [scale])],
      [...packCodes(storage, packing === "halves" ? paired : elements)],
    ];
  });
  if (block.layout === "interleaved") return [Uint8Array.from(parts.flat(2))];
  return [0, 1].map((side) => Uint8Array.from(parts.flatMap((part) => part[side]!)));
}
