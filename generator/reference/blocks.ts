/** Block formats by their definitions. */
import type { Block } from "../model/block.ts";
import type { Policy } from "../model/conversion.ts";
import { BINARY32, signMask } from "../model/format.ts";
import { storageOf } from "../model/storage.ts";
import { encode } from "./encode.ts";
import { packCodes } from "./packing.ts";
import { randomWord } from "./random.ts";
import { fromNumber, nearest, toNumber } from "./numbers.ts";
import { chooseScale } from "./scales.ts";
import { decode, finite, infinite, nan, type ExactValue } from "./value.ts";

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
  const [scale, quotient] = chooseScale(block, extreme, tensorScale);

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
