/** A matrix format's host functions and launchers. */
import type { KernelFunction } from "../../ir/kernel/function.ts";
import type { Direction } from "../../kernels/frame.ts";
import { checkKernel, placesKernel, sizesKernel, type CheckKind } from "../../kernels/shape.ts";
import { refer } from "../../link/reference.ts";
import type { MatrixFormula } from "../../model/formula/formula.ts";
import {
  decodedPerThread,
  teamEncoder,
  teamSize,
  threadDecoder,
  WARP,
} from "../../schedule/gpu.ts";
import { serialKernel } from "../../schedule/serial.ts";
import { sharedDecoder, sharedEncoder } from "../../schedule/share.ts";
import { simdKernel } from "../../schedule/simd/index.ts";
import { contractOf } from "../blocks/plan.ts";
import { render } from "../templates.ts";
import { declareKernel, type CudaFile } from "./file.ts";
import { arraysOf, partsOf, VALUES, type Parts } from "./records.ts";
import { declareVersions } from "./simd.ts";
import { encodingTiles, matrixTiles } from "./tiles.ts";

const SHAPE = ["unsigned long long rows", "unsigned long long cols"];

function contextOf(file: CudaFile, formula: MatrixFormula, direction: Direction): Parts {
  const parts = partsOf(formula, direction);
  const { isQuantize, tensors } = parts;
  const check = (kind: CheckKind): string | undefined => {
    const kernel = checkKernel(formula, kind, file.host);
    const name = `${formula.name}_check_${kind}`;
    return kernel && declareKernel(file, name, "host", () => kernel, formula);
  };
  const context = {
    ...parts,
    constness: isQuantize ? "" : "const ",
    limits: formula.extent,
    arguments: tensors.map((name) => `${name}_bytes`),
    sizes: declareKernel(
      file,
      `${formula.name}_sizes`,
      "host",
      () => sizesKernel(formula, file.host),
      formula,
    ),
    checkShape: check(isQuantize ? "stores" : "shape"),
    checkData: !isQuantize && check("data"),
  };
  return context;
}

export function hostCode(file: CudaFile, formula: MatrixFormula, direction: Direction): string {
  const context = contextOf(file, formula, direction);
  const inView = { ...file.loops, values: "view" } as const;
  const refusal =
    "Gives false, and writes nothing, if the shape is beyond the limits or a value would lie outside a tensor.";
  const { tensors, hasTensorScale, stream, streamParameters } = context;
  return render("cuda/matrix", {
    ...context,
    parameters: [
      ...arraysOf(direction, tensors, "void*"),
      ...SHAPE,
      ...(hasTensorScale ? ["float tensor_scale"] : []),
      ...streamParameters,
    ],
    shape: [
      ...["height", "width"],
      ...(hasTensorScale ? [`${refer("bit_cast")}<unsigned>(tensor_scale)`] : []),
    ],
    stream,
    summary: context.isQuantize
      ? `Quantises a row-major matrix in host memory. ${refusal}`
      : `${contractOf(formula)}\n\nDecodes tensors in host memory, row by row. ${refusal}`,
    simd: declareVersions(
      file,
      context.name,
      (machine) =>
        simdKernel(formula, direction, context.isQuantize ? inView : file.loops, machine),
      "nullptr",
      formula,
    ).best,
    serial: declareKernel(
      file,
      `${context.name}_serial`,
      "host",
      () => serialKernel(formula, direction, inView),
      formula,
    ),
  });
}

/** What a launch runs, on how many items, and the leading tensors that must be zeros first. */
interface Launch {
  readonly template: string;
  readonly threads: number;
  readonly count: string;
  readonly cleared: readonly string[];
  build(): KernelFunction;
  context?(): object;
}

