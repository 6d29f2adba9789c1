/** The cases that the test runners try on a format that a formula defines. */
import { BFLOAT16, BINARY16, BINARY32, codeBits, type Format } from "../../model/format.ts";
import { recordBytes, storedTerms } from "../../model/formula/formula.ts";
import type { Formula, RecordFormula } from "../../model/formula/formula.ts";
import { mentions, needsData, termsOf } from "../../model/formula/term.ts";
import { blockInputs } from "../../reference/block-inputs.ts";
import {
  firstStray,
  noisyTensors,
  sidesOf,
  withSoundIndices,
} from "../../reference/formula-inputs.ts";
import { OutsideTensor } from "../../reference/formula.ts";
import { dequantizeTensors, emptyTensors, quantizeTensors } from "../../reference/tensors.ts";
import type { Shape, Stored } from "../../reference/tensors.ts";
import type { BlockCase } from "./shorthand-cases.ts";
import { inputsAs, resultsAs, type StoredCase } from "./stored.ts";

export interface RecordCase extends StoredCase {
  readonly count: number;
}

export interface MatrixCase extends Omit<BlockCase, "count">, Shape {
  readonly firstRow?: number;
  readonly rowCount?: number;
  readonly refused?: "shape" | "data";
}

const VALUE_FORMATS = [BINARY32, BINARY16, BFLOAT16];
const BYTE: Format = { kind: "integer", name: "i8", bits: 8, signed: true };

/** About how many values a case holds. They keep the vectors small. */
const VALUES = { f32: 2048, narrow: 512, wholeMatrix: 4608, someRows: 2 ** 15, onlyShape: 2 ** 20 };

/** Special groups, then ordinary ones, with values at the rounding boundaries of their codes. */
export function quantizerInputs(formula: Formula, run: number, seed: number): Float32Array {
  const formats = termsOf(storedTerms(formula)).flatMap((term) =>
    term.op === "encode" && mentions([term], "x") ? term.cast.to : [],
  );
  const element = formats.findLast((format) => codeBits(format) <= 16) ?? BYTE;
  return blockInputs({ size: Math.min(run, 256), element }, seed);
}

export function recordCases(formula: RecordFormula, seed = 0): RecordCase[] {
  const size = formula.extent;
  const dequantizing = (format: Format, records: number, missing: number): RecordCase => {
    const stored = noisyTensors(formula, { rows: records, cols: size }, seed + records);
    const bytes = recordBytes(formula.tensors[0]!);
    if (format === BINARY32) stored.tensors[0]!.fill(0, 0, bytes).fill(0xff, bytes, 2 * bytes);
    const count = records * size - missing;
    const values = resultsAs(format, dequantizeTensors(formula, stored).slice(0, count));
    return { direction: "dequantize", format: format.name, count, values, stored: stored.tensors };
  };
  const quantizing = (format: Format, inputs: Float32Array): RecordCase => {
    const { bytes, values } = inputsAs(format, inputs);
    const count = values.length;
    const { tensors } = quantizeTensors(
      formula,
      { rows: Math.ceil(count / size), cols: size },
      values,
    );
    return { direction: "quantize", format: format.name, count, values: bytes, stored: tensors };
  };
  const cut = Math.min(size - 1, 3);
  const decoded = [
    dequantizing(BINARY32, 4 + Math.ceil(VALUES.f32 / size), cut),
    dequantizing(BINARY32, 0, 0),
    ...[BINARY16, BFLOAT16].map((format) =>
      dequantizing(format, Math.ceil(VALUES.narrow / size), cut),
    ),
  ];
  if (!formula.quantizer) return decoded;
  const { group } = formula.quantizer;
  const inputs = quantizerInputs(formula, "values" in group ? group.values : size, seed);
  return [
    quantizing(BINARY32, inputs.subarray(0, -3)),
    quantizing(BINARY32, inputs.subarray(-5)),
    quantizing(BINARY32, new Float32Array(0)),
    ...[BINARY16, BFLOAT16].map((format) =>
      quantizing(format, inputs.subarray(-VALUES.narrow, -1)),
    ),
    ...decoded,
  ];
}

