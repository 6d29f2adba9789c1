/** The device's own instructions for a number type's arithmetic. */
import { entryKey } from "../../../link/module.ts";
import { refer } from "../../../link/reference.ts";
import { BFLOAT16, BINARY16, BINARY32, sameEncoding, unitExponent } from "../../../model/format.ts";
import { type NumberType, type TypeOperation } from "../../../model/type.ts";
import type { CudaFile } from "../file.ts";
import { declareWrapper, type Wrapper } from "./print.ts";
import { LEVELS } from "../../../machines/ptx/table.ts";
import { isExact } from "../../types/exactness.ts";

export interface Branch {
  readonly level: number;
  readonly statements: string;
  readonly result: string;
}

/** The formats that have an add, a subtract and a multiply of their own, and since when. */
const OWN_INSTRUCTIONS = [
  { format: BINARY16, level: 75 },
  { format: BFLOAT16, level: 90 },
] as const;

/**
 * Rounding to f32 first is harmless if f32 has more than twice the precision, down to the format's
 * smallest step. It loses a NaN's bits, and turns some finite results into zero or infinity.
 */
export function canComputeInF32({ format, rounding, overflow, nan }: NumberType): boolean {
  if (format.kind !== "float" || !format.hasZero || !isExact(format, BINARY32)) return false;
  const precision = format.mantissaBits + 1;
  return (
    2 * precision + 2 <= BINARY32.mantissaBits + 1 &&
    unitExponent(format) - 2 * precision >= unitExponent(BINARY32) &&
    rounding === "nearest-even" &&
    overflow !== "saturate-propagate" &&
    nan === "canonical"
  );
}

function wrapper(opcode: string, level: Wrapper["level"], bits: number): Wrapper {
  return { opcode, level, operands: { a: bits, b: bits }, resultBits: bits };
}

/** The highest level comes first. */
export function arithmeticBranches(
  { module }: CudaFile,
  type: NumberType,
  operation: TypeOperation,
): Branch[] {
  if (!["add", "sub", "mul", "div"].includes(operation) || !canComputeInF32(type)) return [];
  const [widen, narrow] = ["as", "from"].map((way) =>
    refer(entryKey(`${type.name}_${way}_f32_bits`)),
  );
  const inF32 = wrapper(`${operation}.rn.f32`, LEVELS[0], 32);
  const widened = `${declareWrapper(module, inF32)}(${widen}(a), ${widen}(b))`;
  const general = {
    level: inF32.level,
    statements: "// f32 has over twice the precision, so rounding to it first changes no result.\n",
    result: `${narrow}(${widened})`,
  };

  const own = OWN_INSTRUCTIONS.find(({ format }) => sameEncoding(format, type.format));
  if (!own || operation === "div" || type.overflow !== "ieee") return [general];
  const { level } = own;
  const instruction = wrapper(`${operation}.rn.${own.format.name}`, level, 16);
  const direct = { level, statements: "", result: `${declareWrapper(module, instruction)}(a, b)` };
  return level > general.level ? [direct, general] : [direct];
}
