/** A formula on whole tensors. A record format is taken as a matrix that has a record in each row. */
import { isRecord, type Formula } from "../model/formula/formula.ts";
import type { Reduction } from "../model/formula/term.ts";
import { floatBitsOf, Interpreter, writeField, type Place } from "./formula.ts";

export interface Shape {
  readonly rows: number;
  readonly cols: number;
}

/** With the bytes of each tensor, in the spec's order. */
export interface Stored extends Shape {
  readonly tensors: readonly Uint8Array[];
}

export function emptyTensors(formula: Formula, { rows, cols }: Shape): Stored {
  const sizes = new Interpreter({ variables: { rows, cols }, tensors: new Map() });
  const tensors = formula.tensors.map(({ shape, stride }) => {
    const bits = shape.reduce((count, size) => count * Math.max(sizes.valueOf(size), 0), stride);
    return new Uint8Array(Math.ceil(bits / 8) * (isRecord(formula) ? rows : 1));
  });
  return { rows, cols, tensors };
}

export function placeOf(formula: Formula, { rows, cols, tensors }: Stored, n: number): Place {
  const [r, c] = [Math.floor(n / cols), n % cols];
  const own = (bytes: Uint8Array): Uint8Array =>
    isRecord(formula)
      ? bytes.subarray((r * bytes.length) / rows, ((r + 1) * bytes.length) / rows)
      : bytes;
  return {
    variables: isRecord(formula) ? { i: c } : { r, c, n, rows, cols },
    tensors: new Map(formula.tensors.map((tensor, at) => [tensor, own(tensors[at]!)])),
  };
}

/** Gives f32 bit patterns. */
export function dequantizeTensors(
  formula: Formula,
  stored: Stored,
  firstRow = 0,
  rowCount = stored.rows - firstRow,
): number[] {
  return Array.from({ length: rowCount * stored.cols }, (_, at) => {
    const place = placeOf(formula, stored, firstRow * stored.cols + at);
    return floatBitsOf(new Interpreter(place).valueOf(formula.value));
  });
}

/** `Math.max` and `Math.min` let NaN win, and put -0 below +0. */
function reductionsOf(values: readonly number[]): Record<Reduction, number> {
  const amax = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return {
    amax,
    max: values.reduce((a, b) => Math.max(a, b)),
    min: values.reduce((a, b) => Math.min(a, b)),
    peak: values.find((value) => Math.abs(value) === amax) ?? NaN,
  };
}

export function quantizeTensors(formula: Formula, shape: Shape, values: ArrayLike<number>): Stored {
  const { group, stores } = formula.quantizer!;
  const groups = new Map<string, number[]>();
  for (let n = 0; n < shape.rows * shape.cols; n++) {
    const steps =
      "values" in group
        ? [n / group.values]
        : [Math.floor(n / shape.cols) / group.rows, (n % shape.cols) / group.cols];
    const key = steps.map(Math.floor).join();
    (groups.get(key) ?? groups.set(key, []).get(key)!).push(n);
  }

  const stored = emptyTensors(formula, shape);
  for (const members of groups.values()) {
    // A record that is cut short is filled with zeros.
    const own = members.map((n) => values[n] ?? 0);
    const reductions = reductionsOf(own);
    for (const [at, n] of members.entries()) {
      const { variables, tensors } = placeOf(formula, stored, n);
      const here = new Interpreter({
        variables: { ...variables, x: own[at]! },
        tensors,
        reductions,
      });
      for (const { place, code } of stores) {
        writeField(
          tensors.get(place.tensor)!,
          here.startOf(place),
          place.width,
          here.valueOf(code),
        );
      }
    }
  }
  return stored;
}