function tileLaunch(
  file: CudaFile,
  formula: MatrixFormula,
  { isQuantize, tensors }: Parts,
): Launch {
  const threads = isQuantize ? teamSize(formula, WARP, WARP) : 1;
  return {
    template: "cuda/matrix-kernel",
    threads,
    count: isQuantize
      ? `sizes[${tensors.length}]`
      : `(height * width - 1u) / ${decodedPerThread(formula)}u + 1u`,
    cleared: isQuantize ? tensors : [],
    build: () =>
      isQuantize ? teamEncoder(formula, file.device, threads) : threadDecoder(formula, file.device),
  };
}

/** Rows of records keep the records' own kernels, which move whole pieces and need no atomics. */
function recordLaunch(file: CudaFile, formula: MatrixFormula, parts: Parts): Launch {
  const { record, scaleLayout } = formula.rowsOf!;
  const { isQuantize, tensors, hasTensorScale, stream } = parts;
  const shared = (isQuantize ? sharedEncoder : sharedDecoder)(record, file.device);
  const { threads, owners } = shared;
  const locate = (): KernelFunction => placesKernel(formula, file.device);
  return {
    template: "cuda/rows-kernel",
    threads,
    count: `height * ((width - 1u) / ${record.extent}u + 1u)`,
    cleared: isQuantize && scaleLayout === "tiled" ? tensors.slice(0, 1) : [],
    build: () => shared.function,
    context: () => ({
      owners,
      hasSpareThreads: owners < threads,
      locate: declareKernel(file, `${formula.name}_places`, "launch", locate, formula),
      placed: tensors.map((tensor, at) => `${tensor} + place[${at + 2}]`),
      words: [...(hasTensorScale ? [`${refer("bits_of")}(tensor_scale)`] : []), ...stream],
    }),
  };
}

export function launchCode(file: CudaFile, formula: MatrixFormula, direction: Direction): string {
  const context = contextOf(file, formula, direction);
  const { name, tensors, isQuantize, hasTensorScale, isStochastic, streamParameters } = context;
  const launch = (formula.rowsOf ? recordLaunch : tileLaunch)(file, formula, context);
  const { threads, count, cleared } = launch;
  const scale = hasTensorScale ? [`${refer("scale_source")} tensor_scale`] : [];
  const record = formula.rowsOf?.record;
  const tiles = isQuantize && record && encodingTiles(file, formula, record);
  const kernel: string = file.module.declare({
    names: [`${name}_kernel`],
    key: `kernel ${name}`,
    visibility: "private",
    when: "launch",
    code: () =>
      render(launch.template, {
        ...context,
        ...launch.context?.(),
        name: kernel,
        tiles,
        parameters: [
          ...tensors.map((tensor) => `${isQuantize ? "" : "const "}unsigned char* ${tensor}`),
          isQuantize ? `const ${VALUES} src` : `${VALUES} dst`,
          ...["unsigned rows", "unsigned cols", ...scale],
          ...streamParameters.map((parameter) => parameter.replace(" = 0", "")),
        ],
        threads,
        callee: declareKernel(file, `${name}_share`, "launch", launch.build, formula),
      }),
  });
  const arrays = [...tensors, isQuantize ? "src" : "dst"];
  const passed = [
    ...(hasTensorScale ? ["tensor_scale"] : []),
    ...(isStochastic ? ["seed", "start_index"] : []),
  ];
  return render("cuda/matrix-launch", {
    ...context,
    kernel,
    threads,
    count,
    cleared,
    nulls: arrays.map((array) => `${array} == nullptr`).join(" || "),
    parameters: [
      ...arraysOf(direction, tensors, "void*"),
      ...[...SHAPE, ...scale, "cudaStream_t stream", ...streamParameters],
    ],
    passed,
    runs: !isQuantize && matrixTiles(file, formula),
    tiles,
    size: record?.extent,
    tileArguments: [
      ...["src", ...tensors.map((tensor) => `${tensor}_bytes`), ...passed],
      ...(formula.rowsOf?.scaleLayout === "tiled" ? ["height", "width"] : []),
    ],
  });
}
