/** The host's own instructions for a number type. What they might get wrong is left to the integer program. */
import {
  canComputeInF32,
  inRangeProgram,
  isTopOfF32,
  ordinaryOperandsProgram,
  raisingProgram,
} from "../../../algorithms/through-f32.ts";
import { isConstant } from "../../../ir/node.ts";
import type { Program } from "../../../ir/program.ts";
import { entryKey } from "../../../link/module.ts";
import { refer } from "../../../link/reference.ts";
import type { Cast } from "../../../model/conversion.ts";
import { BINARY16, BINARY32, sameEncoding, type FloatFormat } from "../../../model/format.ts";
import type { NumberType, TypeOperation } from "../../../model/type.ts";
import { printCuda } from "../../../print/cuda.ts";
import { CONDITIONS } from "../conditions.ts";
import { OPERATORS } from "../operators.ts";

export interface HostBranch {
  /** For the preprocessor. */
  readonly builds: string;
  /** What the processor must have. */
  readonly needs: string | undefined;
  readonly statements: string;
  /** What the operands must be. */
  readonly guard: string | undefined;
  readonly result: string;
}

function guardedBy(program: Program): Pick<HostBranch, "statements" | "guard"> {
  const { statements, results } = printCuda(program);
  return {
    statements,
    guard: isConstant(program.results[0]!) ? undefined : `__builtin_expect(${results[0]}, true)`,
  };
}

export function hostConversion({ from, to, rounding }: Cast): HostBranch | undefined {
  const widens = sameEncoding(from, BINARY16) && sameEncoding(to, BINARY32);
  const narrows = sameEncoding(from, BINARY32) && sameEncoding(to, BINARY16);
  if (!widens && !(narrows && rounding === "nearest-even")) return undefined;
  return {
    builds: CONDITIONS.x86.text,
    needs: `${refer("has_f16c")}(__builtin_constant_p(bits))`,
    ...guardedBy(inRangeProgram(from as FloatFormat, to as FloatFormat)),
    result: `${refer(widens ? "f16c_widen" : "f16c_narrow")}(bits)`,
  };
}

export function hostArithmetic(type: NumberType, operation: TypeOperation): HostBranch | undefined {
  const { format, name } = type;
  const isHalf = sameEncoding(format, BINARY16);
  if (!(operation in OPERATORS) || !canComputeInF32(type) || !(isHalf || isTopOfF32(format)))
    return undefined;
  const [arithmetic, float] = [operation as keyof typeof OPERATORS, format as FloatFormat];
  const operands = isHalf
    ? ["a", "b"].map((code) => `${refer("f16c_widen")}(${code})`)
    : printCuda(raisingProgram(float)).results;
  const { statements, guard } = guardedBy(ordinaryOperandsProgram(arithmetic, float));
  const inF32 = `${refer("on_processor")}<'${OPERATORS[arithmetic]}'>(${operands.join(", ")})`;
  return {
    builds: CONDITIONS[isHalf ? "x86" : "simd"].text,
    needs: isHalf ? `${refer("has_f16c")}()` : undefined,
    statements,
    guard: guard && `${refer("floats_are_default")} || ${guard} || ${refer("floats_are_plain")}()`,
    result: `${refer(entryKey(`${name}_from_f32_bits`))}(${inF32})`,
  };
}
