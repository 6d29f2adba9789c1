/** Spells a value's bit fields in one way, so that a decoder's speed depends on the layout and not on the words for it. */
import { mayStray } from "../kernels/evaluate.ts";
import { Probe, varianceWithin } from "../kernels/runs.ts";
import { boundsOf, isWithin, type Bounds } from "../model/formula/bounds.ts";
import type { Formula } from "../model/formula/formula.ts";
import { binary, constant, isComparisonOperator, memoised } from "../model/formula/term.ts";
import { needsData, OPERATORS, readsOf } from "../model/formula/term.ts";
import type { Operator, Read, Term } from "../model/formula/term.ts";

/** Two places within this distance of zero differ by what a word holds. */
const NEAR = 2 ** 24;
/** Codes that are widened together must each fit a byte. */
export const WIDEST_CODE = 8;

/** Applies a rule to a term and to all that it is made from, operands first. */
export function rewriter(rule: (term: Term) => Term | undefined): (term: Term) => Term {
  return memoised((term, of): Term => {
    const args = term.args.map(of);
    const own = args.every((arg, at) => arg === term.args[at]) ? term : { ...term, args };
    return rule(own) ?? own;
  });
}

function rewritten(formula: Formula, rule: (term: Term) => Term | undefined): Formula {
  const value = rewriter(rule)(formula.value);
  return value === formula.value ? formula : { ...formula, value };
}

function namedAs({ name }: Term, other: Term | undefined): Term | undefined {
  return other && name ? { ...other, name } : other;
}

function isSame(a: Term, b: Term): boolean {
  if (a.op === "constant" && b.op === "constant") return a.type === b.type && a.value === b.value;
  if (a.op === "variable" && b.op === "variable") return a.variable === b.variable;
  const isAlike =
    a.op === "read" && b.op === "read"
      ? a.tensor === b.tensor && a.width === b.width
      : a.op === b.op && OPERATORS.includes(a.op as Operator);
  return a === b || (isAlike && a.args.every((arg, at) => isSame(arg, b.args[at]!)));
}

function withSharedReads(formula: Formula): Formula {
  const reads = readsOf([formula.value]).filter(({ args }) => !needsData(args));
  return rewritten(formula, (term) => reads.find((read) => isSame(read, term)));
}

/** Of a constant that, with `offset` added, is a power of two. */
export function exponentOf(term: Term, offset = 0): number | undefined {
  const exponent = term.op === "constant" ? Math.log2(term.value + offset) : NaN;
  return Number.isInteger(exponent) ? exponent : undefined;
}

/** The count of a shift down, which may be written as a division. */
function countOf({ op, args }: Term): Term | undefined {
  const exponent = op === "/" ? exponentOf(args[1]!) : undefined;
  return op === ">>" ? args[1] : exponent === undefined ? undefined : constant(exponent);
}

/** Gives a rule that makes a narrower read of a wider one's shifts and masks. */
function narrowing(bounds: Bounds, kept: readonly Read[]): (term: Term) => Read | undefined {
  const readUnder = (term: Term): Read | undefined => {
    const format = term.op === "decode" && term.format.kind === "integer" && term.format;
    const read = format ? term.args[0]! : term;
    if (read.op !== "read" || kept.includes(read) || needsData(read.args)) return undefined;
    const isWhole = !format || read.width <= format.bits;
    return isWhole && bounds(read.args.at(-1)!).lo >= 0 ? read : undefined;
  };
  const lowBitsOf = (term: Term, width = 0): Read | undefined => {
    const count = countOf(term);
    const read = readUnder(count ? term.args[0]! : term);
    if (!read || width < 1 || (count && needsData([count]))) return undefined;
    if (!isWithin(bounds(count ?? constant(0)), 0, read.width - width)) return undefined;
    const bit = read.args.at(-1)!;
    return { ...read, width, args: read.args.with(-1, count ? binary(bit, "+", count) : bit) };
  };
  return function narrowed(term): Read | undefined {
    const [a, b] = term.args as [Term, Term];
    if (term.op === "%") return lowBitsOf(a, exponentOf(b));
    if (term.op === "&") return lowBitsOf(a, exponentOf(b, 1)) ?? lowBitsOf(b, exponentOf(a, 1));
    const count = countOf(term);
    if (count?.op !== "constant" || bounds(a).lo < 0) return undefined;
    const mask = a.op === "&" ? a.args[1]! : undefined;
    if (mask?.op !== "constant") return lowBitsOf(term, (readUnder(a)?.width ?? 0) - count.value);
    const lowered = Math.floor(mask.value / 2 ** count.value);
    return narrowed(binary(binary(a.args[0]!, ">>", count), "&", lowered));
  };
}

/** A choice between two reads is a read from one of two places. As a sum, it shows what the places share. */
function chosen({ op, args }: Term, bounds: Bounds): Read | undefined {
  const [test, a, b] = args as [Term, Term, Term];
  if (op !== "when" || a.op !== "read" || b.op !== "read") return undefined;
  if (a.tensor !== b.tensor || a.width !== b.width || needsData([test, ...a.args, ...b.args]))
    return undefined;
  const isSet = isComparisonOperator(test.op) ? test : binary(test, "!=", 0);
  const place = a.args.flatMap((ifSet, at) => {
    const ifClear = b.args[at]!;
    if (isSame(ifSet, ifClear)) return ifSet;
    if (![ifSet, ifClear].every((each) => isWithin(bounds(each), -NEAR, NEAR))) return [];
    return binary(ifClear, "+", binary(isSet, "*", binary(ifSet, "-", ifClear)));
  });
  return place.length === a.args.length ? { ...a, args: place } : undefined;
}

export function withPlainFields(given: Formula): Formula {
  const formula = withSharedReads(given);
  const bounds = boundsOf(formula);
  const keeping = (kept: readonly Read[]): Formula => {
    const narrowed = narrowing(bounds, kept);
    return rewritten(formula, (term) =>
      term.type === "integer" ? namedAs(term, narrowed(term) ?? chosen(term, bounds)) : undefined,
    );
  };
  // A read that is also used whole stays one code.
  return withSharedReads(keeping(readsOf([keeping([]).value])));
}

/** A value's own fields that lie side by side, such as a sign and a magnitude, become parts of one code. */
export function withJoinedFields(formula: Formula): Formula {
  const varies = varianceWithin(formula, 2);
  const own = readsOf([formula.value]).filter(
    (read) => !needsData(read.args) && varies(read) && !mayStray(formula, read),
  );
  const probe = new Probe(formula);
  const at = probe.at(probe.anyRun(1));
  const follows = (upper: Read, lower: Read): boolean =>
    upper.tensor === lower.tensor &&
    at.address(upper).minus(at.address(lower)).value === lower.width;
  const fieldsFrom = (lower: Read): Read[] => {
    const upper = own.find((read) => follows(read, lower));
    return [lower, ...(upper ? fieldsFrom(upper) : [])];
  };
  const widthOf = (fields: readonly Read[]): number =>
    fields.reduce((sum, { width }) => sum + width, 0);

  const parts = new Map<Term, Term>();
  for (const first of own.filter((read) => !own.some((lower) => follows(read, lower)))) {
    const fields = fieldsFrom(first);
    if (fields.length === 1 || widthOf(fields) > WIDEST_CODE) continue;
    const code: Read = { ...first, width: widthOf(fields), name: "code" };
    fields.forEach((field, index) => {
      const lowered = binary(code, ">>", widthOf(fields.slice(0, index)));
      parts.set(field, binary(lowered, "%", 2 ** field.width));
    });
  }
  return rewritten(formula, (term) => namedAs(term, parts.get(term)));
}
