/** A record format's array functions and launchers. */
import type { KernelFunction } from "../../ir/kernel/function.ts";
import type { Direction } from "../../kernels/frame.ts";
import { refer } from "../../link/reference.ts";
import {
  drawsRandom,
  recordBytes,
  shorthandOf,
  takesTensorScale,
} from "../../model/formula/formula.ts";
import type { Formula, RecordFormula } from "../../model/formula/formula.ts";
import { serialKernel } from "../../schedule/serial.ts";
import { sharedDecoder, sharedEncoder } from "../../schedule/share.ts";
import { simdKernel } from "../../schedule/simd/index.ts";
import { contractOf } from "../blocks/plan.ts";
import { render } from "../templates.ts";
import { declareKernel, type CudaFile } from "./file.ts";
import { takesCountThenScale } from "./refusals.ts";
import { declareVersions } from "./simd.ts";
import { decodingTiles, encodingTiles } from "./tiles.ts";

export const VALUES = `${refer("value_type")}<Format>*`;

/** The arrays of a call, in its order. */
export function arraysOf(
  direction: Direction,
  tensors: readonly string[],
  type = "unsigned char*",
): string[] {
  return direction === "quantize"
    ? [`const ${VALUES} src`, ...tensors.map((name) => `${type} ${name}`)]
    : [...tensors.map((name) => `const ${type} ${name}`), `${VALUES} dst`];
}

export interface Parts {
  readonly name: string;
  readonly tensors: readonly string[];
  readonly isQuantize: boolean;
  readonly isStochastic: boolean;
  readonly hasTensorScale: boolean;
  /** A kernel's arguments for the random words from `start` on, and the parameters that they come from. */
  readonly stream: readonly string[];
  readonly streamParameters: readonly string[];
}

export function partsOf(formula: Formula, direction: Direction): Parts {
  const isStochastic = drawsRandom(formula) && direction === "quantize";
  return {
    name: `${formula.name}_${direction}`,
    tensors: formula.tensors.map(({ name }) => name),
    isQuantize: direction === "quantize",
    isStochastic,
    hasTensorScale: takesTensorScale(formula),
    stream: isStochastic
      ? [
          `${refer("random_key")}(seed)`,
          "static_cast<unsigned>(start)",
          "static_cast<unsigned>(start >> 32u)",
        ]
      : [],
    streamParameters: isStochastic
      ? ["unsigned seed = 0", "unsigned long long start_index = 0"]
      : [],
  };
}

function summaryOf(formula: RecordFormula, direction: Direction): string {
  const sizes = formula.tensors
    .map(
      (tensor) =>
        `${recordBytes(tensor)} ${recordBytes(tensor) === 1 ? "byte" : "bytes"} of \`${tensor.name}\``,
    )
    .join(" and ");
  const summary =
    direction === "quantize"
      ? `Quantises \`count\` values in host memory. Each block of ${formula.extent}, a last short one too, fills ${sizes}.`
      : `Decodes the first \`count\` values of blocks in host memory. Each block of ${formula.extent} takes ${sizes}.`;
  return shorthandOf(formula) || direction === "quantize"
    ? summary
    : `${contractOf(formula)}\n\n${summary}`;
}

export function hostCode(file: CudaFile, formula: RecordFormula, direction: Direction): string {
  const parts = partsOf(formula, direction);
  const { name, tensors, hasTensorScale, stream, streamParameters } = parts;
  const build = (): KernelFunction => serialKernel(formula, direction, file.loops);
  const serial = declareKernel(file, `${name}_serial`, "host", build, formula);
  const { best, records } = declareVersions(
    file,
    name,
    (machine) => simdKernel(formula, direction, file.loops, machine),
    serial,
    formula,
  );
  return render("cuda/records", {
    ...parts,
    summary: summaryOf(formula, direction),
    parameters: [
      ...arraysOf(direction, tensors),
      "unsigned long long count",
      ...(hasTensorScale ? ["float tensor_scale"] : []),
      ...streamParameters,
    ],
    sizes: [formula.extent, records, ...formula.tensors.map(recordBytes)],
    simd: best,
    serial,
    arguments: [
      ...tensors.map((_, at) => `stored[${at}]`),
      "values",
      ...(hasTensorScale ? [`${refer("bit_cast")}<unsigned>(tensor_scale)`] : []),
      ...stream,
      "records",
    ],
    refusals: hasTensorScale ? takesCountThenScale(name, tensors.length + 1) : "",
  });
}

export function launchCode(file: CudaFile, formula: RecordFormula, direction: Direction): string {
  const parts = partsOf(formula, direction);
  const { name, tensors, hasTensorScale, isQuantize, isStochastic, stream, streamParameters } =
    parts;
  const {
    function: work,
    threads,
    owners,
  } = (isQuantize ? sharedEncoder : sharedDecoder)(formula, file.device);
  const leading = [
    ...arraysOf(direction, tensors),
    "unsigned long long count",
    ...(hasTensorScale ? [`${refer("scale_source")} tensor_scale`] : []),
  ];
  const context = {
    ...parts,
    size: formula.extent,
    threads,
    owners,
    hasSpareThreads: owners < threads,
  };
  const kernel: string = file.module.declare({
    names: [`${name}_kernel`],
    key: `kernel ${name}`,
    visibility: "private",
    when: "launch",
    code: () =>
      render("cuda/records-kernel", {
        ...context,
        name: kernel,
        parameters: [
          ...leading,
          ...streamParameters.map((parameter) => parameter.replace(" = 0", "")),
        ],
        callee: declareKernel(file, `${name}_share`, "launch", () => work, formula),
        arguments: [
          ...formula.tensors.map(
            (tensor) =>
              `${tensor.name} + record${recordBytes(tensor) > 1 ? ` * ${recordBytes(tensor)}u` : ""}`,
          ),
          "values",
          ...(hasTensorScale ? [`${refer("bits_of")}(tensor_scale)`] : []),
          ...stream,
        ],
      }),
  });
  const arrays = isQuantize ? ["src", ...tensors] : [...tensors, "dst"];
  const passed = [
    ...(hasTensorScale ? ["tensor_scale"] : []),
    ...(isStochastic ? ["seed", "start_index"] : []),
  ];
  return render("cuda/records-launch", {
    ...context,
    kernel,
    tiles: isQuantize ? encodingTiles(file, formula, formula) : decodingTiles(file, formula),
    tileArguments: [...arrays, ...passed],
    advances: [
      ...[isQuantize ? "src" : "dst", ...(isStochastic ? ["start_index"] : [])].map(
        (each) => `${each} += done`,
      ),
      ...formula.tensors.map(
        (tensor) => `${tensor.name} += done / ${formula.extent}u * ${recordBytes(tensor)}u`,
      ),
    ],
    parameters: [...leading, "cudaStream_t stream", ...streamParameters],
    nulls: arrays.map((array) => `${array} == nullptr`).join(" || "),
    arguments: [...arrays, "count", ...passed],
    refusals: hasTensorScale ? takesCountThenScale(`${name}_launch`, arrays.length) : "",
  });
}
