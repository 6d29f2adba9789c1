/** Where the elements of a trial lie in its bytes. */
import type { Side } from "./suite.ts";

export interface Layout {
  readonly side: Side;
  /** The bits that belong to one element. */
  readonly slotBits: number;
  bitOffset(index: number): number;
  byteLength(count: number): number;
}

/** An array, whose first `skipped` elements are not part of the trial. */
export function arrayLayout(side: Side, skipped = 0): Layout {
  const flip = side.highFirst ? 8 - side.stride : 0;
  return {
    side,
    slotBits: side.stride,
    bitOffset: (index) => ((index + skipped) * side.stride) ^ flip,
    byteLength: (count) => Math.ceil(((count + skipped) * side.stride) / 8),
  };
}

/** One code in each 32-bit word, or in each pair of them. */
export function scalarLayout(side: Side): Layout {
  const slotBits = Math.max(side.stride, 32);
  return {
    side,
    slotBits,
    bitOffset: (index) => index * slotBits,
    byteLength: (count) => (count * slotBits) / 8,
  };
}

/** Vectors as WGSL and CUDA pass them, each starting at a 32-bit word. */
export function vectorLayout(side: Side, width: number): Layout {
  const { bitOffset } = arrayLayout(side);
  const words = vectorWords(side, width);
  return {
    side,
    slotBits: side.stride,
    bitOffset: (index) => Math.floor(index / width) * words * 32 + bitOffset(index % width),
    byteLength: (count) => Math.ceil(count / width) * words * 4,
  };
}

export function vectorWords(side: Side, width: number): number {
  return Math.ceil((width * side.stride) / 32);
}

/** Writes bits `low` to `high - 1` of each code, and leaves all other bits as they are. */
export function writeCodes(
  bytes: Uint8Array,
  layout: Layout,
  codes: BigUint64Array,
  low: number,
  high: number,
): void {
  const words = wordsOf(codes);
  for (let index = 0; index < codes.length; index++) {
    const offset = layout.bitOffset(index);
    writeBits(bytes, offset + low, Math.min(high, 32) - low, words[2 * index]! >>> low);
    if (high > 32) writeBits(bytes, offset + 32, high - 32, words[2 * index + 1]!);
  }
}

export function readCode(bytes: Uint8Array, layout: Layout, index: number): bigint {
  const offset = layout.bitOffset(index);
  let window = 0n;
  for (let byte = (offset + layout.slotBits - 1) >>> 3; byte >= offset >>> 3; byte--) {
    window = (window << 8n) | BigInt(bytes[byte]!);
  }
  return BigInt.asUintN(layout.slotBits, window >> BigInt(offset % 8));
}

function wordsOf(codes: BigUint64Array): Uint32Array {
  return new Uint32Array(codes.buffer, codes.byteOffset, 2 * codes.length);
}

function writeBits(bytes: Uint8Array, offset: number, width: number, value: number): void {
  for (let done = 0; done < width;) {
    const byte = (offset + done) >>> 3;
    const shift = (offset + done) & 7;
    const taken = Math.min(8 - shift, width - done);
    const mask = ((1 << taken) - 1) << shift;
    bytes[byte] = (bytes[byte]! & ~mask) | (((value >>> done) << shift) & mask);
    done += taken;
  }
}
