/** The function that gives a block format's WGSL reader, over variables that its caller names. */
import { entryKey } from "../../link/module.ts";
import type { Formula } from "../../model/formula/formula.ts";
import { camelCase } from "../../model/names.ts";
import { formOf } from "../output.ts";
import { render } from "../templates.ts";
import { linkWgsl } from "../wgsl/file.ts";
import { declareReader } from "../wgsl/readers.ts";
import { substitution, wgslLiteral, type WebGpuFile } from "./file.ts";

export function declareReaderText({ module, shaders }: WebGpuFile, formula: Formula): void {
  const name = `${camelCase(formula.name)}ReaderWgsl`;
  const keys = declareReader(shaders, formula, ({ key }) => substitution(`variables.${key}`), true);
  const code = async (): Promise<string> => {
    const linked = await linkWgsl(shaders, keys.prefix, [keys.f32, keys.f16]);
    const textOf = (isF16: boolean): string => {
      const chosen = linked.filter(({ names }) => (entryKey(names[0]!) === keys.f16) === isF16);
      const texts = chosen.map((each) => each.text((_, own) => substitution("prefix") + own));
      return wgslLiteral(texts.join("\n"));
    };
    return render("webgpu/reader", {
      name,
      format: shaders.options.wgslPrefix + formula.name,
      keys: formula.tensors.map(({ key }) => key),
      f32: textOf(false),
      f16: textOf(true),
    });
  };
  module.declare({ ...formOf(formula, true, name), code });
}
