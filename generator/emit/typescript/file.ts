/** A TypeScript file: its module, its helpers, and the way that it is written. */
import { randomKeyProgram, randomWordProgram } from "../../algorithms/random.ts";
import { functionOf, type KernelFunction } from "../../ir/kernel/function.ts";
import type { Dialect } from "../../kernels/frame.ts";
import { entryKey, Module, type Declaration } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { BINARY32, type Format } from "../../model/format.ts";
import { camelCase, pascalCase } from "../../model/names.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import type { Externals } from "../../print/function.ts";
import { call } from "../../print/syntax.ts";
import { printTypeScriptFunction, printTypeScriptTable } from "../../print/typescript.ts";
import { serialAmax } from "../../schedule/serial.ts";
import { HALF_FORMATS } from "../blocks/plan.ts";
import { externalsOf, reservedIn } from "../callees.ts";
import { formatTypeScript } from "../format.ts";
import { declarationOf, libraryOf } from "../library.ts";
import { helper, type OutputFile, type Owner } from "../output.ts";
import { render } from "../templates.ts";
import { declareScalar } from "./scalar.ts";

export interface TypeScriptDeclaration extends Declaration {
  /** A base class must come before its subclasses. */
  readonly isFirst?: boolean;
}

export interface TypeScriptFile extends OutputFile<TypeScriptDeclaration> {
  readonly dialect: Dialect;
  /** Other files that its code was made from, by path. */
  readonly sources: Map<string, string>;
}

export function openFile(
  spec: Spec,
  options: EmitOptions,
  libraries: readonly string[],
): TypeScriptFile {
  const module = new Module<TypeScriptDeclaration>();
  const method = { strategy: "integer", multiplies: true, calls: () => true } as const;
  const file = {
    spec,
    options,
    module,
    sources: new Map(),
    dialect: { method, unit: 8, values: "memory", isReserved: reservedIn(module) },
  } as const;
  for (const entry of libraries.flatMap(libraryOf))
    module.declare({ ...declarationOf(entry), isFirst: "first" in entry.attributes });
  declareKernel(file, "keyOfSeed", () => functionOf(randomKeyProgram()));
  declareKernel(file, "hashIndex", () => functionOf(randomWordProgram()));
  for (const format of [BINARY32, ...HALF_FORMATS.map(({ widen }) => widen.from)])
    searchOf(file, format);
  return file;
}

function externalsIn(file: TypeScriptFile, owner: Owner | undefined): Externals {
  return externalsOf(file.module, {
    convert: (conversion) => declareScalar(file, conversion, undefined),
    step: (step, args) => call(refer(entryKey(camelCase(`${owner!.name}_${step}`))), args),
    table: (buffer) =>
      helper(
        file.module,
        `${camelCase(owner!.name)}${pascalCase(buffer.name)}Table`,
        (self) => printTypeScriptTable(self, buffer),
        `table ${owner!.name} ${buffer.name}`,
      ),
  });
}

/** Gives a reference to a private function. `block` has its steps and tables. */
export function declareKernel(
  file: TypeScriptFile,
  name: string,
  build: () => KernelFunction,
  block?: Owner,
): string {
  return helper(
    file.module,
    name,
    (self) => printTypeScriptFunction(self, build(), externalsIn(file, block)),
    block ? `${name} of ${block.name}` : name,
  );
}

export function searchOf(file: TypeScriptFile, format: Format): string {
  return declareKernel(file, `search${pascalCase(format.name)}Codes`, () =>
    serialAmax(format, file.dialect),
  );
}

export function exportIf(isPublic: boolean): string {
  return isPublic ? "export " : "";
}

/** Gives nothing if nothing is public. The spec's entries come first, and what they use after them. */
export async function sourceOf(
  file: TypeScriptFile,
  template: string,
  onProgress: (share: number) => void,
): Promise<string | undefined> {
  const linked = await file.module.link({ onProgress: (share) => onProgress(share / 2) });
  if (linked.length === 0) return undefined;
  const rank = ({ isFirst, owner, names }: TypeScriptDeclaration): number =>
    isFirst ? 0 : names[0]!.endsWith("Wasm") ? 3 : owner ? 1 : 2;
  const sections: string[] = [];
  for (const declaration of linked.toSorted((a, b) => rank(a) - rank(b))) {
    sections.push((await formatTypeScript(declaration.text())).trim());
    onProgress((1 + sections.length / linked.length) / 2);
  }
  return `${render(template, { spec: file.spec, sections }).trimEnd()}\n`;
}
