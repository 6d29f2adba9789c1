/** What NVIDIA's conversion instructions do, after the `cvt` sections of the PTX specification. */
import type { Overflow, Rounding } from "../../model/conversion.ts";
import { codeBits, type FloatFormat, type Format } from "../../model/format.ts";
import * as ptx from "./formats.ts";

/**
 * The levels of NARROWCAST_ISA. Each has the instructions of those before it. 100 stands for the
 * family- and architecture-specific targets of Blackwell. 103 is those of them that have `cvt.rs`.
 */
export const LEVELS = [75, 80, 89, 90, 100, 103] as const;
export type Level = (typeof LEVELS)[number];

/** The preprocessor's test for a level. Headers of any release share the macro, which stops at 100. */
export function levelTest(macro: string, level: number): string {
  const specific = "defined(__CUDA_ARCH_FEAT_SM100_ALL) || defined(__CUDA_ARCH_FEAT_SM103_ALL)";
  return level > 100 ? `${macro} >= 100 && (${specific})` : `${macro} >= ${level}`;
}

/** What becomes of a NaN: what `nan: canonical` gives, some NaN, or anything. */
export type NanFate = "canonical" | "kept" | "lost";

/** The padding bits of a result may hold anything: PTX leaves tf32's to the implementation. */
export interface Instruction {
  readonly opcode: string;
  readonly level: Level;
  readonly from: Format;
  readonly to: Format;
  /** Absent where every value is kept exactly. */
  readonly rounding?: Rounding;
  readonly overflow: Overflow;
  readonly nan: NanFate;
  /**
   * `two` takes the upper element and then the lower, and `packed` takes both in one register.
   * Either gives both in one register. `chained` is `two` with an operand to put above them.
   */
  readonly operands: "one" | "two" | "packed" | "chained";
}

/** The distance between the two elements of a register. */
export function strideOf(format: Format): number {
  return codeBits(format) === 6 ? 8 : codeBits(format);
}

const MODES = {
  rn: "nearest-even",
  rz: "toward-zero",
  rm: "toward-negative",
  rp: "toward-positive",
  rna: "nearest-away",
} as const;
type Mode = keyof typeof MODES;
const IEEE_MODES = ["rn", "rz", "rm", "rp"] as const;

interface Form {
  readonly level: Level;
  readonly modes?: readonly Mode[];
  readonly satfinite?: boolean;
  readonly operands?: "two" | "packed";
  readonly nan?: NanFate;
}

function cvt(from: Format, to: Format, form: Form): Instruction[] {
  const { level, modes, satfinite = false, operands, nan = "canonical" } = form;
  const isToInteger = to.kind === "integer";
  return (modes ?? [undefined]).map((mode) => ({
    opcode: [
      "cvt",
      // A paired instruction names a rounding even where it is exact.
      ...(mode ? [isToInteger ? `${mode}i` : mode] : operands ? ["rn"] : []),
      ...(satfinite ? ["satfinite"] : []),
      to.name + (operands ? "x2" : ""),
      from.name + (operands === "packed" ? "x2" : ""),
    ].join("."),
    level,
    from,
    to,
    ...(mode && { rounding: MODES[mode] }),
    overflow: satfinite || isToInteger ? "saturate" : "ieee",
    nan,
    operands: operands ?? "one",
  }));
}

function halves(half: FloatFormat, level: Level): Instruction[] {
  const modes = ["rn", "rz"] as const;
  return [
    ...cvt(ptx.F32, half, { level, modes: IEEE_MODES }),
    ...cvt(ptx.F32, half, { level, modes, satfinite: true }),
    ...cvt(ptx.F32, half, { level: 80, modes, operands: "two" }),
    ...cvt(ptx.F32, half, { level: 80, modes, operands: "two", satfinite: true }),
  ];
}

function minifloat(format: FloatFormat, level: Level): Instruction[] {
  return [
    ...cvt(ptx.F32, format, { level, modes: ["rn"], operands: "two", satfinite: true }),
    ...cvt(format, ptx.F16, { level, operands: "packed" }),
  ];
}

function signedAndUnsigned(widths: readonly number[]): Format[] {
  return widths.flatMap((bits) => [ptx.integer(bits, true), ptx.integer(bits, false)]);
}

function withIntegers(float: FloatFormat, level: Level, widths = [8, 16, 32, 64]): Instruction[] {
  return signedAndUnsigned(widths).flatMap((integer) => [
    ...cvt(integer, float, { level, modes: IEEE_MODES }),
    ...cvt(float, integer, {
      level,
      modes: IEEE_MODES,
      nan: codeBits(float) < 64 && codeBits(integer) < 64 ? "canonical" : "lost",
    }),
  ]);
}

function pack(to: Format): Instruction {
  const isChained = codeBits(to) < 16;
  return {
    opcode: `cvt.pack.sat.${to.name}.s32${isChained ? ".b32" : ""}`,
    level: 75,
    from: ptx.S32,
    to,
    overflow: "saturate",
    nan: "canonical",
    operands: isChained ? "chained" : "two",
  };
}

const ANY_NAN = { nan: "kept" } as const;

export const INSTRUCTIONS: readonly Instruction[] = [
  ...halves(ptx.F16, 75),
  ...halves(ptx.BF16, 80),
  ...cvt(ptx.F16, ptx.F32, { level: 75 }),
  ...cvt(ptx.F16, ptx.BF16, { level: 90, modes: IEEE_MODES }),
  ...cvt(ptx.BF16, ptx.F16, { level: 90, modes: IEEE_MODES }),

  // ptxas cuts a NaN short here, so 0x7f800001 becomes infinity.
  ...cvt(ptx.F32, ptx.TF32, { level: 80, modes: ["rna"], nan: "lost" }),
  ...cvt(ptx.F32, ptx.TF32, { level: 90, modes: ["rn", "rz"], ...ANY_NAN }),

  // Conversions with f64 keep a NaN's sign and payload.
  ...cvt(ptx.F64, ptx.F32, { level: 75, modes: IEEE_MODES, ...ANY_NAN }),
  ...cvt(ptx.F64, ptx.F16, { level: 75, modes: IEEE_MODES, ...ANY_NAN }),
  ...cvt(ptx.F64, ptx.BF16, { level: 90, modes: IEEE_MODES, ...ANY_NAN }),
  ...cvt(ptx.F32, ptx.F64, { level: 75, ...ANY_NAN }),
  ...cvt(ptx.F16, ptx.F64, { level: 75, ...ANY_NAN }),

  ...[ptx.E4M3, ptx.E5M2].flatMap((format) => [
    ...minifloat(format, 89),
    ...cvt(ptx.F16, format, { level: 89, modes: ["rn"], operands: "packed", satfinite: true }),
  ]),
  ...[ptx.E3M2, ptx.E2M3, ptx.E2M1].flatMap((format) => minifloat(format, 100)),

  ...[false, true].flatMap((satfinite) => [
    ...cvt(ptx.F32, ptx.UE8M0, { level: 100, modes: ["rz", "rp"], operands: "two", satfinite }),
    ...cvt(ptx.BF16, ptx.UE8M0, { level: 100, modes: ["rz", "rp"], operands: "packed", satfinite }),
  ]),
  ...cvt(ptx.UE8M0, ptx.BF16, { level: 100, operands: "packed" }),

  ...[ptx.F16, ptx.F32, ptx.F64].flatMap((float) => withIntegers(float, 75)),
  ...withIntegers(ptx.BF16, 90, [16, 32, 64]),
  ...signedAndUnsigned([2, 4, 8, 16]).map(pack),
];
