/** The scaled form of a conversion in WGSL. */
import { scaledProgram } from "../../algorithms/scaled.ts";
import { functionOf } from "../../ir/kernel/function.ts";
import { asksFor, type Conversion } from "../../model/conversion.ts";
import { formOf } from "../output.ts";
import { scaledPlan } from "../scaled.ts";
import { wgslFunction, type WgslFile } from "./file.ts";

/** Gives the function's name. */
export function declareScaled(file: WgslFile, conversion: Conversion): string {
  const name = file.options.wgslPrefix + conversion.name;
  file.module.declare({
    ...formOf(conversion, asksFor(conversion, "scalar"), `${name}_scaled_bits`),
    code: () =>
      wgslFunction(
        file,
        `${name}_scaled_bits`,
        `${name}_bits ${scaledPlan(conversion).clause}`,
        functionOf(scaledProgram(conversion)),
      ),
  });
  return `${name}_scaled_bits`;
}
