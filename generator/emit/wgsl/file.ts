/** A module of WGSL: its helpers, and what it lowers calls to. */
import { arithmeticProgram } from "../../algorithms/arithmetic.ts";
import { functionOf, type KernelFunction } from "../../ir/kernel/function.ts";
import { FLOAT_OPERATIONS } from "../../ir/node.ts";
import type { Dialect } from "../../kernels/frame.ts";
import { entryKey, Module, type Declaration, type Linked } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { defaultCast } from "../../model/conversion.ts";
import { BINARY32 } from "../../model/format.ts";
import { snakeCase } from "../../model/names.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import type { Externals } from "../../print/function.ts";
import { call } from "../../print/syntax.ts";
import { printWgslFunction, printWgslTable } from "../../print/wgsl.ts";
import { externalsOf, reservedIn } from "../callees.ts";
import { declarationOf, libraryOf } from "../library.ts";
import { helper, type OutputFile, type Owner } from "../output.ts";
import { commentLines } from "../templates.ts";
import { declareScalar } from "./conversions.ts";

export interface WgslFile extends OutputFile {
  readonly dialect: Dialect;
}

/** `block` has the steps and the tables. */
export function externalsIn(file: WgslFile, block?: Owner): Externals {
  return externalsOf(file.module, {
    convert: (conversion) => declareScalar(file, conversion, undefined),
    step: (step, args) =>
      call(refer(entryKey(`${file.options.wgslPrefix}${block!.name}_${step}`)), args),
    table: (buffer) =>
      helper(
        file.module,
        `${snakeCase(buffer.name)}_table`,
        (self) => printWgslTable(self, buffer),
        `table ${block!.name} ${buffer.name}`,
      ),
    routine: (routine) => `${routine}_in_team`,
  });
}

export function wgslFunction(
  file: WgslFile,
  name: string,
  summary: string,
  kernel: KernelFunction,
  block?: Owner,
): string {
  const externals = externalsIn(file, block);
  return `${summary && `${commentLines(summary, "// ")}\n`}${printWgslFunction(name, kernel, externals)}`;
}

export function openWgsl(spec: Spec, options: EmitOptions): WgslFile {
  const module = new Module();
  const method = { strategy: "integer", multiplies: false, calls: () => true } as const;
  const file: WgslFile = {
    spec,
    options,
    module,
    dialect: { method, unit: 32, values: "view", isReserved: reservedIn(module) },
  };
  for (const entry of libraryOf("wgsl")) module.declare(declarationOf(entry));
  for (const operation of Object.values(FLOAT_OPERATIONS)) {
    const summary = `The f32 ${operation} of IEEE 754, on bit patterns: WGSL's own promises no rounding.`;
    helper(module, `${operation}_f32`, (self) =>
      wgslFunction(
        file,
        self,
        summary,
        functionOf(arithmeticProgram(operation, BINARY32, defaultCast(BINARY32, BINARY32))),
      ),
    );
  }
  return file;
}

/** WGSL has one scope for all that is joined, so helpers' names start with `prefix`. They come last. */
export async function linkWgsl(
  { module }: WgslFile,
  prefix: string,
  roots?: readonly string[],
  onProgress?: (share: number) => void,
): Promise<Linked<Declaration>[]> {
  const linked = await module.link({
    ...(roots && { roots }),
    wantedName: (_, name) => prefix + name,
    onProgress,
  });
  return linked.toSorted((a, b) => Number(!a.owner) - Number(!b.owner));
}
