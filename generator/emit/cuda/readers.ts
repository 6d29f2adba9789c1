/** A block format's readers in CUDA and host C++. */
import type { KernelFunction } from "../../ir/kernel/function.ts";
import { entryKey } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { defaultCast } from "../../model/conversion.ts";
import { BINARY32, type FloatFormat } from "../../model/format.ts";
import {
  hasForm,
  isRecord,
  RUN,
  takesTensorScale,
  type Formula,
} from "../../model/formula/formula.ts";
import { periodOf } from "../../schedule/readers/frame.ts";
import { plainReader, raggedReader, stagedReader } from "../../schedule/readers/lanes.ts";
import { pairedReader } from "../../schedule/readers/pairs.ts";
import { HALVES } from "../../schedule/registers/widen.ts";
import { readerContract } from "../blocks/reader-contract.ts";
import { formOf } from "../output.ts";
import { render } from "../templates.ts";
import { declareKernel, type CudaFile } from "./file.ts";
import { blockGuard } from "./guards.ts";
import { packerOf } from "./packed.ts";

/** The parameters of a reader, what it passes to one like it, and what to its kernel function. */
function signatureOf(formula: Formula): Record<"parameters" | "passed" | "arguments", string[]> {
  const tensors = formula.tensors.map(({ name }) => name);
  const numbers = isRecord(formula) ? ["run"] : ["r", "run", "rows", "cols"];
  const isScaled = takesTensorScale(formula);
  const { runs, bytes } = isRecord(formula) ? periodOf(formula) : { runs: 0, bytes: [] };
  const period = runs > 1 ? `(run / ${runs}u)` : "run";
  const start = (tensor: string, at: number): string =>
    `${refer("first_byte")}(${tensor})${runs ? ` + ${bytes[at]}ull * ${period}` : ""}`;
  return {
    parameters: [
      ...tensors.map((name) => `const void* ${name}`),
      ...numbers.map((name) => `unsigned ${name}`),
      ...(isScaled ? ["float tensor_scale = 1.0f"] : []),
    ],
    passed: [...tensors, ...numbers, ...(isScaled ? ["tensor_scale"] : [])],
    arguments: [
      ...tensors.map(start),
      ...(runs === 0 ? numbers : runs > 1 ? [`run % ${runs}u`] : []),
      ...(isScaled ? [`${refer("bit_cast")}<unsigned>(tensor_scale)`] : []),
    ],
  };
}

export function readerOf({ name }: Formula): string {
  return `own::${refer(entryKey(`${name}_read_x32`))}`;
}

/** Gives a reference to what rounds a run of f32 values into pairs. */
export function pairingOf(file: CudaFile, half: FloatFormat): string {
  const packing = { from: "padded", to: "padded" } as const;
  return refer(packerOf(file)(defaultCast(BINARY32, half), packing, RUN));
}

export function declareReaders(file: CudaFile, formula: Formula): void {
  if (!hasForm({ ...formula, only: undefined }, "reader")) return;
  const { module, device } = file;
  const context = { ...signatureOf(formula), name: formula.name, isMatrix: !isRecord(formula) };
  const declare = (end: string, code: () => string): unknown =>
    module.declare({
      ...formOf(formula, hasForm(formula, "reader"), `${formula.name}_read_x32${end}`),
      guard: blockGuard(formula, `${formula.name}_read_x32${end}`),
      code,
    });
  const helper = (
    end: string,
    side: "both" | "instructions",
    kernel?: KernelFunction,
  ): string | undefined =>
    kernel && declareKernel(file, `${formula.name}_${end}`, side, () => kernel, formula);

  declare("", () =>
    render("cuda/reader", {
      ...context,
      contract: readerContract(formula, "cuda"),
      ragged: context.isMatrix && helper("ragged_run", "both", raggedReader(formula, device)),
      staged: helper("device_run", "instructions", stagedReader(formula, device, packerOf(file))),
      plain: helper("run", "both", plainReader(formula, device)),
    }),
  );
  for (const half of HALVES) {
    const build = (): KernelFunction | undefined =>
      pairedReader(formula, half, device, packerOf(file));
    declare(`_${half.name}`, () =>
      render("cuda/pair-reader", {
        ...context,
        half: half.name,
        paired: helper(`${half.name}_run`, "instructions", build()),
        reader: readerOf(formula),
        pairing: pairingOf(file, half),
      }),
    );
  }
}
