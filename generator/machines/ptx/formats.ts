/** The number types of PTX, as facts. A spec's format is one of them if its facts are the same. */
import {
  BINARY32,
  BINARY64,
  ieeeFormat,
  type FloatFormat,
  type IntegerFormat,
} from "../../model/format.ts";

export const F64 = BINARY64;
export const F32 = BINARY32;
export const TF32: FloatFormat = { ...ieeeFormat("tf32", 8, 10), paddingBits: 13 };
export const F16 = ieeeFormat("f16", 5, 10);
export const BF16 = ieeeFormat("bf16", 8, 7);
export const E5M2 = ieeeFormat("e5m2", 5, 2);
export const E4M3: FloatFormat = { ...ieeeFormat("e4m3", 4, 3), nanEncoding: "all-ones" };
export const E3M2: FloatFormat = { ...ieeeFormat("e3m2", 3, 2), nanEncoding: "none" };
export const E2M3: FloatFormat = { ...ieeeFormat("e2m3", 2, 3), nanEncoding: "none" };
export const E2M1: FloatFormat = { ...ieeeFormat("e2m1", 2, 1), nanEncoding: "none" };
export const UE8M0: FloatFormat = {
  ...ieeeFormat("ue8m0", 8, 0),
  nanEncoding: "all-ones",
  signed: false,
  hasZero: false,
};

export function integer(bits: number, signed: boolean): IntegerFormat {
  return { kind: "integer", name: `${signed ? "s" : "u"}${bits}`, bits, signed };
}

export const S32 = integer(32, true);
