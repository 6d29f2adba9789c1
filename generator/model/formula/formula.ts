/** A block format as data: its tensors, what a value is, and how it is stored. */
import type { Block } from "../block.ts";
import type { Format } from "../format.ts";
import {
  binary,
  constant,
  mentions,
  readsOf,
  reductionsOf,
  termsOf,
  type Read,
  type Table,
  type Tensor,
  type Term,
} from "./term.ts";

/** The values that a quantiser's reductions cover: a run of them, or a tile, which Infinity extends. */
export type Group = { readonly values: number } | { readonly rows: number; readonly cols: number };

/** Writes a code where `place` reads it. Bits that nothing writes are zero. */
export interface Store {
  readonly place: Read;
  readonly code: Term;
}

export interface Quantizer {
  readonly group: Group;
  /** Zeros fill each row to a multiple of this many values; or the whole matrix, if groups are runs. */
  readonly padTo?: number | undefined;
  readonly stores: readonly Store[];
}

export const BLOCK_FORMS = ["quantize", "dequantize", "reader"] as const;
export type BlockForm = (typeof BLOCK_FORMS)[number];

/** The largest shape on which a matrix format's integers fit 32 bits. */
export interface ShapeLimits {
  readonly side: number;
  readonly values: number;
  /** The only width that the matrix can have, if it has only one. */
  readonly cols?: number | undefined;
}

/** The spec's own words, for contracts and the manifest. */
export interface Wording {
  readonly params: Readonly<Record<string, string>>;
  readonly tensors: Readonly<Record<string, string>>;
  readonly fields: Readonly<Record<string, string>>;
  readonly value: string;
  readonly quantize?: Readonly<Record<string, string>>;
}

export const SCALE_LAYOUTS = ["rows", "tiled"] as const;
export type ScaleLayout = (typeof SCALE_LAYOUTS)[number];

/** The records that a matrix format's rows are made of. */
export interface RowsOf {
  readonly record: RecordFormula;
  readonly scaleLayout: ScaleLayout;
  /** Where a value's record starts in each tensor. */
  readonly starts: readonly Read[];
}

export interface Formula {
  /** In snake_case; every symbol derives from it. */
  readonly name: string;
  readonly tensors: readonly Tensor[];
  /** A record format has the count of a record's values, and a matrix format its limits. */
  readonly extent: number | ShapeLimits;
  readonly value: Term;
  readonly quantizer?: Quantizer | undefined;
  /** The options that it expands, or the words that define it. */
  readonly source: Block | Wording;
  readonly rowsOf?: RowsOf | undefined;
  readonly only?: readonly BlockForm[] | undefined;
  /** Set by a schedule that walks a matrix as one long row, whose places count `n`. */
  readonly isOneLine?: boolean;
}

export interface RecordFormula extends Formula {
  readonly extent: number;
}

export interface MatrixFormula extends Formula {
  readonly extent: ShapeLimits;
}

export function isRecord(formula: Formula): formula is RecordFormula {
  return typeof formula.extent === "number";
}

export function shorthandOf({ source }: Formula): Block | undefined {
  return "scaleRule" in source ? source : undefined;
}

/** The values that a reader gives at a time. */
export const RUN = 32;

/** Whether some tensor holds a row's values side by side, and a row is long enough for a run. */
function hasRunsInRows({ value, extent }: MatrixFormula): boolean {
  const liesAlongRow = ({ args }: Read): boolean => {
    const [row, column] = (["r", "c"] as const).map((axis) =>
      args.findLastIndex((arg) => mentions([arg], axis, "n")),
    );
    return row! >= 0 && column! >= row!;
  };
  return (extent.cols ?? RUN) >= RUN && readsOf([value]).some(liesAlongRow);
}

export function hasForm(formula: Formula, form: BlockForm): boolean {
  const exists = {
    quantize: Boolean(formula.quantizer),
    dequantize: true,
    reader: isRecord(formula) || hasRunsInRows(formula as MatrixFormula),
  };
  return exists[form] && (formula.only?.includes(form) ?? true);
}

/** All that a quantiser computes. */
export function storedTerms({ quantizer }: Pick<Formula, "quantizer">): Term[] {
  const stored = quantizer?.stores.flatMap(({ place, code }) => [place, code]) ?? [];
  return [...stored, ...reductionsOf(stored).flatMap(({ operand }) => operand ?? [])];
}

export function takesTensorScale({ value }: Formula): boolean {
  return mentions([value], "tensorScale");
}

export function drawsRandom(formula: Formula): boolean {
  return mentions(storedTerms(formula), "random");
}

export function tablesOf(roots: readonly Term[]): Table[] {
  return [...new Set(termsOf(roots).flatMap((term) => (term.op === "entry" ? term.table : [])))];
}

export function formatsOf(formula: Formula): Format[] {
  const decoded = termsOf([formula.value, ...storedTerms(formula)]).flatMap((term) =>
    term.op === "decode" ? term.format : [],
  );
  const block = shorthandOf(formula);
  return block ? [block.element, block.scale] : decoded;
}

/** The bytes that a record takes in one of its tensors. */
export function recordBytes({ shape: [bytes] }: Tensor): number {
  if (bytes?.op !== "constant") throw new TypeError("only a record's tensors have a fixed size");
  return bytes.value;
}

export function elementsOf({ shape }: Tensor): Term {
  return shape.reduce((count, size) => binary(count, "*", size), constant(1));
}

export function bytesOf(tensor: Tensor): Term {
  const [count, { stride }] = [elementsOf(tensor), tensor];
  if (stride % 8 === 0) return binary(count, "*", stride / 8);
  // Eight elements fill whole bytes, which keeps the count of bits from overflowing.
  const rest = binary(binary(binary(binary(count, "%", 8), "*", stride), "+", 7), "/", 8);
  return binary(binary(binary(count, "/", 8), "*", stride), "+", rest);
}
