/** NVIDIA's C++ types for the formats that have one. */
import { refer } from "../../link/reference.ts";
import { sameEncoding, type Format } from "../../model/format.ts";
import type { Side } from "../plan.ts";
import * as ptx from "../../machines/ptx/formats.ts";

export interface VendorTypes {
  /** Defined once the types' header is included. */
  readonly macro: string;
  /** By the number of elements. The types lay them out as a padded array does. */
  readonly byWidth: Readonly<Partial<Record<number, string>>> & { readonly 1: string };
}

function minifloat(bits: number, name: string): VendorTypes {
  const type = (lanes: string): string => `__nv_fp${bits}${lanes}_${name}`;
  const byWidth = { 1: type(""), ...(bits === 8 && { 2: type("x2"), 4: type("x4") }) };
  return { macro: `__CUDA_FP${bits}_TYPES_EXIST__`, byWidth };
}

const TYPES: readonly (readonly [Format, VendorTypes])[] = [
  [ptx.F16, { macro: "__CUDA_FP16_TYPES_EXIST__", byWidth: { 1: "__half", 2: "__half2" } }],
  [
    ptx.BF16,
    { macro: "__CUDA_BF16_TYPES_EXIST__", byWidth: { 1: "__nv_bfloat16", 2: "__nv_bfloat162" } },
  ],
  [ptx.E4M3, minifloat(8, "e4m3")],
  [ptx.E5M2, minifloat(8, "e5m2")],
  [ptx.E3M2, minifloat(6, "e3m2")],
  [ptx.E2M3, minifloat(6, "e2m3")],
  [ptx.E2M1, minifloat(4, "e2m1")],
];

export const VENDOR_ELEMENTS = TYPES.map(([, { byWidth }]) => byWidth[1]);

export function vendorTypes(format: Format): VendorTypes | undefined {
  return TYPES.find(([type]) => sameEncoding(type, format))?.[1];
}

/** The type whose arrays lie as this side's do. */
export function vendorElement(format: Format, side: Side): string | undefined {
  return side.isPacked ? undefined : vendorTypes(format)?.byWidth[1];
}

/** What the templates need for an overload that takes `width` elements. */
export function vendorOverload(
  format: Format,
  side: Side,
  width: number,
): { macro: string; type: string; codes: string } | undefined {
  const types = vendorTypes(format);
  const type = types?.byWidth[width];
  // Qualified, since the type's own namespace may have a bit_cast too.
  const holder = { 8: "unsigned char", 16: "unsigned short" }[width * side.unitBits] ?? "unsigned";
  return type
    ? { macro: types.macro, type, codes: `own::${refer("bit_cast")}<${holder}>` }
    : undefined;
}
