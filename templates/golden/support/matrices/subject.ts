/** What is tested of a matrix format, and the verdict on a result. */
import type { Rows } from "../readers.ts";
import { VALUE_BYTES, verifyArrays, withCases } from "../stored.ts";
import type { StoredCase, WithCases } from "../stored.ts";
import { has, type Named } from "../suite.ts";

export interface MatrixFormat extends Named {
  /** Its tensors' names, in the order of a case's `stored`. */
  readonly keys: readonly string[];
  /** Whether TypeScript must take a large matrix through WebAssembly. */
  readonly wasm?: boolean;
}

export interface MatrixCase extends StoredCase {
  readonly rows: number;
  readonly cols: number;
  /** The rows that `values` holds, if not all. */
  readonly firstRow?: number;
  readonly rowCount?: number;
  /** What is wrong, if the call must be refused. Kernels clamp an index that the data gives. */
  readonly refused?: "shape" | "data";
}

export type MatrixSubject = WithCases<MatrixFormat, MatrixCase>;

export const withMatrixCases = withCases<MatrixFormat, MatrixCase>;

/** The cases that a function of the format takes. */
export function bulkCases(subject: MatrixSubject): MatrixCase[] {
  return subject.cases().filter(({ direction }) => has(subject, direction));
}

export function readerCases(subject: MatrixSubject): MatrixCase[] {
  const cases = has(subject, "reader") ? subject.cases() : [];
  return cases.filter(({ direction, refused }) => direction === "dequantize" && !refused);
}

/** The rows that a case has the values of. */
export function rowsOf({ values, format, cols }: MatrixCase): Rows {
  return { count: values.length / VALUE_BYTES[format] / cols, cols };
}

export function describeCall(label: string, { rows, cols, format }: MatrixCase): string {
  return `${label} on ${rows} rows of ${cols} ${format} values`;
}

export function verifyMatrix(
  { keys }: MatrixFormat,
  trial: MatrixCase,
  label: string,
  actual: readonly Uint8Array[],
): void {
  const stride = VALUE_BYTES[trial.format];
  const expected =
    trial.direction === "quantize"
      ? keys.map((name, at) => ({ name, bytes: trial.stored[at]!, piece: "word", stride: 4 }))
      : [{ name: "bytes", bytes: trial.values, piece: "value", stride }];
  verifyArrays(describeCall(label, trial), actual, expected);
}
