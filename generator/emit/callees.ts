/** Lowers the calls that kernels leave: each conversion becomes a helper, and each step the block's own function. */
import { keyOfCast, type LateCallee } from "../algorithms/callees.ts";
import type { Buffer } from "../ir/node.ts";
import { isFrameName } from "../machines/frame.ts";
import type { Module } from "../link/module.ts";
import type { Cast, Conversion } from "../model/conversion.ts";
import { BINARY32, codeBits, sameEncoding } from "../model/format.ts";
import type { StepName } from "../model/formula/term.ts";
import { snakeCase, snakeVariable } from "../model/names.ts";
import { isKeyword } from "../model/reserved.ts";
import type { Externals } from "../print/function.ts";
import { call, type Code } from "../print/syntax.ts";

export interface Lowering {
  /** Each gives a reference to the function or the constant. */
  convert(conversion: Conversion): string;
  step?(step: StepName, args: readonly Code[]): Code;
  table(buffer: Buffer): string;
  routine?(name: string): string;
}

function stemOf({ from, to }: Cast): string {
  if (sameEncoding(to, BINARY32)) return `decode_${from.name}`;
  return codeBits(from) < codeBits(to) ? `decode_${from.name}_as_${to.name}` : `encode_${to.name}`;
}

const conversions = new WeakMap<object, Map<string, Conversion>>();

/** Casts of a file that differ, and want one name, are numbered. */
export function conversionFor(module: object, cast: Cast): Conversion {
  if (!conversions.has(module)) conversions.set(module, new Map());
  const [key, known] = [keyOfCast(cast), conversions.get(module)!];
  if (!known.has(key)) {
    const stem = snakeCase(stemOf(cast));
    const isTaken = (name: string): boolean =>
      [...known.values()].some((each) => each.name === name);
    let name = stem;
    for (let copy = 2; isTaken(name); copy++) name = `${stem}_v${copy}`;
    known.set(key, {
      ...cast,
      name,
      packing: { from: "padded", to: "padded" },
      widths: [],
      isHelper: true,
    });
  }
  return known.get(key)!;
}

export function externalsOf(module: object, lowering: Lowering): Externals {
  return {
    table: lowering.table,
    call(node, args) {
      const callee = node.callee as LateCallee;
      if ("step" in callee) return lowering.step!(callee.step, args);
      return call(
        "cast" in callee
          ? lowering.convert(conversionFor(module, callee.cast))
          : lowering.routine!(callee.routine),
        args,
      );
    },
  };
}

/** A function's variables must not hide a helper, nor what helpers' names are made from. */
export function reservedIn(module: Pick<Module, "has">): (name: string) => boolean {
  return (name) => {
    const snake = snakeVariable(name);
    return (
      isKeyword(snake) ||
      isFrameName(name) ||
      module.has(name) ||
      module.has(snake) ||
      /^(load|store|merge|decode|encode)_.*[a-z]$|_(table|block|decode|encode|factor|multiplier)$/.test(
        snake,
      )
    );
  };
}
