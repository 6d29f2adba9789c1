/** C++ types for codes, values and vectors. */
import { isInWords } from "../../algorithms/packing.ts";
import { refer } from "../../link/reference.ts";
import type { MachineType } from "../../model/storage.ts";
import type { Side } from "../plan.ts";
import { wordsHolding } from "../vectors.ts";

export const C_TYPES: Record<MachineType, string> = {
  f32: "float",
  f64: "double",
  i8: "signed char",
  u8: "unsigned char",
  i16: "short",
  u16: "unsigned short",
  i32: "int",
  u32: "unsigned",
  i64: "long long",
  u64: "unsigned long long",
};

export function codeType(side: Side): string {
  return side.isWide ? C_TYPES.u64 : C_TYPES.u32;
}

/** The language's own type where the side has one, and otherwise that of its code. */
export function valueType(side: Side): string {
  return side.isNative ? C_TYPES[side.unitType] : codeType(side);
}

export function vectorType(side: Side, width: number): string {
  if (!isInWords(side)) return `${refer("vec")}<${valueType(side)}, ${width}>`;
  const words = wordsHolding(side, width);
  return words === 1 ? C_TYPES.u32 : `${refer("vec")}<unsigned, ${words}>`;
}

function reinterpret(side: Side, type: string, value: string): string {
  if (valueType(side) === codeType(side)) return value;
  const cast = side.unitType.startsWith("f") ? refer("bit_cast") : "static_cast";
  return `${cast}<${type}>(${value})`;
}

export function asCode(side: Side, value: string): string {
  return reinterpret(side, codeType(side), value);
}

export function asValue(side: Side, code: string): string {
  return reinterpret(side, valueType(side), code);
}

/** Whether a vector is a `vec`, rather than one word. */
export function isVec(side: Side, width: number): boolean {
  return !isInWords(side) || wordsHolding(side, width) > 1;
}
