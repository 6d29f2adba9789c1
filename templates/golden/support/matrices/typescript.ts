/** Runs the generated TypeScript of matrix formats. */
import { javascriptRunner } from "../javascript.ts";
import { symbol, type Exports } from "../modules.ts";
import { noise } from "../random.ts";
import { valueArray, VALUE_BYTES } from "../stored.ts";
import { has } from "../suite.ts";
import { argumentsOf, expectRefusal, verifyResult } from "./calls.ts";
import { bulkCases, type MatrixCase, type MatrixFormat, type MatrixSubject } from "./subject.ts";

export const ts = javascriptRunner({
  covers: (subject: MatrixSubject) => has(subject, "quantize", "dequantize"),
  session: ({ exports, run }) => ({
    async check(subject: MatrixSubject) {
      for (const trial of bulkCases(subject)) {
        // Only decoding has WebAssembly, and a few rows are not worth a copy of whole tensors.
        const isWhole = trial.direction === "dequantize" && trial.firstRow === undefined;
        const length = isWhole && !trial.refused ? trial.values.length : 0;
        run(subject, length / VALUE_BYTES[trial.format], () => {
          try {
            check(exports, subject, trial);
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
  if (trial.direction === "quantize") return;
  const dst = valueArray(noise(trial.values.length), trial.format);
  exports[label]!(input, { ...options, dst });
  verifyResult(format, trial, `${label} into dst`, dst);
}
