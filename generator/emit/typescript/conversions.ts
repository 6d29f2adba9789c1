/** A conversion in TypeScript. */
import { asksFor, type Conversion } from "../../model/conversion.ts";
import { camelCase } from "../../model/names.ts";
import { formOf, keyOf, type Owner } from "../output.ts";
import { planOf, sidesOf } from "../plan.ts";
import { assemble } from "../wasm/assemble.ts";
import { kernelText } from "../wasm/kernel.ts";
import { arrayFunction, vectorFunction } from "./bulk.ts";
import { declareAccessors } from "./elements.ts";
import { exportIf, type TypeScriptFile } from "./file.ts";
import { declareScalar, declareValueForm } from "./scalar.ts";

/** Declares `<name>Wasm`, which holds a module's bytes, and gives a reference to it. `name` is in snake_case. */
export function declareWasm(
  file: TypeScriptFile,
  name: string,
  owner: Owner | undefined,
  text: () => string,
): string {
  const self = file.module.declare({
    ...formOf(owner, false, `${camelCase(name)}Wasm`),
    async code() {
      const path = `wat/${file.spec.stem}/${owner || !file.spec.conversions.some((each) => each.name === name) ? name : `${name}.helper`}.wat`;
      file.sources.set(path, text());
      const base64 = Buffer.from(await assemble(path, file.sources.get(path)!)).toString("base64");
      return `/** Assembled from ${path}. */\nconst ${self} = "${base64}";`;
    },
  });
  return self;
}

/** Without an owner, it is a helper. */
export function declareConversion(
  file: TypeScriptFile,
  conversion: Conversion,
  owner: Owner | undefined,
): void {
  const { module, spec } = file;
  const name = camelCase(conversion.name);
  const naming = { key: keyOf(name, owner), export: exportIf(Boolean(owner)) };
  for (const side of Object.values(sidesOf(conversion))) declareAccessors(module, side);
  declareScalar(file, conversion, owner);
  declareValueForm(file, conversion, owner);
  for (const width of asksFor(conversion, "vector") ? conversion.widths : []) {
    module.declare({
      ...formOf(owner, true, `${name}X${width}`),
      code: () => vectorFunction(planOf(conversion), width, naming),
    });
  }
  if (!asksFor(conversion, "array")) return;
  module.declare({
    ...formOf(owner, true, `${name}Array`),
    code: () => arrayFunction(file, planOf(conversion), naming),
  });
  declareWasm(file, conversion.name, owner, () => kernelText(spec, planOf(conversion)));
}
