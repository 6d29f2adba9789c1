/** The f32 operations that programs need, done with integers, since WGSL promises no rounding. */
import { arithmeticProgram } from "../../algorithms/arithmetic.ts";
import { FLOAT_OPERATIONS, isFloatOperation } from "../../ir/node.ts";
import { reachable, type Program } from "../../ir/program.ts";
import { defaultCast } from "../../model/conversion.ts";
import { BINARY32 } from "../../model/format.ts";
import { printWgsl } from "../../print/wgsl.ts";
import { render } from "../templates.ts";

/** Named `<prefix>mul_f32` and so on. */
export function floatHelpers(programs: readonly Program[], prefix: string): string[] {
  const operations = reachable(programs.flatMap((program) => program.results)).map(({ op }) => op);
  return [...new Set(operations.filter(isFloatOperation))].sort().map((op) => {
    const operation = FLOAT_OPERATIONS[op];
    const body = printWgsl(arithmeticProgram(operation, BINARY32, defaultCast(BINARY32, BINARY32)));
    return render("wgsl/float", { operation, prefix, body });
  });
}

export function floatHelperNames(prefix: string): string[] {
  return Object.values(FLOAT_OPERATIONS).map((operation) => `${prefix}${operation}_f32`);
}

/** For helpers that travel in one item's string. They differ from those of a spec of the same name. */
export function ownHelperPrefix(wgslName: string): string {
  return `${wgslName}_own_`;
}
