/** NVIDIA's C++ types for the formats that have one. */
import { refer } from "../../link/reference.ts";
import * as ptx from "../../machines/ptx/formats.ts";
import { defaultCast, type Policy } from "../../model/conversion.ts";
import { BINARY32, codeBits, sameEncoding, type Format } from "../../model/format.ts";
import { codeHolder } from "../../model/storage.ts";
import type { Side } from "../plan.ts";
import type { CudaFile } from "./file.ts";
import { formatTag, optionArguments } from "./tags.ts";
import { C_TYPES } from "./types.ts";

type ByWidth = Readonly<Partial<Record<number, string>>> & { readonly 1: string };

export interface VendorTypes {
  /** Defined once the types' header is included. */
  readonly macro: string;
  /** By the number of elements, those that lay them out as a padded array does. */
  readonly byWidth: ByWidth;
}

interface Vendor {
  readonly format: Format;
  /** Where its constructor differs from a conversion's defaults. */
  readonly options: Partial<Policy>;
  readonly name: string;
  /** Its vectors, by width, unless their members say what they are. */
  readonly vectors: Readonly<Record<number, string>>;
  /** Where converters have overloads for it. */
  readonly types?: VendorTypes;
}

function half(format: Format, stem: string, name: string): Vendor {
  const byWidth = { 1: name, 2: `${name}2` };
  const types = { macro: `__CUDA_${stem}_TYPES_EXIST__`, byWidth };
  return { format, options: {}, name, vectors: {}, types };
}

function minifloat(format: Format, ending: string, options: Partial<Policy> = {}): Vendor {
  const bits = codeBits(format);
  const type = (lanes: string): string => `__nv_fp${bits}${lanes}_${ending}`;
  const [name, vectors] = [type(""), { 2: type("x2"), 4: type("x4") }];
  const byWidth = { 1: name, ...(bits === 8 && vectors) };
  const types = { macro: `__CUDA_FP${bits}_TYPES_EXIST__`, byWidth };
  // CUDA before 12.8 defines the same macro, and has no e8m0.
  return { format, options, name, vectors, ...(format.signed && { types }) };
}

export const VENDORS: readonly Vendor[] = [
  half(ptx.F16, "FP16", "__half"),
  half(ptx.BF16, "BF16", "__nv_bfloat16"),
  minifloat(ptx.E4M3, "e4m3"),
  minifloat(ptx.E5M2, "e5m2", { overflow: "saturate" }),
  minifloat(ptx.UE8M0, "e8m0", { rounding: "toward-positive" }),
  minifloat(ptx.E3M2, "e3m2"),
  minifloat(ptx.E2M3, "e2m3"),
  minifloat(ptx.E2M1, "e2m1"),
];

/**
 * So that a header may come before NVIDIA's. HIP has a `__half` too, but its users may have given the
 * `__nv_` names to other types, so there those stand for nothing.
 */
export function declareVendorNames({ module, options }: CudaFile): void {
  const names = VENDORS.flatMap(({ name, vectors }) => [name, ...Object.values(vectors)]);
  const isNvidias = (name: string): boolean => name.startsWith("__nv_");
  const common = { visibility: "private", place: "top" } as const;
  for (const name of names)
    module.declare({
      ...common,
      names: [name],
      ...(isNvidias(name) && { when: "notAmd", brings: [`no ${name}`] }),
      code: () => `struct ${name};\n`,
    });
  for (const name of names.filter(isNvidias))
    module.declare({
      ...common,
      names: [],
      key: `no ${name}`,
      when: "amd",
      code: () => `namespace ${options.cudaNamespace}_internal { struct ${name}; }\n`,
    });
}

/** What the library tells `cast` of them. */
export const VENDOR_FACTS = VENDORS.map(({ format, options, name, vectors }) => ({
  name,
  code: C_TYPES[codeHolder(format)],
  tag: formatTag(format),
  options: optionArguments({ ...defaultCast(BINARY32, format), ...options }),
  vectors: Object.entries(vectors).map(([lanes, vector]) => ({
    name: vector,
    lane: name,
    lanes,
    stride: 2 ** Math.ceil(Math.log2(codeBits(format))),
  })),
}));

function vendorOf(format: Format): Vendor | undefined {
  return VENDORS.find((each) => sameEncoding(each.format, format));
}

export function vendorTypes(format: Format): VendorTypes | undefined {
  return vendorOf(format)?.types;
}

/** The type whose arrays lie as this side's do. */
export function vendorElement(format: Format, side: Side): string | undefined {
  return side.isPacked ? undefined : vendorOf(format)?.name;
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
