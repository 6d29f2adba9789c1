/** Instructions that work on a whole 32-bit register, as PTX spells them. `%0` is the result. */
import { halfInstruction } from "./halves.ts";
import type { Level } from "./table.ts";

export interface RegisterInstruction {
  /** That of the function which holds it. */
  readonly name: string;
  readonly level: Level;
  readonly operands: readonly string[];
  readonly assembly: string;
  readonly summary?: string;
  /** A shorter spelling, from a later level on. */
  readonly later?: { readonly level: Level; readonly assembly: string };
}

function row(
  name: string,
  level: Level,
  operands: string,
  assembly: string,
  summary?: string,
): RegisterInstruction {
  return { name, level, operands: operands.split(" "), assembly, ...(summary && { summary }) };
}

const HALVES = ".reg .b16 lower, upper; mov.b32 {lower, upper}, %1;";

/** ptxas makes one instruction of this form alone. */
function floatOfByte(type: "s32" | "u32"): string {
  return `{ .reg .b32 byte; bfe.${type} byte, %1, %2, 8; cvt.rn.f32.${type} %0, byte; }`;
}

const CONVERTING_INSTRUCTIONS = {
  permute: row(
    "prmt",
    75,
    "low high selectors",
    "prmt.b32 %0, %1, %2, %3;",
    "Each of four nibbles selects one of the eight bytes; with its top bit set, that byte's sign.",
  ),
  maskAndFlip: row("mask_and_flip", 75, "bits mask flip", "lop3.b32 %0, %1, %2, %3, 0x6a;"),
  blend: row("blend", 75, "if_set if_clear mask", "lop3.b32 %0, %1, %2, %3, 0xe4;"),
  floatOfSigned: row("float_of_signed_byte", 75, "bytes bit", floatOfByte("s32")),
  floatOfUnsigned: row("float_of_byte", 75, "bytes bit", floatOfByte("u32")),
  floatOfLower: row("float_of_lower_f16", 75, "pair", `{ ${HALVES} cvt.f32.f16 %0, lower; }`),
  floatOfUpper: row("float_of_upper_f16", 75, "pair", `{ ${HALVES} cvt.f32.f16 %0, upper; }`),
  addF16: halfInstruction("add", "f16", 2),
  mulF16: halfInstruction("mul", "f16", 2),
  addBf16: halfInstruction("add", "bf16", 2),
  mulBf16: halfInstruction("mul", "bf16", 2),
  randomBf16: row(
    "cvt_rs_bf16x2",
    103,
    "upper lower random",
    "cvt.rs.bf16x2.f32 %0, %1, %2, %3;",
    "Each half of `random` is added to the 16 bits that its element loses.",
  ),
  randomFiniteBf16: row(
    "cvt_rs_satfinite_bf16x2",
    103,
    "upper lower random",
    "cvt.rs.satfinite.bf16x2.f32 %0, %1, %2, %3;",
    "Each half of `random` is added to the 16 bits that its element loses.",
  ),
} satisfies Record<string, RegisterInstruction>;

/** The sign of the result may be either. */
function largerPairs(half: string): RegisterInstruction {
  const sizes = ".reg .b32 x, y; and.b32 x, %1, 0x7fff7fff; and.b32 y, %2, 0x7fff7fff;";
  const later = { level: 89, assembly: `max.NaN.xorsign.abs.${half}x2 %0, %1, %2;` } as const;
  return {
    ...row(`larger_${half}x2`, 80, "a b", `{ ${sizes} max.NaN.${half}x2 %0, x, y; }`),
    later,
  };
}

/** Each gives the larger of two magnitudes, or a NaN if there is one. */
const SEARCH_INSTRUCTIONS = {
  largerF32: row(
    "larger_f32",
    80,
    "a b",
    "{ .reg .b32 x, y; abs.f32 x, %1; abs.f32 y, %2; max.NaN.f32 %0, x, y; }",
  ),
  largerF16: largerPairs("f16"),
  largerBf16: largerPairs("bf16"),
};

export const REGISTER_INSTRUCTIONS = { ...CONVERTING_INSTRUCTIONS, ...SEARCH_INSTRUCTIONS };

export type ConvertingOperation = keyof typeof CONVERTING_INSTRUCTIONS;
export type RegisterOperation = keyof typeof REGISTER_INSTRUCTIONS;
