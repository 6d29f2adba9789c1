/** Whether a matrix can be quantised in bands of rows, each as if it were a matrix of its own. */
import { leastCommonMultiple } from "../ir/linear.ts";
import { bitLength } from "../model/format.ts";
import { boundsOf } from "../model/formula/bounds.ts";
import { storedTerms, type MatrixFormula } from "../model/formula/formula.ts";
import { memoised, mentions, readsOf, type Read, type Term } from "../model/formula/term.ts";

/** The multiples of the groups' own height that are tried. A taller band would save little memory. */
const FACTORS = [1, 2, 4, 8, 16, 32, 64, 128, 256];

/** A term grows by `constant + perColumn * cols` from one band to the next. */
type Step = readonly [constant: number, perColumn: number];

const STILL: Step = [0, 0];

function isSame(a: Step | undefined, b: Step | undefined): boolean {
  return a !== undefined && b !== undefined && a[0] === b[0] && a[1] === b[1];
}

function timesFactor([constant, perColumn]: Step, factor: Term): Step | undefined {
  if (factor.op === "constant") return [constant * factor.value, perColumn * factor.value];
  const isCols = factor.op === "variable" && factor.variable === "cols";
  return isCols && perColumn === 0 ? [0, constant] : undefined;
}

/** For a quotient or a remainder, whose dividend must move by whole divisors. */
function afterDivision(step: Step, op: Term["op"], operand: number): Step | undefined {
  const divisors: Partial<Record<Term["op"], number>> = {
    "/": operand,
    "%": operand,
    ">>": 2 ** operand,
    "&": 2 ** bitLength(BigInt(operand)),
  };
  const divisor = divisors[op];
  if (!divisor || step.some((part) => part % divisor !== 0)) return undefined;
  return op === "%" || op === "&" ? STILL : [step[0] / divisor, step[1] / divisor];
}

/** Gives nothing for a term that changes in any other way. */
function stepsAt(formula: MatrixFormula, height: number): (term: Term) => Step | undefined {
  return memoised((term, stepOf): Step | undefined => {
    if (term.op === "variable") {
      if (term.variable === "n") return [0, height];
      return term.variable === "r" || term.variable === "rows" ? [height, 0] : STILL;
    }
    // Every read is checked to move with its band, so it finds the same bits.
    if (term.op === "read") return STILL;
    const steps = term.args.map(stepOf);
    if (steps.every((step) => isSame(step, STILL))) return STILL;
    const [[a, b], [left, right]] = [steps, term.args as [Term, Term]];
    if (!a || !b || term.type === "float") return undefined;
    if (term.op === "+") return [a[0] + b[0], a[1] + b[1]];
    if (term.op === "-") return [a[0] - b[0], a[1] - b[1]];
    if (term.op === "*") return timesFactor(a, right) ?? timesFactor(b, left);
    if (right.op !== "constant" || right.value < 0 || boundsOf(formula)(left).lo < 0)
      return undefined;
    return afterDivision(a, term.op, right.value);
  });
}

function repeatsAfter(formula: MatrixFormula, height: number): boolean {
  const stepOf = stepsAt(formula, height);
  const isStill = (term: Term): boolean => isSame(stepOf(term), STILL);
  const movesWithBand = ({ args: [first, ...rest], tensor: { shape, stride } }: Read): boolean =>
    shape.length > 0 &&
    isSame(stepOf(first!), stepOf(shape[0]!)) &&
    stepOf(first!)!.some((part) => part > 0) &&
    stepOf(first!)!.every((part) => (part * stride) % 8 === 0) &&
    rest.every(isStill) &&
    !mentions(shape.slice(1), "rows");
  const terms = storedTerms(formula);
  return terms.every(isStill) && readsOf(terms).every(movesWithBand);
}

/** A band's height must be a multiple of the result, so that no group and no byte lies in two. */
export function bandRowsOf(formula: MatrixFormula): number | undefined {
  const { group, padTo = 1 } = formula.quantizer!;
  const least = "values" in group ? leastCommonMultiple(group.values, padTo) : group.rows;
  if (least === Infinity || mentions(storedTerms(formula), "rows")) return undefined;
  return FACTORS.map((factor) => factor * least).find((height) => repeatsAfter(formula, height));
}
