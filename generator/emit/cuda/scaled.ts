/** The scaled forms of a conversion in CUDA and host C++. */
import { keyOfCast } from "../../algorithms/callees.ts";
import { scaledKernel, scaledProgram } from "../../algorithms/scaled.ts";
import { functionOf } from "../../ir/kernel/function.ts";
import { entryKey } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { asksFor, isStochastic, type Conversion } from "../../model/conversion.ts";
import type { Format } from "../../model/format.ts";
import { printCudaFunction } from "../../print/cuda.ts";
import type { Externals } from "../../print/function.ts";
import { call } from "../../print/syntax.ts";
import { gridAmax } from "../../schedule/gpu.ts";
import { serialAmax } from "../../schedule/serial.ts";
import { formOf } from "../output.ts";
import { planOf } from "../plan.ts";
import { hasAmax, scaledPlan } from "../scaled.ts";
import { render } from "../templates.ts";
import { avx2LoopsOf } from "./avx2.ts";
import { accessor } from "./elements.ts";
import { declareKernel, externalsIn, type CudaFile } from "./file.ts";
import { conversionGuard } from "./guards.ts";
import { declareConverter, layoutType } from "./launch.ts";
import { takesCodes, takesCountThenScale } from "./refusals.ts";
import { C_TYPES } from "./types.ts";

/** Gives a reference to the host's search for the largest finite magnitude among a format's codes. */
export function hostSearch(file: CudaFile, format: Format): string {
  return declareKernel(file, `search_${format.name}_codes`, "host", () =>
    serialAmax(format, file.host),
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
function scaledFunction(file: CudaFile, conversion: Conversion): string {
  const usual = externalsIn(file);
  const externals: Externals = {
    ...usual,
    call: (node, args) =>
      node.callee!.key === keyOfCast(conversion)
        ? call(refer(entryKey(`${conversion.name}_bits`)), args)
        : usual.call(node, args),
  };
  return printCudaFunction(
    `${conversion.name}_scaled_bits`,
    functionOf(scaledProgram(conversion, file.host.method)),
    externals,
    refer("NARROWCAST_INLINE"),
  );
}

export function declareScaled(file: CudaFile, conversion: Conversion): void {
  const { name, from: format } = conversion;
  const context = (): object => {
    const plan = scaledPlan(conversion);
    const { from, to } = plan;
    const arrays = {
      read: accessor(file, from, "read"),
      write: accessor(file, to, "append"),
      layouts: [from, to].map(layoutType),
    };
    return {
      ...plan,
      ...arrays,
      name,
      key: entryKey(name),
      srcType: C_TYPES[from.unitType],
      dstType: C_TYPES[to.unitType],
    };
  };
  const declare = (
    end: string,
    isWanted: boolean,
    when: "host" | "launch" | undefined,
    more: () => object,
  ): unknown =>
    file.module.declare({
      ...formOf(conversion, isWanted, `${name}_${end}`),
      guard: conversionGuard(conversion, `${name}_${end}`),
      when,
      code: () =>
        render(`cuda/${end.replace("_bits", "").replace("_", "-")}`, { ...context(), ...more() }),
    });

  const codes = isStochastic(conversion) ? [0, 1, 2] : [0, 1];
  declare("scaled_bits", asksFor(conversion, "scalar"), undefined, () => ({
    function: scaledFunction(file, conversion),
    refusals: takesCodes(
      `${name}_scaled_bits`,
      codes.map(() => "unsigned"),
      asksFor(conversion, "scalar") ? codes : [],
    ),
  }));
  if (asksFor(conversion, "array")) {
    declare("scaled_array", true, "host", () => ({
      simdLoops: avx2LoopsOf(planOf(conversion), scaledKernel(conversion, "avx2"), 32),
      refusals: takesCountThenScale(`${name}_scaled_array`, 2),
    }));
    if (hasAmax(conversion))
      declare("amax", true, "host", () => ({ search: hostSearch(file, format) }));
  }
  if (asksFor(conversion, "kernel")) {
    declare("scaled_launch", true, "launch", () => ({
      kernel: declareConverter(file, `${name}_scaled_kernel`, "cuda/scaled-converter", context()),
      refusals: takesCountThenScale(`${name}_scaled_launch`, 2),
    }));
    if (hasAmax(conversion))
      declare("amax_launch", true, "launch", () => ({ kernel: deviceSearch(file, format) }));
  }
}
