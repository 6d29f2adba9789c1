/** A conversion in WGSL. */
import { asksFor, type Conversion } from "../../model/conversion.ts";
import { formOf, keyOf, type OutputFile, type Owner } from "../output.ts";
import { planOf, sidesOf } from "../plan.ts";
import { exactVectorForm, hasValueForm, scalarFunction, valueForm } from "./functions.ts";

/** Gives a reference to the function on codes. Without an owner, it is a helper. */
export function declareScalar(
  { module, options }: OutputFile,
  conversion: Conversion,
  owner: Owner | undefined,
): string {
  const name = (owner ? options.wgslPrefix : "") + conversion.name;
  return module.declare({
    ...formOf(owner, asksFor(conversion, "scalar"), `${name}_bits`),
    code: () => scalarFunction(planOf(conversion), keyOf(name, owner)),
  });
}

export function declareConversion(file: OutputFile, conversion: Conversion, owner: Owner): void {
  const name = file.options.wgslPrefix + conversion.name;
  const declare = (symbol: string, code: () => string): unknown =>
    file.module.declare({ ...formOf(owner, true, symbol), code });
  declareScalar(file, conversion, owner);
  if (asksFor(conversion, "scalar") && hasValueForm(sidesOf(conversion)))
    declare(name, () => valueForm(planOf(conversion), name));
  for (const width of asksFor(conversion, "vector") ? conversion.widths : []) {
    declare(`${name}_x${width}_bits`, () => exactVectorForm(planOf(conversion), name, width));
    declare(`${name}_x${width}`, () => valueForm(planOf(conversion), `${name}_x${width}`, width));
  }
}
