/** What a host asks about a matrix before any kernel runs: its tensors' sizes, and whether every read lies within them. */
import { Kernel } from "../ir/kernel/builder.ts";
import type { KernelFunction } from "../ir/kernel/function.ts";
import { divideWords, linear, type Linear } from "../ir/linear.ts";
import { flag, type Flag } from "../ir/natural.ts";
import { WORD_MAX, type Buffer } from "../ir/node.ts";
import { boundsOf } from "../model/formula/bounds.ts";
import { storedTerms, type MatrixFormula } from "../model/formula/formula.ts";
import {
  constant,
  memoised,
  mentions,
  needsData,
  readsOf,
  termsOf,
  type Read,
  type Tensor,
  type Term,
} from "../model/formula/term.ts";
import { camelCase } from "../model/names.ts";
import { readBits } from "./bits.ts";
import { Evaluator, mayStray, unconditionalTerms } from "./evaluate.ts";
import { shapeParameters, variablesAt, type Dialect, type Shape } from "./frame.ts";
import { paddingOf, tileCount } from "./tiles.ts";

type Axis = "r" | "c";

class ShapeKernel extends Kernel {
  readonly shape: Shape;
  readonly #formula: MatrixFormula;
  readonly #dialect: Dialect;
  readonly #tensors: Map<Tensor, Buffer>;

