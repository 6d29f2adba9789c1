/** Codes to and from the bytes of an array, one bit at a time. */
import type { Storage } from "../model/storage.ts";

/** Spare bits are zero. */
export function packCodes(storage: Storage, codes: ArrayLike<bigint>): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(Math.ceil((codes.length * storage.storedBits) / 8));
  for (const [index, code] of Array.from(codes).entries()) {
    for (let bit = 0; bit < storage.codeBits; bit++) {
      const [byte, shift] = place(storage, index, bit);
      bytes[byte]! |= Number((code >> BigInt(bit)) & 1n) << shift;
    }
  }
  return bytes;
}

export function unpackCodes(storage: Storage, bytes: Uint8Array, count: number): bigint[] {
  return Array.from({ length: count }, (_, index) => {
    let code = 0n;
    for (let bit = 0; bit < storage.codeBits; bit++) {
      const [byte, shift] = place(storage, index, bit);
      code |= BigInt((bytes[byte]! >> shift) & 1) << BigInt(bit);
    }
    return code;
  });
}

function place(storage: Storage, index: number, bit: number): [byte: number, shift: number] {
  const start = index * storage.storedBits;
  if (storage.highFirst) {
    return [Math.floor(start / 8), 8 - storage.storedBits - (start % 8) + bit];
  }
  return [Math.floor((start + bit) / 8), (start + bit) % 8];
}
