/** A conversion in CUDA and host C++. */
import { asksFor, type Conversion } from "../../model/conversion.ts";
import { formOf, keyOf, type Owner } from "../output.ts";
import { planOf } from "../plan.ts";
import { arrayCode } from "./array.ts";
import type { CudaFile } from "./file.ts";
import { declareScalar } from "./functions.ts";
import { conversionGuard } from "./guards.ts";
import { launchCode } from "./launch.ts";
import { vectorCode } from "./vectors.ts";

/** Without an owner, it is a helper. */
export function declareConversion(
  file: CudaFile,
  conversion: Conversion,
  owner: Owner | undefined,
): void {
  const { name, widths } = conversion;
  const declare = (end: string, code: () => string, when?: "host" | "launch"): unknown =>
    file.module.declare({
      ...formOf(owner, true, name + end),
      guard: conversionGuard(conversion, name + end),
      when,
      code,
    });
  declareScalar(file, conversion, owner);
  for (const width of asksFor(conversion, "vector") ? widths : [])
    declare(`_x${width}`, () => vectorCode(file, planOf(conversion), width));
  if (asksFor(conversion, "array"))
    declare("_array", () => arrayCode(file, planOf(conversion), keyOf(name, owner)), "host");
  if (owner && asksFor(conversion, "kernel"))
    declare("_launch", () => launchCode(file, planOf(conversion)), "launch");
}
