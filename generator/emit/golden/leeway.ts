/** Marks the cases that a WGSL reader is run on, with what it may get wrong there. */
import { isRecord, RUN, type Formula } from "../../model/formula/formula.ts";
import { withPlainValue } from "../../model/formula/shorthand.ts";
import { Interpreter } from "../../reference/formula.ts";
import { leewayOf } from "../../reference/leeway.ts";
import { placeOf } from "../../reference/tensors.ts";
import type { StoredCase } from "./stored.ts";

/** A record's case has a count, and a matrix's a shape. */
type Case = StoredCase &
  Partial<Record<"count" | "rows" | "cols" | "firstRow" | "tensorScale", number>>;

/** Few enough that the reference stays quick. */
const MOST_VALUES = 2048;

/** For each of the first values: 0 if it must be exact, 255 if it may be anything, and else 128 more than its bound's exponent. */
function leewaysOf(given: Formula, trial: Case): Uint8Array {
  const formula = withPlainValue(given);
  const { stored: tensors, count = 0, firstRow = 0, tensorScale = 1 } = trial;
  const cols = isRecord(formula) ? formula.extent : trial.cols!;
  const stored = { rows: trial.rows ?? Math.ceil(count / cols), cols, tensors };
  const values = new Float32Array(trial.values.slice().buffer).subarray(0, MOST_VALUES);
  return Uint8Array.from(values, (value, at) => {
    const place = placeOf(formula, stored, firstRow * cols + at);
    const variables = { ...place.variables, tensorScale: Math.fround(tensorScale) };
    // A shorthand that f32 cannot hold works on integers, but for the product with its tensor scale.
    const leeway =
      formula.value.op === "step"
        ? Math.abs(value) * 2 ** -21 + 2 ** -100
        : leewayOf(new Interpreter({ ...place, variables }), formula.value);
    if (leeway === 0) return 0;
    return leeway < Infinity ? Math.min(Math.max(Math.ceil(Math.log2(leeway)) + 128, 1), 255) : 255;
  });
}

/** One case of each kind gets `leeway`: a matrix's reader has another path for ragged rows. */
export function withLeeways<Given extends StoredCase>(formula: Formula, cases: Given[]): Given[] {
  const kinds = new Set<boolean>();
  return cases.map((trial: Given & Case) => {
    const isWhole = (trial.cols ?? 0) % RUN === 0;
    const isRead = trial.direction === "dequantize" && trial.format === "f32";
    if (!isRead || trial.values.length === 0 || kinds.has(isWhole)) return trial;
    kinds.add(isWhole);
    return { ...trial, leeway: leewaysOf(formula, trial) };
  });
}
