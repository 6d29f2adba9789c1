/** The cases of a record format that was given rows. Each row is judged as a run of records. */
import { hasTensorScale, type Block } from "../../model/block.ts";
import { BFLOAT16, BINARY16, BINARY32, type Format } from "../../model/format.ts";
import { recordBytes, shorthandOf } from "../../model/formula/formula.ts";
import type { RecordFormula, RowsOf } from "../../model/formula/formula.ts";
import { blockInputs } from "../../reference/block-inputs.ts";
import { dequantizeBlock, storeBlocks } from "../../reference/blocks.ts";
import { noisyTensors } from "../../reference/formula-inputs.ts";
import { joinRows } from "../../reference/rows.ts";
import { defaultTensorScale } from "../../reference/scales.ts";
import { dequantizeTensors, quantizeTensors, type Shape } from "../../reference/tensors.ts";
import { quantizerInputs, type MatrixCase } from "./formula-cases.ts";
import { quantized, RANDOM_STREAM, TENSOR_SCALE } from "./shorthand-cases.ts";
import { inputsAs, resultsAs } from "./stored.ts";

const BEYOND_A_TILE = 1100;

/** One row's part of each tensor, and the f32 bits of its records' values. */
interface Row {
  readonly stored: readonly Uint8Array[];
  readonly decoded: readonly number[];
}

function shorthandRow(block: Block, values: number[], first: number, tensorScale: number): Row {
  const blocks = quantized(block, values, tensorScale, first);
  const decoded = blocks.flatMap((codes) => dequantizeBlock(block, codes, tensorScale));
  return { stored: storeBlocks(block, blocks), decoded };
}

function formulaRow(record: RecordFormula, values: number[], first: number): Row {
  const shape = { rows: Math.ceil(values.length / record.extent), cols: record.extent };
  const stored = record.quantizer
    ? quantizeTensors(record, shape, values)
    : noisyTensors(record, shape, first);
  return { stored: stored.tensors, decoded: dequantizeTensors(record, stored) };
}

export function casesOn(
  { record, scaleLayout }: RowsOf,
  { rows, cols }: Shape,
  format: Format,
  findsScale: boolean,
): MatrixCase[] {
  const block = shorthandOf(record);
  const inputs = block ? blockInputs(block) : quantizerInputs(record, record.extent, 0);
  // From the end, where the ordinary blocks are.
  const cycled = Float32Array.from({ length: rows * cols }, (_, at) =>
    inputs.at(-1 - (at % inputs.length))!,
  );
  const { bytes, values } = inputsAs(format, cycled);
  const isScaled = block && hasTensorScale(block);
  const tensorScale = isScaled && findsScale ? defaultTensorScale(block, values) : TENSOR_SCALE;
  const lines = Array.from({ length: rows }, (_, r) => {
    const own = values.slice(r * cols, (r + 1) * cols);
    return block ? shorthandRow(block, own, r * cols, tensorScale) : formulaRow(record, own, r);
  });
  const stored = joinRows(
    lines.map((line) => line.stored),
    scaleLayout,
    recordBytes(record.tensors[0]!),
  );
  const common = { format: format.name, rows, cols, ...(isScaled && { tensorScale }), stored };
  const firstRow = format === BINARY32 ? 0 : 1;
  const decoded = lines.slice(firstRow).flatMap((line) => line.decoded.slice(0, cols));
  return [
    {
      direction: "quantize",
      ...common,
      ...(isScaled && { findsScale }),
      ...(block?.rounding === "stochastic" && RANDOM_STREAM),
      values: bytes,
    },
    {
      direction: "dequantize",
      ...common,
      ...(firstRow > 0 && { firstRow }),
      values: resultsAs(format, decoded),
    },
  ];
}

/** Ragged rows that reach into a second tile across; short ones that do so downward; and whole ones, of more values than a warp takes. */
export function rowCases(rowsOf: RowsOf): MatrixCase[] {
  const size = rowsOf.record.extent;
  const tall = rowsOf.scaleLayout === "tiled" ? 131 : 5;
  const whole = Math.max(tall - 2, Math.ceil(BEYOND_A_TILE / (2 * size)));
  return [
    ...casesOn(rowsOf, { rows: 3, cols: 4 * size + 3 }, BINARY32, false),
    ...casesOn(rowsOf, { rows: tall, cols: 3 }, BINARY16, true),
    ...casesOn(rowsOf, { rows: whole, cols: 2 * size }, BFLOAT16, true),
  ];
}
