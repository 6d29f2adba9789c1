/** Runs the generated TypeScript of matrix formats. */
import { javascriptRunners } from "../javascript.ts";
import { bytesOf, symbol, type Exports } from "../modules.ts";
import { noise } from "../random.ts";
import { runResident } from "../resident.ts";
import { valueArray, VALUE_BYTES } from "../stored.ts";
import { has } from "../suite.ts";
import { argumentsOf, expectRefusal, verifyResult } from "./calls.ts";
import { bulkCases, verifyMatrix } from "./subject.ts";
import type { MatrixCase, MatrixFormat, MatrixSubject } from "./subject.ts";

export const { ts, js } = javascriptRunners({
  covers: (subject: MatrixSubject) => has(subject, "quantize", "dequantize"),
  session: ({ exports, hasWasm, run }) => ({
    async check(subject: MatrixSubject) {
      for (const trial of bulkCases(subject)) {
        // A few rows are not worth a copy of whole tensors.
        const length = trial.firstRow === undefined && !trial.refused ? trial.values.length : 0;
        run(subject, length / VALUE_BYTES[trial.format], () => {
          try {
            check(exports, subject, trial);
            if (hasWasm) checkResident(exports, subject, trial);
          } catch (error) {
            expectRefusal(trial, error);
          }
        });
      }
    },
  }),
});

function check(exports: Exports, format: MatrixFormat, trial: MatrixCase): void {
  const label = symbol(format, `_${trial.direction}`);
  const [input, options] = argumentsOf(format, trial);
  verifyResult(format, trial, label, exports[label]!(input, options));
  const blank = blankOutputs(trial);
  const dst = trial.direction === "quantize" ? keyed(format, blank) : blank[0];
  exports[label]!(input, { ...options, dst });
  verifyMatrix(format, trial, `${label} into dst`, blank.map(bytesOf));
}

function checkResident(exports: Exports, format: MatrixFormat, trial: MatrixCase): void {
  const isQuantize = trial.direction === "quantize";
  const name = symbol(format, `_${trial.direction}`);
  const label = `${name} in resident memory`;
  const [input, options] = argumentsOf(format, trial);
  const inputs = isQuantize ? [input as ArrayBufferView] : trial.stored;
  const results = runResident(label, inputs, blankOutputs(trial), (read, written, memory) => {
    const [src, dst] = isQuantize
      ? [read[0], keyed(format, written)]
      : [{ ...(input as object), ...keyed(format, read) }, written[0]];
    exports[name]!(src, { ...options, dst, memory });
  });
  verifyMatrix(format, trial, label, results);
}

function blankOutputs({ direction, stored, values, format }: MatrixCase): ArrayBufferView[] {
  return direction === "quantize"
    ? stored.map(({ length }) => noise(length))
    : [valueArray(noise(values.length), format)];
}

function keyed({ keys }: MatrixFormat, tensors: readonly ArrayBufferView[]): object {
  return Object.fromEntries(keys.map((key, at) => [key, tensors[at]]));
}
