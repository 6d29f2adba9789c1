/** `_encode_block` in CUDA and host C++, and what the tile kernels share with it. */
import type { KernelFunction } from "../../ir/kernel/function.ts";
import { refer } from "../../link/reference.ts";
import { BINARY32 } from "../../model/format.ts";
import { shorthandOf, type Formula, type RecordFormula } from "../../model/formula/formula.ts";
import { HALVES } from "../../schedule/registers/widen.ts";
import { nanSettler } from "../../schedule/readers/tiles.ts";
import { lengthening, recordWriter, registerAmax, wordsOfRecord } from "../../schedule/writers.ts";
import { conversionFor } from "../callees.ts";
import { helper } from "../output.ts";
import { render } from "../templates.ts";
import { declareKernel, type CudaFile } from "./file.ts";
import { declareScalar } from "./functions.ts";
import { declareWrapper, registerWrapper } from "./hardware/print.ts";
import { packerOf } from "./packed.ts";
import { pairingOf } from "./readers.ts";
import { partsOf } from "./records.ts";

/** Declares what the library's values in registers are widened, rounded and settled by. */
export function declareRegisterValues(file: CudaFile): void {
  const { module } = file;
  const halves = (routine: (half: (typeof HALVES)[number]) => string): object =>
    Object.fromEntries(HALVES.map((half) => [half.name, routine(half)]));
  helper(module, "value_words", () =>
    render(
      "cuda/value-words",
      halves((half) => declareScalar(file, conversionFor(module, lengthening(half)), undefined)),
    ),
  );
  helper(module, "run_words", () =>
    render(
      "cuda/run-words",
      halves((half) => pairingOf(file, half)),
    ),
  );
  module.declare({
    names: ["times_power"],
    visibility: "private",
    when: "instructions",
    code: () =>
      render("cuda/times-power", {
        permute: declareWrapper(module, registerWrapper("permute")),
        multiply: declareWrapper(module, registerWrapper("mulBf16")),
      }),
  });
  declareKernel(file, "with_canonical_nan", "both", nanSettler);
}

function amaxOf(file: CudaFile, count: number): string {
  const name = `amax_of_${count}`;
  const searches = [BINARY32, ...HALVES].map((format) => ({
    format: format.name,
    search: declareKernel(file, `${name}_${format.name}`, "instructions", () =>
      registerAmax(format, count, file.device),
    ),
  }));
  const self: string = file.module.declare({
    names: [name],
    visibility: "private",
    when: "instructions",
    code: () => render("cuda/register-amax", { name: self, count, searches }),
  });
  return name;
}

/** Gives a reference to the function from `value_words` and the stream's words to a record's words. */
export function writerOf(file: CudaFile, owner: Formula, record: RecordFormula): string {
  const { hasTensorScale, isStochastic } = partsOf(record, "quantize");
  const kernel = (
    end: string,
    side: "both" | "instructions",
    build: () => KernelFunction,
  ): string => declareKernel(file, `${owner.name}_${end}`, side, build, owner);
  const general = kernel("any_words", "both", () => recordWriter(record, file.device));
  if (!shorthandOf(record)) return general;

  const shortcuts = { pack: packerOf(file), amax: (count: number) => amaxOf(file, count) };
  const words = [
    ...(hasTensorScale ? ["tensor_scale"] : []),
    ...(isStochastic ? ["key", "start_low", "start_high"] : []),
  ];
  const context = {
    general,
    count: wordsOfRecord(record).all,
    parameters: ["Values values", ...words.map((word) => `unsigned ${word}`)],
    arguments: ["values", ...words],
  };
  const rare: string = file.module.declare({
    names: [`${owner.name}_rare_words`],
    key: `rare words of ${owner.name}`,
    visibility: "private",
    when: "instructions",
    code: () => render("cuda/rare-words", { ...context, name: rare }),
  });
  const ordinary = kernel("ordinary_words", "instructions", () =>
    recordWriter(record, file.device, shortcuts),
  );
  const code = (name: string): string =>
    render("cuda/record-words", { ...context, name, rare, ordinary });
  return helper(file.module, `${owner.name}_words`, code, `words of ${owner.name}`);
}

export function encodeBlockCode(file: CudaFile, formula: RecordFormula, name: string): string {
  const { hasTensorScale, isStochastic, stream, streamParameters } = partsOf(formula, "quantize");
  return render("cuda/encode-block", {
    name,
    size: formula.extent,
    words: wordsOfRecord(formula).codes,
    isShorthand: Boolean(shorthandOf(formula)),
    isStochastic,
    writer: writerOf(file, formula, formula),
    parameters: [...(hasTensorScale ? ["float tensor_scale"] : []), ...streamParameters],
    arguments: [
      ...(hasTensorScale ? [`${refer("bit_cast")}<unsigned>(tensor_scale)`] : []),
      ...stream,
    ],
  });
}
