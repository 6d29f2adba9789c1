/** Bounds on a result, from bounds on its operands. They decide what folds and what fits a word. */
import { WORD_MAX, type Operation, type Range } from "./node.ts";

function onesUpTo(value: number): number {
  return value === 0 ? 0 : WORD_MAX >>> Math.clz32(value);
}

export function range(lo: number, hi: number, mask = WORD_MAX): Range {
  const possible = (mask & onesUpTo(hi)) >>> 0;
  return { lo, hi: Math.min(hi, possible), mask: possible };
}

/** Every bit from the mask's lowest upward, since carries only travel up. */
function carriedFrom(mask: number): number {
  return mask | -mask;
}

function wrapping(lo: number, hi: number, mask = WORD_MAX): Range {
  return lo >= 0 && hi <= WORD_MAX ? range(lo, hi, mask) : range(0, WORD_MAX, mask);
}

function flag(always: boolean, never: boolean): Range {
  return range(Number(always), Number(!never));
}

function overCounts(count: Range, shifted: (count: number) => number): number {
  let mask = 0;
  for (let by = count.lo; by <= count.hi; by++) mask |= shifted(by);
  return mask;
}

function areApart(a: Range, b: Range): boolean {
  const lacks = (x: Range, y: Range): boolean => y.lo === y.hi && (y.lo & ~x.mask) !== 0;
  return a.hi < b.lo || b.hi < a.lo || lacks(a, b) || lacks(b, a);
}

const RULES: Record<Operation, (a: Range, b: Range, c: Range) => Range> = {
  add: (a, b) => wrapping(a.lo + b.lo, a.hi + b.hi, carriedFrom(a.mask | b.mask)),
  sub: (a, b) => wrapping(a.lo - b.hi, a.hi - b.lo, carriedFrom(a.mask | b.mask)),
  minus: (a, b) => range(Math.max(a.lo - b.hi, 0), a.hi - b.lo, carriedFrom(a.mask | b.mask)),
  mul: (a, b) => wrapping(a.lo * b.lo, a.hi * b.hi),
  div: (a, b) => range(Math.floor(a.lo / b.hi), Math.floor(a.hi / b.lo)),
  rem: (a, b) => range(0, Math.min(a.hi, b.hi - 1)),
  and: (a, b) => range(0, Math.min(a.hi, b.hi), a.mask & b.mask),
  or: (a, b) => range(Math.max(a.lo, b.lo), Math.min(a.hi + b.hi, WORD_MAX), a.mask | b.mask),
  xor: (a, b) => range(0, Math.min(a.hi + b.hi, WORD_MAX), a.mask | b.mask),
  shl: (a, count) =>
    wrapping(
      a.lo * 2 ** count.lo,
      a.hi * 2 ** count.hi,
      overCounts(count, (by) => a.mask << by),
    ),
  shr: (a, count) =>
    range(
      a.lo >>> count.hi,
      a.hi >>> count.lo,
      overCounts(count, (by) => a.mask >>> by),
    ),
  min: (a, b) => range(Math.min(a.lo, b.lo), Math.min(a.hi, b.hi), a.mask | b.mask),
  max: (a, b) => range(Math.max(a.lo, b.lo), Math.max(a.hi, b.hi), a.mask | b.mask),
  clz: (a) => range(Math.clz32(a.hi), Math.clz32(a.lo)),
  fadd: () => range(0, WORD_MAX),
  fmul: () => range(0, WORD_MAX),
  fdiv: () => range(0, WORD_MAX),
  fmulExact: () => range(0, WORD_MAX),
  itof: () => range(0, WORD_MAX),
  select: (_, a, b) => range(Math.min(a.lo, b.lo), Math.max(a.hi, b.hi), a.mask | b.mask),
  eq: (a, b) => flag(false, areApart(a, b)),
  ne: (a, b) => flag(areApart(a, b), false),
  lt: (a, b) => flag(a.hi < b.lo, a.lo >= b.hi),
  le: (a, b) => flag(a.hi <= b.lo, a.lo > b.hi),
  gt: (a, b) => flag(a.lo > b.hi, a.hi <= b.lo),
  ge: (a, b) => flag(a.lo >= b.hi, a.hi < b.lo),
  not: (a) => range(1 - a.hi, 1 - a.lo),
  both: (a, b) => range(a.lo & b.lo, a.hi & b.hi),
  either: (a, b) => range(a.lo | b.lo, a.hi | b.hi),
};

export function rangeOf(op: Operation, args: readonly Range[]): Range {
  return RULES[op](...(args as [Range, Range, Range]));
}
