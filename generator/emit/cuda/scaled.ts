/** The scaled forms of a conversion in CUDA and host C++. */
import { keyOfCast } from "../../algorithms/callees.ts";
import { scaledKernel, scaledProgram } from "../../algorithms/scaled.ts";
import { functionOf } from "../../ir/kernel/function.ts";
import { entryKey } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { asksFor, isStochastic, type Conversion, type Scaling } from "../../model/conversion.ts";
import type { Format } from "../../model/format.ts";
import { printCudaFunction } from "../../print/cuda.ts";
import type { Externals } from "../../print/function.ts";
import { call } from "../../print/syntax.ts";
import { gridAmax } from "../../schedule/gpu.ts";
import { serialAmax } from "../../schedule/serial.ts";
import { simdAmax } from "../../schedule/simd/search.ts";
import { formOf } from "../output.ts";
import { planOf } from "../plan.ts";
import { arraysPlan, hasAmax, SCALING_WORDS } from "../scaled.ts";
import { render } from "../templates.ts";
import { accessor } from "./elements.ts";
import { declareKernel, externalsIn, type CudaFile } from "./file.ts";
import { conversionGuard } from "./guards.ts";
import { declareConverter, layoutType } from "./launch.ts";
import { takesCodes, takesCountThenScale } from "./refusals.ts";
import { callOfLoops, declareVersions } from "./simd.ts";
import { typedOverload, type ArrayFunction } from "./typed.ts";
import { C_TYPES } from "./types.ts";

/** Gives a reference to the host's search for the largest finite magnitude among a format's codes. */
export function hostSearch(file: CudaFile, format: Format): string {
  const stem = `search_${format.name}_codes`;
  const serial = declareKernel(file, stem, "host", () => serialAmax(format, file.host));
  return (
    declareVersions(file, stem, (machine) => simdAmax(file.loops, machine, format), serial).best ??
    serial
  );
}

/** The same for the kernel. */
export function deviceSearch(file: CudaFile, format: Format): string {
  const search = declareKernel(file, `search_${format.name}_pieces`, "launch", () =>
    gridAmax(format, file.device),
  );
  const name: string = file.module.declare({
    names: [`find_${format.name}_amax`],
    visibility: "private",
    when: "launch",
    code: () => render("cuda/search-kernel", { name, search }),
  });
  return name;
}

/** From f32, the second stage is the conversion itself. */
function scaledFunction(file: CudaFile, conversion: Conversion, scaling: Scaling): string {
  const usual = externalsIn(file);
  const externals: Externals = {
    ...usual,
    call: (node, args) =>
      node.callee!.key === keyOfCast(conversion)
        ? call(refer(entryKey(`${conversion.name}_bits`)), args)
        : usual.call(node, args),
  };
  return printCudaFunction(
    `${conversion.name}_${SCALING_WORDS[scaling].form}_bits`,
    functionOf(scaledProgram(conversion, scaling, file.host.method)),
    externals,
    refer("NARROWCAST_INLINE"),
  );
}

function contextOf(file: CudaFile, conversion: Conversion): object {
  const plan = arraysPlan(conversion);
  const { from, to } = plan;
  return {
    ...plan,
    read: accessor(file, from, "read"),
    write: accessor(file, to, "append"),
    layouts: [from, to].map(layoutType),
    name: conversion.name,
    key: entryKey(conversion.name),
    srcType: C_TYPES[from.unitType],
    dstType: C_TYPES[to.unitType],
  };
}

const BUILDS = { scalar: undefined, array: "host", kernel: "launch" } as const;

function declareForm(
  file: CudaFile,
  conversion: Conversion,
  kind: keyof typeof BUILDS,
  symbol: string,
  template: string,
  more: () => object,
): void {
  const isWanted = asksFor(conversion, kind);
  // Arrays and kernels call the scalar.
  if (!isWanted && kind !== "scalar") return;
  file.module.declare({
    ...formOf(conversion, isWanted, symbol),
    guard: conversionGuard(conversion, symbol),
    when: BUILDS[kind],
    code: () => render(template, { ...contextOf(file, conversion), ...more() }),
  });
}

export function declareScaled(file: CudaFile, conversion: Conversion): void {
  const { name, from, scaled = [] } = conversion;
  const forms = scaled.map((scaling) => ({
    scaling,
    words: SCALING_WORDS[scaling],
    stem: `${name}_${SCALING_WORDS[scaling].form}`,
  }));
  const typed = (described: ArrayFunction): string =>
    typedOverload(file, arraysPlan(conversion), described);
  const stream = "cudaStream_t stream";
  const codes = isStochastic(conversion) ? [0, 1, 2] : [0, 1];
  for (const { scaling, words, stem } of forms) {
    declareForm(file, conversion, "scalar", `${stem}_bits`, "cuda/scaled", () => ({
      ...words,
      function: scaledFunction(file, conversion, scaling),
      refusals: takesCodes(
        `${stem}_bits`,
        codes.map(() => "unsigned"),
        asksFor(conversion, "scalar") ? codes : [],
      ),
    }));
    declareForm(file, conversion, "array", `${stem}_array`, "cuda/scaled-array", () => ({
      ...words,
      loops: callOfLoops(file, planOf(conversion), {
        stem,
        key: entryKey(`${stem}_array`),
        isScaled: true,
        kernelIn: ({ unit }) => ({
          kernel: scaledKernel(conversion, scaling, unit),
          orderedBits: 32,
        }),
        portable: () => render("cuda/scaled-loop", { ...contextOf(file, conversion), ...words }),
      }),
      refusals: takesCountThenScale(`${stem}_array`, 2),
      typed: typed({ name: `${stem}_array`, result: "void", more: [`float ${words.operand}`] }),
    }));
  }
  if (hasAmax(conversion))
    declareForm(file, conversion, "array", `${name}_amax`, "cuda/amax", () => ({
      search: hostSearch(file, from),
      typed: typed({ name: `${name}_amax`, result: "float", onlyReads: true }),
    }));
  for (const { words, stem } of forms) {
    declareForm(file, conversion, "kernel", `${stem}_launch`, "cuda/scaled-launch", () => ({
      ...words,
      kernel: declareConverter(file, `${stem}_kernel`, "cuda/scaled-converter", {
        ...contextOf(file, conversion),
        ...words,
      }),
      refusals: takesCountThenScale(`${stem}_launch`, 2),
      typed: typed({
        name: `${stem}_launch`,
        result: "cudaError_t",
        more: [`${refer("scale_source")} scale`, stream],
      }),
    }));
  }
  if (hasAmax(conversion))
    declareForm(file, conversion, "kernel", `${name}_amax_launch`, "cuda/amax-launch", () => ({
      kernel: deviceSearch(file, from),
      typed: typed({
        name: `${name}_amax_launch`,
        result: "cudaError_t",
        more: ["float* result", stream],
        onlyReads: true,
      }),
    }));
}