/** In each list, the first shape that the format can have is tried. */
function shapeLists(formula: Formula): Shape[][] {
  const [down, across] = [sidesOf(formula, "r"), sidesOf(formula, "c")];
  const shapes = (heights: number[], widths: number[]): Shape[] =>
    heights
      .flatMap((rows) => widths.map((cols) => ({ rows, cols })))
      .filter(({ rows, cols }) => rows * cols <= VALUES.onlyShape);
  return [
    shapes(down.short, across.long),
    shapes(down.long, across.short),
    shapes(down.short.toReversed(), across.short.toReversed()).sort(
      (a, b) => a.rows * a.cols - b.rows * b.cols,
    ),
    shapes(down.long, across.long),
    // Whole groups and registers take other paths than ragged ones, and so do a warp's 32 runs.
    shapes([9, ...down.short], across.long.toReversed()),
  ];
}

function matrixDecoding(
  formula: Formula,
  stored: Stored,
  format: Format,
  someRows: boolean,
): MatrixCase {
  const { rows, cols, tensors } = stored;
  // The last rows are those of the second group.
  const rowCount = Math.min(Math.ceil(VALUES.narrow / cols), Math.ceil(rows / 2));
  const range = someRows ? { firstRow: rows - rowCount, rowCount } : undefined;
  const values = resultsAs(format, dequantizeTensors(formula, stored, range?.firstRow));
  return {
    direction: "dequantize",
    format: format.name,
    rows,
    cols,
    ...range,
    values,
    stored: tensors,
  };
}

export function matrixEncoding(
  formula: Formula,
  shape: Shape,
  format: Format,
  inputs: Float32Array,
): MatrixCase {
  const length = shape.rows * shape.cols;
  const cycled = Float32Array.from({ length }, (_, at) => inputs[at % inputs.length]!);
  const { bytes, values } = inputsAs(format, cycled);
  const common = { direction: "quantize", format: format.name, ...shape, values: bytes } as const;
  try {
    return { ...common, stored: quantizeTensors(formula, shape, values).tensors };
  } catch (error) {
    if (!(error instanceof OutsideTensor)) throw error;
    return { ...common, stored: emptyTensors(formula, shape).tensors, refused: "shape" };
  }
}

/** Ragged shapes that the format can have, and a shape and data that it must refuse, if there are any. */
export function matrixCases(formula: Formula, seed = 0, lists = shapeLists(formula)): MatrixCase[] {
  const refusals = new Map<MatrixCase["refused"], Stored>();
  const taken = new Map<string, Stored>();
  for (const shapes of lists) {
    const isSmall = ({ rows, cols }: Shape): boolean => rows * cols <= VALUES.someRows;
    for (const shape of taken.size > 0 ? shapes.filter(isSmall) : shapes) {
      const noisy = noisyTensors(formula, shape, seed + taken.size);
      const stray = firstStray(formula, noisy);
      const sound = stray ? withSoundIndices(formula, noisy) : noisy;
      const refused = sound ? "data" : stray && !needsData(stray.args) ? "shape" : undefined;
      if (stray && refused && !refusals.has(refused)) refusals.set(refused, noisy);
      if (!sound || sound.tensors.some(({ length }) => length === 0)) continue;
      taken.set(`${shape.rows} ${shape.cols}`, sound);
      break;
    }
  }

  const cases = [...taken.values()].flatMap((stored, at): MatrixCase[] => {
    const { rows, cols } = stored;
    const isWhole = rows * cols <= VALUES.wholeMatrix || taken.size === 1;
    const narrow = VALUE_FORMATS[1 + (at % 2)]!;
    const decoded = [
      matrixDecoding(formula, stored, BINARY32, !isWhole),
      ...(at < 2 && isWhole ? [matrixDecoding(formula, stored, narrow, true)] : []),
    ];
    if (!formula.quantizer || !isWhole) return decoded;
    const inputs = quantizerInputs(formula, 8, seed + at);
    const ordinary = inputs.subarray(-VALUES.narrow + 1);
    return [
      ...decoded,
      matrixEncoding(formula, { rows, cols }, BINARY32, at % 2 === 0 ? ordinary : inputs),
      ...(at < 2
        ? [matrixEncoding(formula, { rows, cols }, narrow, at === 0 ? inputs : ordinary)]
        : []),
    ];
  });
  const refusedCases = Array.from(refusals, ([refused, { rows, cols, tensors }]): MatrixCase => {
    const values = new Uint8Array(0);
    return {
      direction: "dequantize",
      format: "f32",
      rows,
      cols,
      refused: refused!,
      values,
      stored: tensors,
    };
  });
  return [...cases, ...refusedCases];
}