  constructor(formula: MatrixFormula, dialect: Dialect, tensors: readonly Tensor[] = []) {
    super(dialect.isReserved);
    [this.#formula, this.#dialect] = [formula, dialect];
    this.#tensors = new Map(tensors.map((tensor) => [tensor, this.buffer(camelCase(tensor.name))]));
    this.shape = shapeParameters(this, formula.extent);
  }

  at(r: Linear | number, c: Linear | number): Evaluator {
    const place = { outer: linear(this.graph, r), inner: linear(this.graph, c) };
    return new Evaluator({
      graph: this.graph,
      formula: this.#formula,
      method: this.#dialect.method,
      ...variablesAt(this.#formula, place, this.shape),
      read: ({ tensor, width }, address, lastByte) =>
        readBits(this, this.#tensors.get(tensor)!, address, width, lastByte),
    });
  }
}

/** Whether a term never falls as `r`, or `c`, rises. Then the last row or column has its largest value. */
function risesWith(formula: MatrixFormula, axis: Axis): (term: Term) => boolean {
  const isFixed = (term: Term): boolean => !mentions([term], axis, "n");
  const isNatural = (term: Term): boolean => boundsOf(formula)(term).lo >= 0;
  return memoised((term, rises): boolean => {
    const [a, b] = term.args as [Term, Term];
    if (isFixed(term) || term.op === "variable") return true;
    if (term.type === "float") return false;
    if (term.op === "when") return isFixed(a) && term.args.slice(1).every(rises);
    if (term.op === "+") return rises(a) && rises(b);
    if (term.op === "*" || term.op === "<<")
      return [a, b].every((arg) => rises(arg) && isNatural(arg));
    return (term.op === "-" || term.op === "/" || term.op === ">>") && rises(a) && isFixed(b);
  });
}

function runsOn(formula: MatrixFormula, { args, width, tensor }: Read): boolean {
  return boundsOf(formula)(args.at(-1)!).hi + width > tensor.stride;
}

/** A condition that must not hold at any place, and the terms that decide it. */
interface Hazard {
  readonly tensor: Tensor;
  readonly terms: readonly Term[];
  /** Those of them at whose largest it may not hold, though it does elsewhere. */
  readonly erratic: readonly Term[];
  holds(at: Evaluator): Flag;
}

function mayBeNegative(formula: MatrixFormula, terms: readonly Term[]): Term[] {
  return terms.filter((term) => boundsOf(formula)(term).lo < 0);
}

function hazardsOfRead(formula: MatrixFormula, read: Read): Hazard[] {
  const { tensor, args, width } = read;
  const indices = tensor.shape.map((size, axis): Hazard => {
    const index = args[axis]!;
    const holds = (at: Evaluator): Flag =>
      at
        .integer(index)
        .isUnder(0)
        .or(at.integer(index).isUnder(at.integer(size)).not());
    return { tensor, terms: [index], erratic: mayBeNegative(formula, [index]), holds };
  });
  const overruns = (at: Evaluator): Flag => {
    const first = at.address({ ...read, args: [...args.slice(0, -1), constant(0)] }, true);
    const { quotient: byte, remainder: phase } = first.divide(8);
    const reach = phase
      .plus(at.integer(args.at(-1)!))
      .plus(width - 1)
      .over(8);
    return reach.isUnder(at.bytesOf(tensor).minus(byte).within(0, WORD_MAX)).not();
  };
  return runsOn(formula, read)
    ? [...indices, { tensor, terms: args, erratic: [], holds: overruns }]
    : indices;
}

/** A read in a branch counts only where that branch is taken. */
function hazardOfBranches(formula: MatrixFormula, choice: Term, tensor: Tensor): Hazard {
  const holds = (at: Evaluator): Flag => {
    const never = flag(at.integer(choice.args[0]!).graph, false);
    return memoised((term, strays): Flag => {
      if (!readsOf([term]).some((read) => read.tensor === tensor)) return never;
      const [test, ifSet, ifClear] = term.args as [Term, Term, Term];
      if (term.op === "when")
        return strays(test)
          .or(at.test(test).and(strays(ifSet)))
          .or(at.test(test).not().and(strays(ifClear)));
      const own = term.op === "read" && term.tensor === tensor ? hazardsOfRead(formula, term) : [];
      return [...term.args.map(strays), ...own.map((hazard) => hazard.holds(at))].reduce(
        (a, b) => a.or(b),
        never,
      );
    })(choice);
  };
  const indices = readsOf([choice]).flatMap((read) => read.args);
  const tests = termsOf([choice])
    .filter((term) => term.op === "when" && readsOf(term.args.slice(1)).length > 0)
    .map((term) => term.args[0]!);
  const erratic = [...tests, ...mayBeNegative(formula, indices)];
  return { tensor, terms: [...indices, ...tests], erratic, holds };
}

/** Each comes after those of the reads that it makes itself. */
function hazardsOf(formula: MatrixFormula, roots: readonly Term[]): Hazard[] {
  const unconditional = unconditionalTerms(roots);
  return [...unconditional].flatMap((term) => {
    if (term.op === "read") return hazardsOfRead(formula, term);
    const guarded =
      term.op === "when"
        ? readsOf(term.args.slice(1)).filter((read) => !unconditional.has(read))
        : [];
    return [...new Set(guarded.map(({ tensor }) => tensor))].map((tensor) =>
      hazardOfBranches(formula, term, tensor),
    );
  });
}

export type CheckKind = "shape" | "data" | "stores";

function hazardsFor(formula: MatrixFormula, kind: CheckKind): Hazard[] {
  if (kind === "stores") return hazardsOf(formula, storedTerms(formula));
  return hazardsOf(formula, [formula.value]).filter(
    ({ terms }) => needsData(terms) === (kind === "data"),
  );
}

/** A row and the padding that may follow it, which counts against the limits too. */
function paddedWidth(
  formula: MatrixFormula,
  shape: Shape,
  refuse: (test: Flag, tensor: Tensor) => void,
): Linear {
  const { quantizer, extent, tensors } = formula;
  if (!quantizer!.padTo) return shape.cols;
  const { rows, cols } = shape;
  const padding = paddingOf(formula, shape);
  const width = cols.plus(padding);
  const limit = linear(cols.graph, extent.values);
  const isTooMany =
    "values" in quantizer!.group
      ? limit.isUnder(rows.times(cols).within(1, extent.values).plus(padding))
      : divideWords(limit, rows).quotient.isUnder(width);
  refuse(isTooMany.or(width.isUnder(extent.side + 1).not()), tensors[0]!);
  return width.within(1, extent.side);
}

/**
 * Takes `rows` and `cols`, after the tensors if it checks their data. Gives 0, or one more than the
 * number of a tensor that some place lies outside of. There is none if no place can.
 */
export function checkKernel(
  formula: MatrixFormula,
  kind: CheckKind,
  dialect: Dialect,
): KernelFunction | undefined {
  const kernel = new ShapeKernel(formula, dialect, kind === "data" ? formula.tensors : []);
  const { rows, cols } = kernel.shape;
  const tested = new Set<object>();
  const refuse = (test: Flag, tensor: Tensor): void => {
    if (!tested.has(test.node))
      kernel.when(test, () => kernel.return(formula.tensors.indexOf(tensor) + 1));
    tested.add(test.node);
  };
  // A clamped read needs somewhere to land.
  const clamped =
    kind === "shape" ? readsOf([formula.value]).filter((read) => mayStray(formula, read)) : [];
  for (const { tensor } of clamped) {
    for (const size of tensor.shape) refuse(kernel.at(0, 0).integer(size).isUnder(1), tensor);
  }
  const width = kind === "stores" ? paddedWidth(formula, kernel.shape, refuse) : cols;
  const rises = { r: risesWith(formula, "r"), c: risesWith(formula, "c") };
  for (const { tensor, terms, erratic, holds } of hazardsFor(formula, kind)) {
    const along = (axis: Axis, length: Linear, body: (place: Linear) => void): void => {
      const isLastEnough = !mentions(erratic, axis, "n") && terms.every(rises[axis]);
      if (isLastEnough) body(length.minus(1));
      else kernel.loop(axis, length, body);
    };
    along("r", rows, (r) => along("c", width, (c) => refuse(holds(kernel.at(r, c)), tensor)));
  }
  kernel.return(0);
  const check = kernel.finish();
  return check.body.length > 1 ? check : undefined;
}

/** From `rows` and `cols` to each tensor's bytes and then, if the format is written, the count of its groups. */
export function sizesKernel(formula: MatrixFormula, dialect: Dialect): KernelFunction {
  const kernel = new ShapeKernel(formula, dialect);
  const bytes = formula.tensors.map((tensor) =>
    kernel.at(0, 0).bytesOf(tensor).clamped(0, WORD_MAX),
  );
  const numbers = formula.quantizer ? [...bytes, tileCount(formula, kernel.shape)] : bytes;
  const sizes = kernel.array("sizes", numbers.length);
  numbers.forEach((number, at) => kernel.store(sizes, at, number));
  kernel.return(sizes);
  return kernel.finish();
}

/** From `rows`, `cols`, `firstRow` and `lastRow` to the first byte and the end of what those rows read in each tensor. */
export function spansKernel(formula: MatrixFormula, dialect: Dialect): KernelFunction {
  const kernel = new ShapeKernel(formula, dialect);
  const [firstRow, lastRow] = ["firstRow", "lastRow"].map((name) =>
    linear(kernel.graph, kernel.parameter(name, formula.extent.side - 1)),
  );
  const [first, last] = [kernel.at(firstRow!, 0), kernel.at(lastRow!, kernel.shape.cols.minus(1))];
  const rises = (term: Term): boolean =>
    !needsData([term]) && risesWith(formula, "r")(term) && risesWith(formula, "c")(term);
  const spans = kernel.array("spans", 2 * formula.tensors.length);
  for (const [at, tensor] of formula.tensors.entries()) {
    const whole = first.bytesOf(tensor).within(0, WORD_MAX).word();
    const reads = readsOf([formula.value]).filter((read) => read.tensor === tensor);
    const isOrderly = (read: Read): boolean =>
      !mayStray(formula, read) &&
      (runsOn(formula, read) ? read.args : read.args.slice(0, -1)).every(rises);
    if (!reads.every(isOrderly)) {
      kernel.store(spans, 2 * at + 1, whole);
      continue;
    }
    // A field that stays within its element may lie anywhere in it.
    const reach = (read: Read): Read =>
      runsOn(formula, read)
        ? read
        : { ...read, width: tensor.stride, args: [...read.args.slice(0, -1), constant(0)] };
    const starts = reads
      .map(reach)
      .map((read) => first.address(read).over(8).within(0, WORD_MAX).word());
    const ends = reads.map(reach).map((read) =>
      last
        .address(read)
        .plus(read.width + 7)
        .over(8)
        .within(0, WORD_MAX)
        .word(),
    );
    kernel.store(
      spans,
      2 * at,
      starts.reduce((a, b) => a.min(b)),
    );
    kernel.store(
      spans,
      2 * at + 1,
      ends.reduce((a, b) => a.max(b)),
    );
  }
  kernel.return(spans);
  return kernel.finish();
}

/**
 * From `rows`, `cols` and `record`, which counts along the rows, to that record's first value, the
 * count of its values, and its first byte in each tensor.
 */
export function placesKernel(formula: MatrixFormula, dialect: Dialect): KernelFunction {
  const kernel = new ShapeKernel(formula, dialect);
  const { cols } = kernel.shape;
  const { record, starts } = formula.rowsOf!;
  const { side, values } = formula.extent;
  const number = linear(kernel.graph, kernel.parameter("record", values - 1));
  const { quotient, remainder } = divideWords(number, cols.minus(1).over(record.extent).plus(1));
  const [r, c] = [quotient, remainder.times(record.extent)].map((at) => at.within(0, side - 1));
  const numbers = [
    r!.times(cols).plus(c!),
    cols.minus(c!).within(1, side).clamped(1, record.extent),
    ...starts.map((start) => kernel.at(r!, c!).address(start).over(8)),
  ];
  const places = kernel.array("places", numbers.length);
  numbers.forEach((each, at) => kernel.store(places, at, each.within(0, WORD_MAX)));
  kernel.return(places);
  return kernel.finish();
}
