/** What the readers of every target share: their parameters, their places, and the machine's own floats. */
import { callOf } from "../../algorithms/callees.ts";
import { Kernel } from "../../ir/kernel/builder.ts";
import {
  greatestCommonDivisor,
  leastCommonMultiple,
  linear,
  type Linear,
} from "../../ir/linear.ts";
import { Natural } from "../../ir/natural.ts";
import { WORD_BITS, WORD_MAX, type Buffer } from "../../ir/node.ts";
import { readBits } from "../../kernels/bits.ts";
import { Evaluator, type Surroundings, type Value } from "../../kernels/evaluate.ts";
import { exactnessOf, isExactAndNormal, type Exactness } from "../../kernels/floats.ts";
import { shapeParameters, variablesAt, type Dialect, type Shape } from "../../kernels/frame.ts";
import { windowsOf, type Window } from "../../kernels/windows.ts";
import { boundsOf } from "../../model/formula/bounds.ts";
import { isRecord, recordBytes, RUN, takesTensorScale } from "../../model/formula/formula.ts";
import type { Formula, MatrixFormula, RecordFormula } from "../../model/formula/formula.ts";
import { withPlainValue } from "../../model/formula/shorthand.ts";
import type { FloatRoutine } from "../../ir/floats.ts";
import type { Read, Tensor, Term } from "../../model/formula/term.ts";
import { camelCase, variableName } from "../../model/names.ts";
import { withJoinedFields, withPlainFields } from "../spelling.ts";

/** A tensor's first byte lies at a multiple of this. */
export const TENSOR_ALIGNMENT = 16;

/** `whole` runs lie in rows that are made of them. A `ragged` reader takes any width. */
export type Rows = "whole" | "ragged";

export function onFloats(routine: FloatRoutine, ...args: Natural[]): Natural {
  return callOf({ key: routine, routine }, args);
}

/** The fewest runs that are also whole records, and the bytes that these take in each tensor. */
export function periodOf({ extent, tensors }: RecordFormula): { runs: number; bytes: number[] } {
  const values = leastCommonMultiple(extent, RUN);
  return {
    runs: values / RUN,
    bytes: tensors.map((tensor) => (values / extent) * recordBytes(tensor)),
  };
}

/** What a lane's evaluation takes from elsewhere. */
export interface Shortcuts {
  given?(term: Term, at: Evaluator): Value | undefined;
  field?(read: Read): Natural | undefined;
}

/**
 * Takes the tensors; `run`, or `r`, `run`, `rows` and `cols`; then any tensor scale. In C++ a record
 * format's tensors start with the run's period, and `run` counts from there.
 */
export class Reader extends Kernel {
  readonly formula: Formula;
  readonly tensors: Map<Tensor, Buffer>;
  readonly #run: Linear;
  readonly shape: Shape | undefined;
  readonly windows: ReadonlyMap<Read, Window>;
  readonly exactness: (term: Term) => Exactness;
  readonly dialect: Dialect;
  readonly #row: Linear | undefined;
  readonly #tensorScale: Natural | undefined;

  constructor(given: Formula, dialect: Dialect, rows: Rows) {
    super(dialect.isReserved);
    const plain = withPlainFields(withPlainValue(given));
    // Only C++ has tables in registers, which gain by taking a whole code.
    const formula = (this.formula = dialect.unit === WORD_BITS ? plain : withJoinedFields(plain));
    this.dialect = dialect;
    this.exactness = exactnessOf(boundsOf(formula));
    const period = isRecord(formula) ? periodOf(formula) : undefined;
    this.tensors = new Map(
      formula.tensors.map((tensor, at) => {
        const alignment = greatestCommonDivisor(TENSOR_ALIGNMENT, period?.bytes[at] ?? 0);
        return [tensor, this.buffer(camelCase(tensor.name), { unit: dialect.unit, alignment })];
      }),
    );
    const number = (name: string, count: number): Linear =>
      this.number(this.parameter(name, count - 1));
    if (period) {
      const reach = Math.floor(2 ** 32 / Math.max(...period.bytes, period.runs)) * period.runs;
      const isInPeriod = dialect.unit === 8;
      this.#run =
        isInPeriod && period.runs === 1
          ? this.number(0)
          : number("run", isInPeriod ? period.runs : reach);
    } else {
      const { extent } = formula as MatrixFormula;
      this.#row = number("r", extent.side);
      this.#run = number("run", Math.ceil((extent.cols ?? extent.side) / RUN));
      const shape = shapeParameters(this, extent);
      const cols = shape.cols.over(RUN).within(1, extent.side).times(RUN);
      this.shape = rows === "whole" ? { ...shape, cols } : shape;
    }
    this.#tensorScale = takesTensorScale(formula) ? this.parameter("tensorScale") : undefined;
    this.windows =
      rows === "whole" ? windowsOf(this, formula, (lane) => this.atLane(lane)) : new Map();
  }

