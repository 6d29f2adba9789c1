/** Operations that only the C++ library calls: on pairs of codes, and on f32 for mixed operands. */
import { OPERATIONS as ARITHMETIC } from "../../algorithms/arithmetic.ts";
import { operationProgram } from "../../algorithms/operations.ts";
import { WORD_BITS } from "../../ir/node.ts";
import { entryKey } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { HALF_OPERATIONS, RELATIONS, type Relation } from "../../machines/ptx/halves.ts";
import { defaultCast } from "../../model/conversion.ts";
import { BINARY32 } from "../../model/format.ts";
import type { NumberType } from "../../model/type.ts";
import { printCuda } from "../../print/cuda.ts";
import { helper } from "../output.ts";
import { packing, unpacking } from "../packing.ts";
import { times } from "../plan.ts";
import { render } from "../templates.ts";
import { sideOf, type CodeFunction } from "../types/functions.ts";
import type { CudaFile } from "./file.ts";
import { deviceBranches, halfBranch, parametersOf } from "./hardware/arithmetic.ts";

export interface Member {
  readonly member: string;
  readonly parameters: readonly string[];
  readonly callee: string;
}

function functionCode(described: object): string {
  const functions = [{ unused: [], isFlag: false, statements: "", host: false, ...described }];
  return render("cuda/number", { functions, refusals: "" });
}

export function declarePairs(
  file: CudaFile,
  type: NumberType,
  functions: readonly CodeFunction[],
): Member[] {
  const side = sideOf(type);
  return HALF_OPERATIONS.map((operation) => {
    const { name, parameters } = functions.find((each) => each.operation === operation)!;
    const code = (self: string): string => {
      const lanes = parameters.map((word) => unpacking(printCuda, side, 2, WORD_BITS, () => word));
      const scalar = refer(entryKey(name));
      const calls = times(2, (lane) => `${scalar}(${lanes.map((each) => each[lane]).join(", ")})`);
      return functionCode({
        name: self,
        parameters,
        contract: `${name} on each half of a word.`,
        branches: [halfBranch(file, type, operation, 2)],
        result: packing(printCuda, side, calls, WORD_BITS)[0],
      });
    };
    const callee = helper(file.module, `${name}_pair`, code, `pair of ${name}`);
    return { member: `${operation}_x2`, parameters, callee };
  });
}

const SINGLE: NumberType = {
  ...defaultCast(BINARY32, BINARY32),
  name: "single",
  format: BINARY32,
  packing: "padded",
};

export function declareSingles(file: CudaFile): void {
  for (const operation of [...ARITHMETIC, ...(Object.keys(RELATIONS) as Relation[])]) {
    helper(file.module, `single_${operation}`, (name) => {
      const { statements, results } = printCuda(operationProgram(SINGLE, operation));
      return functionCode({
        name,
        parameters: parametersOf(operation),
        contract: `The f32 ${operation} of IEEE 754, on bit patterns.`,
        isFlag: operation in RELATIONS,
        branches: deviceBranches(file, SINGLE, operation),
        statements,
        result: results[0],
      });
    });
  }
}
