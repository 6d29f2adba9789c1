/** How far a value may lie from the exact one, when WGSL's own floats compute it. */
import { memoised, type Term } from "../model/formula/term.ts";
import type { Interpreter } from "./formula.ts";

const SMALLEST_NORMAL = 2 ** -126;
/** In units of the last place. */
const QUOTIENT_ERROR = 2.5;

function isExact(op: string, a: number, b: number, result: number): boolean {
  if (op === "*") return a * b === result;
  const addend = op === "-" ? -b : b;
  return result - a === addend && result - addend === a;
}

/** Zero where every GPU must give the value itself, and Infinity where it may give anything. */
export function leewayOf(at: Interpreter, root: Term): number {
  const inherited = (term: Term, of: (term: Term) => number): number => {
    const { op, args, type } = term;
    if (op === "when") return of(args[0]!) > 0 ? Infinity : of(args[at.valueOf(args[0]!) ? 1 : 2]!);
    const [x = 0, y = 0] = args.map(of);
    if (type === "integer" || !["+", "-", "*", "/", "abs", "negate"].includes(op))
      return args.some((arg) => of(arg) > 0) ? Infinity : 0;
    if (args.length === 1) return x;

    const [a, b] = args.map((arg) => at.valueOf(arg)) as [number, number];
    const [size, divisor] = [Math.abs(at.valueOf(term)), Math.abs(b)];
    const carried = {
      "*": x * divisor + y * Math.abs(a) + x * y,
      "/": y < divisor && divisor < 1 / SMALLEST_NORMAL ? (x + size * y) / (divisor - y) : Infinity,
    }[op as "*" | "/"];
    const error = carried ?? x + y;
    if (op !== "/" && error === 0 && isExact(op, a, b, at.valueOf(term))) return 0;
    return error + (size + error) * 2 ** -23 * (op === "/" ? QUOTIENT_ERROR : 1) + SMALLEST_NORMAL;
  };
  return memoised((term, of): number => {
    const error = inherited(term, of);
    if (term.type === "integer") return error;
    const size = Math.abs(at.valueOf(term));
    if (!Number.isFinite(Math.fround(size + error))) return Infinity;
    return size < SMALLEST_NORMAL ? Math.max(error, size) : error;
  })(root);
}
