/** Writes ts/<stem>.ts, and under wat/ the source of the WebAssembly that it embeds. */
import { randomKeyProgram, randomWordProgram } from "../../algorithms/random.ts";
import type { Conversion } from "../../model/conversion.ts";
import { camelCase } from "../../model/names.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { printTypeScript } from "../../print/typescript.ts";
import type { Emitter, Names } from "../emitter.ts";
import { formatTypeScript } from "../format.ts";
import { sidesOf, type Plan, type Side } from "../plan.ts";
import { render, templateText } from "../templates.ts";
import { assemble, kernelText } from "../wasm/kernel.ts";
import { arrayFunction, vectorFunction } from "./bulk.ts";
import { accessorName, accessors } from "./elements.ts";
import { scalarFunctions } from "./scalar.ts";

function packedSides(spec: Spec): Side[] {
  const sides = spec.conversions.map(sidesOf).flatMap(({ from, to }) => [from, to]);
  const packed = sides.filter((side) => side.isPacked);
  return [...new Map(packed.map((side) => [accessorName(side), side])).values()];
}

function supportOf(spec: Spec): string {
  const shared = render("typescript/support", {
    randomKey: printTypeScript(randomKeyProgram()),
    randomWord: printTypeScript(randomWordProgram()),
  });
  return [shared, ...packedSides(spec).map(accessors)].join("\n");
}

function helperNames(spec: Spec): string[] {
  const declarations = templateText("typescript/support").matchAll(/^(?:function|let) (\w+)/gm);
  return [
    ...Array.from(declarations, ([, name]) => name!),
    ...packedSides(spec).flatMap((side) =>
      ["read", "write"].map((verb) => verb + accessorName(side)),
    ),
  ];
}

function namesOf(conversion: Conversion): Names {
  const name = camelCase(conversion.name);
  const { from, to } = sidesOf(conversion);
  const vectors = conversion.widths.map((width) => `X${width}`);
  const suffixes = ["Bits", ...(from.isNative || to.isNative ? [""] : []), ...vectors, "Array"];
  return {
    public: suffixes.map((suffix) => name + suffix),
    file: [`${name}Wasm`, ...(from.isWide || to.isWide ? [`${name}Words`] : [])],
  };
}

async function emit(
  spec: Spec,
  plans: readonly Plan[],
  options: EmitOptions,
): Promise<Map<string, string>> {
  const { checkTypes, usedSupport } = await import("./assemble.ts");
  const files = new Map<string, string>();
  const converters: string[] = [];
  const kernels: string[] = [];
  for (const [index, plan] of plans.entries()) {
    const { name, widths } = plan.conversion;
    const vectors = widths.map((width) => vectorFunction(plan, width));
    const functions = [scalarFunctions(plan), ...vectors, arrayFunction(plan, options.wasm)];
    converters.push(await formatTypeScript(functions.join("\n")));
    if (options.wasm) {
      const path = `wat/${spec.stem}/${name}.wat`;
      files.set(path, kernelText(spec, plan));
      const base64 = Buffer.from(await assemble(path, files.get(path)!)).toString("base64");
      kernels.push(`/** Assembled from ${path}. */\nconst ${camelCase(name)}Wasm = "${base64}";`);
    }
    options.onProgress?.((index + 1) / plans.length);
  }

  const support = [usedSupport(converters.join("\n"), supportOf(spec)), ...kernels].join("\n\n");
  const sections = [...converters, await formatTypeScript(support)].map((text) => text.trim());
  const source = `${render("typescript/file", { spec, sections }).trimEnd()}\n`;
  const path = `ts/${spec.stem}.ts`;
  checkTypes(path, source);
  return files.set(path, source);
}

export const typescript: Emitter = { helperNames, namesOf, emit };