  number(value: Linear | Natural | number): Linear {
    return linear(this.graph, value);
  }

  /** What a place in a tensor is a multiple of. */
  alignmentOf(tensor: Tensor, byte: Linear): number {
    return Math.min(this.tensors.get(tensor)!.alignment!, byte.evenness);
  }

  /** In a matrix, the rows must be whole runs. */
  atLane(lane: Linear, shortcuts?: Shortcuts): Evaluator {
    const runs = this.shape && this.#row!.times(this.shape.cols.over(RUN)).plus(this.#run);
    const flat = runs && this.number(runs.within(0, WORD_MAX).word()).times(RUN).plus(lane);
    return this.#at(this.#run.times(RUN).plus(lane), shortcuts, flat);
  }

  /** `place` counts values along the row, or from the first record's first. */
  #at(place: Linear, { given, field }: Shortcuts = {}, flat?: Linear): Evaluator {
    const { formula } = this;
    const { quotient: outer, remainder: inner } = isRecord(formula)
      ? place.divide(formula.extent)
      : { quotient: this.#row!, remainder: place };
    const { record, variables } = variablesAt(formula, { outer, inner, flat }, this.shape);
    const read: Surroundings["read"] = (term, address, lastByte) =>
      field?.(term) ??
      readBits(this, this.tensors.get(term.tensor)!, address, term.width, lastByte);
    const operate = this.#operate.bind(this);
    const at: Evaluator = new Evaluator({
      graph: this.graph,
      formula,
      method: this.dialect.method,
      record,
      variables: { ...variables, ...(this.#tensorScale && { tensorScale: this.#tensorScale }) },
      read,
      given(term) {
        const value = given?.(term, at) ?? operate(term, at);
        return term === formula.value ? value : named(term, value);
      },
    });
    return at;
  }

  /** The value at a lane of a ragged row's run, which is 0 beyond the row's end. */
  raggedValue(lane: Linear, shortcuts?: Shortcuts): Natural {
    const [column, { cols }] = [this.#run.times(RUN).plus(lane).word(), this.shape!];
    const kept = this.number(column.named("column").min(cols.minus(1).word()).named("c"));
    const value = this.#at(kept, shortcuts).word(this.formula.value);
    return column.isUnder(cols.word()).select(value, 0);
  }

  #operate(term: Term, at: Evaluator): Natural | undefined {
    const { op, type, args } = term;
    if (type !== "float" || !["*", "/", "+", "-", "negate"].includes(op)) return undefined;
    if (args.every((arg) => at.word(arg).isConstant)) return undefined;
    const [a, b] = args as [Term, Term];
    if (op === "negate") return onFloats("negated", at.word(a));
    if (op === "*" || op === "/")
      return onFloats(op === "*" ? "times" : "over", at.word(a), at.word(b));

    if (this.dialect.unit === WORD_BITS)
      return onFloats(op === "+" ? "plus" : "minus", at.word(a), at.word(b));

    // C++ must give the bulk converter's bits, so it may fuse a product only if that is exact.
    const signed = (arg: Term, word = at.word(arg)): Natural =>
      op === "-" && arg === b ? onFloats("negated", word).named("negative") : word;
    const exact = args.find((arg) => arg.op === "*" && isExactAndNormal(this.exactness(arg)));
    if (exact && a !== b) {
      const [x, y] = exact.args.map((arg) => at.word(arg)) as [Natural, Natural];
      return onFloats("times_plus", signed(exact, x), y, signed(exact === a ? b : a));
    }
    const operands = args.map((arg) =>
      arg.op === "*" ? onFloats("settled", at.word(arg)) : at.word(arg),
    );
    return onFloats(op === "+" ? "plus" : "minus", ...operands);
  }
}

/** A product of two fields is named after them. */
function nameOf(term: Term): string | undefined {
  if (term.name) return term.name;
  const names = term.args.map((arg) => (arg.op === "float" ? arg.args[0]! : arg).name);
  return term.op === "*" && names.every(Boolean) ? names.join("_times_") : undefined;
}

function named(term: Term, value: Value | undefined): Value | undefined {
  const name = term.type === "float" && nameOf(term);
  return name && value instanceof Natural ? value.named(variableName(name)) : value;
}
