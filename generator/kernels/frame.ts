/** A kernel function over a format's tensors and values, with the parameters that every schedule shares. */
import type { Method } from "../algorithms/callees.ts";
import { randomWordAfter } from "../algorithms/random.ts";
import { Kernel } from "../ir/kernel/builder.ts";
import { linear, type Linear } from "../ir/linear.ts";
import { Natural } from "../ir/natural.ts";
import type { Buffer } from "../ir/node.ts";
import {
  drawsRandom,
  takesTensorScale,
  type Formula,
  type ShapeLimits,
} from "../model/formula/formula.ts";
import type { Tensor } from "../model/formula/term.ts";
import { camelCase } from "../model/names.ts";
import { readBits } from "./bits.ts";
import { Evaluator, type Surroundings } from "./evaluate.ts";

/** What a target asks of the kernels that it prints. */
export interface Dialect {
  readonly method: Method;
  /** The bits that an index into a tensor counts. */
  readonly unit: 8 | 32;
  /** Whether f32 values lie in memory, or are reached through run-time code. */
  readonly values: "memory" | "view";
  /** The names that a function's variables must avoid. */
  isReserved(name: string): boolean;
}

export type Direction = "quantize" | "dequantize";

/** A value's place: in a record format its record and `i`, and in a matrix `r` and `c`. */
export interface Place {
  readonly outer: Linear;
  readonly inner: Linear;
  /** In a matrix, `n`, where it is known more simply than from those. */
  readonly flat?: Linear | undefined;
}

export interface Shape {
  readonly rows: Linear;
  readonly cols: Linear;
}

export function shapeParameters(kernel: Kernel, { side, cols }: ShapeLimits): Shape {
  const [height, width] = ["rows", "cols"].map((name) => kernel.parameter(name, side, 1));
  return { rows: linear(kernel.graph, height!), cols: linear(kernel.graph, cols ?? width!) };
}

export function variablesAt(
  formula: Formula,
  { outer, inner, flat }: Place,
  shape?: Shape,
): Pick<Surroundings, "record" | "variables"> {
  const { extent } = formula;
  if (typeof extent === "number")
    return { record: outer, variables: { i: inner.within(0, extent - 1) } };
  const [r, c] = [
    outer.within(0, extent.side - 1),
    inner.within(0, (extent.cols ?? extent.side) - 1),
  ];
  const n = (flat ?? (formula.isOneLine ? inner : r.times(shape!.cols).plus(c))).within(
    0,
    extent.values - 1,
  );
  return { variables: { ...shape, r, c, n } };
}

/** Its parameters start with the tensors, the values, and then the shape or the tensor scale and random stream. */
export class BlockKernel extends Kernel {
  readonly formula: Formula;
  readonly dialect: Dialect;
  readonly tensors: Map<Tensor, Buffer>;
  readonly values: Buffer;
  readonly shape: Shape | undefined;
  readonly tensorScale: Natural | undefined;
  /** A key, and the index of the first value in the whole array. */
  readonly stream: { readonly key: Natural; readonly start: Natural } | undefined;

  constructor(formula: Formula, direction: Direction, dialect: Dialect) {
    super(dialect.isReserved);
    this.formula = formula;
    this.dialect = dialect;
    const isWritten = direction === "quantize";
    // A shader reaches a tensor through its binding, by the very name that the spec gave.
    const isBound = dialect.unit === 32;
    this.tensors = new Map(
      formula.tensors.map((tensor) => [
        tensor,
        this.buffer(
          isBound ? tensor.name : camelCase(tensor.name),
          { unit: dialect.unit, isWritten },
          isBound,
        ),
      ]),
    );
    this.values = this.buffer(
      "values",
      { unit: 32, place: dialect.values, isWritten: !isWritten },
      true,
    );
    this.shape =
      typeof formula.extent === "number" ? undefined : shapeParameters(this, formula.extent);
    this.tensorScale = takesTensorScale(formula) ? this.parameter("tensorScale") : undefined;
    const [key, ...start] =
      isWritten && drawsRandom(formula)
        ? ["key", "startLow", "startHigh"].map((name) => this.parameter(name))
        : [];
    this.stream = key && {
      key,
      start: new Natural(
        this.graph,
        start.map(({ word }) => word),
      ),
    };
  }

  number(value: Linear | Natural | number): Linear {
    return linear(this.graph, value);
  }

  /** The random word of the value that lies this far from the first. */
  randomAt(distance: Linear): Natural | undefined {
    return this.stream && randomWordAfter(this.stream.key, this.stream.start, distance.word());
  }

  at(place: Place, more: Partial<Surroundings> = {}): Evaluator {
    const { record, variables } = variablesAt(this.formula, place, this.shape);
    return new Evaluator({
      graph: this.graph,
      formula: this.formula,
      method: this.dialect.method,
      record,
      read: ({ tensor, width }, address, lastByte) =>
        readBits(this, this.tensors.get(tensor)!, address, width, lastByte),
      ...more,
      variables: {
        ...variables,
        ...(this.tensorScale && { tensorScale: this.tensorScale }),
        ...more.variables,
      },
    });
  }
}
