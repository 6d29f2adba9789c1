/** A block format's reader in WGSL, and the files readers/<stem>/<format>.wgsl that hold one each. */
import type { KernelFunction } from "../../ir/kernel/function.ts";
import type { Buffer } from "../../ir/node.ts";
import { entryKey } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { hasForm, isRecord, takesTensorScale, type Formula } from "../../model/formula/formula.ts";
import { formulaOf } from "../../model/formula/shorthand.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { printWgslReader } from "../../print/wgsl-vectors.ts";
import { layOutWgsl } from "../../print/wgsl.ts";
import { anyWidthReader, quadReader } from "../../schedule/readers/quads.ts";
import { readerContract } from "../blocks/reader-contract.ts";
import { formOf, helper, type Output } from "../output.ts";
import { commentLines, render } from "../templates.ts";
import { externalsIn, linkWgsl, openWgsl, type WgslFile } from "./file.ts";

/** The keys of a reader's two functions, and what its helpers' names start with. */
export interface ReaderKeys {
  readonly f32: string;
  readonly f16: string;
  readonly prefix: string;
}

/** `variableOf` spells the caller's array that holds a tensor. */
export function declareReader(
  file: WgslFile,
  formula: Formula,
  variableOf: (tensor: Formula["tensors"][number]) => string,
  hasF16: boolean,
): ReaderKeys {
  const { module, options, dialect } = file;
  const name = `${options.wgslPrefix}${formula.name}_read_x32`;
  const numbers = isRecord(formula) ? ["run"] : ["r", "run", "rows", "cols"];
  const scale = takesTensorScale(formula) ? ["tensor_scale"] : [];
  const parameters = [
    ...numbers.map((each) => `${each}: u32`),
    ...scale.map((each) => `${each}: f32`),
  ];
  const passed = [...numbers, ...scale].join(", ");

  const print = (self: string, kernel: KernelFunction): string => {
    // A function of its own, so that no variable of the reader's can hide the caller's.
    const loaderOf = (buffer: Buffer): string => {
      const tensor = formula.tensors[kernel.parameters.indexOf(buffer)]!;
      const code = (loader: string): string =>
        render("wgsl/loader", { name: loader, variable: variableOf(tensor) });
      return helper(module, `${tensor.name}_word`, code, `word of ${formula.name} ${tensor.name}`);
    };
    const whole = (place: readonly string[]): string => {
      const code = (own: string): string => print(own, quadReader(formula, dialect));
      const callee = helper(module, "whole", code, `whole runs of ${formula.name}`);
      return `${callee}(${[...place, ...numbers.slice(place.length), ...scale].join(", ")})`;
    };
    const syntax = { name: self, parameters, whole, loaderOf };
    return printWgslReader(kernel, syntax, externalsIn(file, formula));
  };
  const keys = { f32: entryKey(name), f16: entryKey(`${name}_f16`) };
  module.declare({
    ...formOf(formula, true, name),
    code() {
      const kernel = (isRecord(formula) ? quadReader : anyWidthReader)(formula, dialect);
      const contract = commentLines(readerContract(formula, "wgsl"), "// ");
      return `${contract}\n${print(refer(keys.f32), kernel)}`;
    },
  });
  if (hasF16) {
    module.declare({
      ...formOf(formula, true, `${name}_f16`),
      code: () => render("wgsl/f16-reader", { key: keys.f32, parameters, passed }),
    });
  }
  return { ...keys, prefix: `${options.wgslPrefix}${formula.name}_read_` };
}

/** They lie apart from wgsl/, whose files compile on their own: these name the caller's variables. */
export function readersOutput(spec: Spec, options: EmitOptions): Output {
  const file = openWgsl(spec, options);
  const formulas = spec.blocks.map(formulaOf).filter((formula) => hasForm(formula, "reader"));
  const hasF16 = options.wgslF16 === true;
  const readers = formulas.map((formula) =>
    declareReader(file, formula, ({ name }) => name, hasF16),
  );
  return {
    declarations: file.module.declarations,
    async write(onProgress) {
      const files = new Map<string, string>();
      for (const [at, { name, tensors }] of formulas.entries()) {
        const { f32, f16, prefix } = readers[at]!;
        const linked = await linkWgsl(file, prefix, hasF16 ? [f32, f16] : [f32]);
        const text = render("wgsl/reader-file", {
          spec,
          hasF16,
          variables: tensors.map((tensor) => `\`${tensor.name}\``),
          sections: linked.map((declaration) => declaration.text()),
        });
        files.set(`readers/${spec.stem}/${name}.wgsl`, layOutWgsl(text));
        onProgress((at + 1) / formulas.length);
      }
      return files;
    },
  };
}
