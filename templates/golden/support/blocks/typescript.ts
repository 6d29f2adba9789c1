/** Runs the generated TypeScript of record formats. */
import { javascriptRunners } from "../javascript.ts";
import { bytesOf, symbol, type Exports } from "../modules.ts";
import { noise } from "../random.ts";
import { runResident } from "../resident.ts";
import { DIRECTIONS, valueArray } from "../stored.ts";
import { has } from "../suite.ts";
import { argumentsOf, storedOf, verifyResult } from "./calls.ts";
import { trialsOf, verifyBlocks } from "./subject.ts";
import type { BlockCase, BlockFormat, BlockSubject } from "./subject.ts";

export const { ts, js } = javascriptRunners({
  covers: (subject: BlockSubject) => has(subject, ...DIRECTIONS),
  session: ({ exports, hasWasm, run }) => ({
    async check(subject: BlockSubject) {
      for (const trial of trialsOf(subject).filter(({ direction }) => has(subject, direction))) {
        run(subject, trial.count, () => check(exports, subject, trial));
        if (hasWasm) run(subject, trial.count, () => checkResident(exports, subject, trial));
      }
    },
  }),
});

function check(exports: Exports, format: BlockFormat, trial: BlockCase): void {
  const isQuantize = trial.direction === "quantize";
  const label = symbol(format, isQuantize ? "Quantize" : "Dequantize");
  const [input, options] = argumentsOf(format, trial);
  verifyResult(format, trial, label, exports[label]!(input, options));

  const used = trial.stored.map(({ length }) => noise(length));
  const dst = isQuantize ? storedOf(used) : valueArray(noise(trial.values.length), trial.format);
  exports[label]!(input, { ...options, dst });
  verifyBlocks(
    format,
    trial,
    `${label} into dst`,
    isQuantize ? used : [bytesOf(dst as Uint8Array)],
  );
}

function checkResident(exports: Exports, format: BlockFormat, trial: BlockCase): void {
  const isQuantize = trial.direction === "quantize";
  const name = symbol(format, isQuantize ? "Quantize" : "Dequantize");
  const label = `${name} in resident memory`;
  const values = valueArray(isQuantize ? trial.values : noise(trial.values.length), trial.format);
  const blank = trial.stored.map(({ length }) => noise(length));
  const [inputs, outputs] = isQuantize ? [[values], blank] : [trial.stored, [values]];
  const results = runResident(label, inputs, outputs, (read, written, memory) => {
    const stored = (isQuantize ? written : read) as Uint8Array[];
    const [input, options] = argumentsOf(format, { ...trial, stored });
    const [src, dst] = isQuantize ? [read[0], storedOf(stored)] : [input, written[0]];
    exports[name]!(src, { ...options, dst, memory });
  });
  verifyBlocks(format, trial, label, results);
}
