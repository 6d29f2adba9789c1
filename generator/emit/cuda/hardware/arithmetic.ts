/** The device's own instructions for a number type's operations. */
import { OPERATIONS as ARITHMETIC } from "../../../algorithms/arithmetic.ts";
import { canComputeInF32, isTopOfF32, raisingProgram } from "../../../algorithms/through-f32.ts";
import { entryKey } from "../../../link/module.ts";
import { refer } from "../../../link/reference.ts";
import {
  comparison,
  HALF_OPERATIONS,
  halfInstruction,
  RELATIONS,
  type Half,
  type HalfOperation,
  type Relation,
} from "../../../machines/ptx/halves.ts";
import { LEVELS } from "../../../machines/ptx/table.ts";
import { BFLOAT16, BINARY16, BINARY32, sameEncoding, type Format } from "../../../model/format.ts";
import { OPERATIONS, type NumberType, type TypeOperation } from "../../../model/type.ts";
import { printCuda } from "../../../print/cuda.ts";
import type { CudaFile } from "../file.ts";
import { declareWrapper, floatWrapper, wrapperFor, type Wrapper } from "./print.ts";

export interface Branch {
  readonly level: number;
  readonly statements: string;
  readonly result: string;
}

function halfOf(format: Format): Half | undefined {
  return [BINARY16, BFLOAT16].find((half) => sameEncoding(half, format))?.name as Half | undefined;
}

/** Whether f16's or bf16's instructions give all of the type's arithmetic. */
export function hasHalfInstructions(type: NumberType): boolean {
  return halfOf(type.format) !== undefined && canComputeInF32(type) && type.overflow === "ieee";
}

export function parametersOf(operation: TypeOperation): string[] {
  return ["a", "b", "c"].slice(0, OPERATIONS[operation].operands);
}

function calling({ module }: CudaFile, wrapper: Wrapper, args: readonly string[]): Branch {
  const result = `${declareWrapper(module, wrapper)}(${args.join(", ")})`;
  return { level: wrapper.level, statements: "", result };
}

export function halfBranch(
  file: CudaFile,
  { format }: NumberType,
  operation: HalfOperation,
  lanes: 1 | 2,
): Branch {
  const instruction = halfInstruction(operation, halfOf(format)!, lanes);
  return calling(file, wrapperFor(instruction, 16 * lanes), parametersOf(operation));
}

function comparing(file: CudaFile, { format }: NumberType, relation: Relation): Branch[] {
  const by = (type: Half | "f32", args: readonly string[]): Branch => {
    const bits = type === "f32" ? 32 : 16;
    const branch = calling(file, wrapperFor(comparison(relation, type), bits, 32), args);
    return { ...branch, result: `${branch.result} != 0u` };
  };
  const half = halfOf(format);
  if (half) return [by(half, parametersOf(relation))];
  return isTopOfF32(format) ? [by("f32", printCuda(raisingProgram(format)).results)] : [];
}

function inF32(file: CudaFile, type: NumberType, operation: TypeOperation): Branch[] {
  if (!ARITHMETIC.some((each) => each === operation)) return [];
  const wrapper = floatWrapper(`${operation}.rn.f32`);
  if (sameEncoding(type.format, BINARY32)) return [calling(file, wrapper, ["a", "b"])];
  if (!canComputeInF32(type)) return [];
  const [widen, narrow] = ["as", "from"].map((way) =>
    refer(entryKey(`${type.name}_${way}_f32_bits`)),
  );
  const { result } = calling(file, wrapper, [`${widen}(a)`, `${widen}(b)`]);
  const statements =
    "// f32 has over twice the precision, so rounding to it first changes no result.\n";
  return [{ level: LEVELS[0], statements, result: `${narrow}(${result})` }];
}

/** The highest level comes first. */
export function deviceBranches(
  file: CudaFile,
  type: NumberType,
  operation: TypeOperation,
): Branch[] {
  if (operation in RELATIONS) return comparing(file, type, operation as Relation);
  const onHalves = HALF_OPERATIONS.find((each) => each === operation);
  if (!onHalves || !hasHalfInstructions(type)) return inF32(file, type, operation);
  const direct = halfBranch(file, type, onHalves, 1);
  return direct.level > LEVELS[0] ? [direct, ...inF32(file, type, operation)] : [direct];
}
