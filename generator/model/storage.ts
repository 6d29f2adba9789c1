/** Where codes lie in arrays and vectors. */
import { BINARY32, BINARY64, codeBits, sameEncoding, type Format } from "./format.ts";

export const PACKINGS = ["dense", "padded", "high-first"] as const;
export type Packing = (typeof PACKINGS)[number];

export type UnitBits = 8 | 16 | 32 | 64;

/** A number type that TypeScript's typed arrays and C both have. */
export type MachineType = "f32" | "f64" | `${"i" | "u"}${UnitBits}`;

export interface Storage {
  readonly codeBits: number;
  /** The distance from one element to the next. */
  readonly storedBits: number;
  /** Whether elements share bytes. */
  readonly isPacked: boolean;
  readonly highFirst: boolean;
  /** The width of one entry of the array, which is a byte for packed codes. */
  readonly unitBits: UnitBits;
  /** The type of one entry of the array. */
  readonly unitType: MachineType;
  /** Whether an entry holds the element's value rather than its code. */
  readonly isNative: boolean;
}

/** Codes that fill a machine word have one layout, which resolves to `padded`. */
export function fillsUnit(format: Format): boolean {
  return codeBits(format) === paddedBits(format);
}

export function defaultPacking(format: Format): Packing {
  return [1, 2, 4, 6].includes(codeBits(format)) ? "dense" : "padded";
}

/** The machine's own type for a format's values, if it has one. */
export function nativeType(format: Format): MachineType | undefined {
  if (sameEncoding(format, BINARY32)) return "f32";
  if (sameEncoding(format, BINARY64)) return "f64";
  if (format.kind === "float" || !fillsUnit(format)) return undefined;
  return `${format.signed ? "i" : "u"}${paddedBits(format)}`;
}

export function storageOf(format: Format, packing: Packing): Storage {
  const isPacked = packing !== "padded" && !fillsUnit(format);
  const unitBits = isPacked ? 8 : paddedBits(format);
  const native = nativeType(format);
  return {
    codeBits: codeBits(format),
    storedBits: isPacked ? codeBits(format) : unitBits,
    isPacked,
    highFirst: isPacked && packing === "high-first",
    unitBits,
    unitType: native ?? `u${unitBits}`,
    isNative: native !== undefined,
  };
}

/** Where an element's lowest bit lies in the little-endian bit stream. */
export function bitOffset(storage: Storage, index: number): number {
  const offset = index * storage.storedBits;
  return storage.highFirst ? offset ^ (8 - storage.storedBits) : offset;
}

export function byteLength(storage: Storage, count: number): number {
  return Math.ceil((count * storage.storedBits) / 8);
}

/** The fewest elements that fill a whole number of `bits`-wide units. */
export function elementsFilling(storage: Storage, bits: number): number {
  let count = 1;
  while ((count * storage.storedBits) % bits !== 0) count *= 2;
  return count;
}

function paddedBits(format: Format): UnitBits {
  return ([8, 16, 32] as const).find((bits) => codeBits(format) <= bits) ?? 64;
}

/** The narrowest unsigned type that holds one whole code, however arrays are packed. */
export function codeHolder(format: Format): MachineType {
  return `u${storageOf(format, "padded").unitBits}`;
}
