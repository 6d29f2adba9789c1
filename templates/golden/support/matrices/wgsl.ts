/** Runs the generated WebGPU kernels of matrix formats. */
import { gpuDevice } from "../gpu.ts";
import { symbol } from "../modules.ts";
import { checkShaderReader } from "../shader-readers.ts";
import { importKernels, wgslRunner } from "../shaders.ts";
import { argumentsOf, expectRefusal, verifyResult } from "./calls.ts";
import { bulkCases, readerCases, rowsOf, type MatrixSubject } from "./subject.ts";

export const wgsl = wgslRunner({
  async open(suite) {
    const [kernels, device] = [await importKernels(suite), await gpuDevice()];
    return {
      async check(subject: MatrixSubject) {
        for (const trial of bulkCases(subject)) {
          const label = symbol(subject, `_${trial.direction}OnGpu`);
          try {
            const result = await kernels[label]!(device, ...argumentsOf(subject, trial));
            verifyResult(subject, trial, label, result);
          } catch (error) {
            expectRefusal(trial, error);
          }
        }
        for (const trial of readerCases(subject).filter(({ leeway }) => leeway)) {
          const place = `golden_row + ${trial.firstRow ?? 0}u, golden_run, ${trial.rows}u, ${trial.cols}u`;
          await checkShaderReader(suite, subject, trial, rowsOf(trial), place);
        }
      },
    };
  },
});
