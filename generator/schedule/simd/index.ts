/** The SIMD schedule. A format that it cannot serve is left to the serial one. */
import { statementsOf } from "../../ir/kernel/function.ts";
import { leastCommonMultiple } from "../../ir/linear.ts";
import type { Dialect, Direction } from "../../kernels/frame.ts";
import type { InstructionSet } from "../../machines/instruction-set.ts";
import { isRecord, type Formula, type MatrixFormula } from "../../model/formula/formula.ts";
import type { SimdKernel } from "./batch.ts";
import { simdDecoder } from "./decode.ts";
import { recordEncoder } from "./encode.ts";
import { matrixEncoder } from "./matrix-encode.ts";

/** Longer code would swamp its file, and gain little. */
const MOST_STATEMENTS = 600;

export function simdKernel(
  formula: Formula,
  direction: Direction,
  dialect: Dialect,
  machine: InstructionSet,
): SimdKernel | undefined {
  const kernel =
    direction === "dequantize"
      ? simdDecoder(formula, dialect, machine)
      : isRecord(formula)
        ? recordEncoder(formula, dialect, machine)
        : matrixEncoder(formula as MatrixFormula, dialect, machine);
  const lines = statementsOf(kernel?.function.body ?? []).flatMap((statement) =>
    statement.kind === "simd" ? statement.lines : [],
  );
  return lines.length <= MOST_STATEMENTS ? kernel : undefined;
}

/** The least count of records that each of a kernel's versions can take. */
export function commonRecords(versions: readonly SimdKernel[]): number {
  return versions.map(({ records }) => records).reduce(leastCommonMultiple, 1);
}
