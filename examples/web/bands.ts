/** Reads a tensor a band of rows at a time, so that memory does not grow with a file. */
import { widened } from "../common/safetensors.ts";
import type { Weight } from "./model.ts";

/** A tensor as a matrix, whose rows run along its last axis. */
export interface Shape {
  readonly rows: number;
  readonly cols: number;
}

export interface Band extends Shape {
  readonly values: Float32Array;
}

/** The tallest tile of any format. So many rows also hold whole blocks that run across rows. */
const TILE_ROWS = 128;
const USUAL_VALUES = 1 << 19;
const MOST_VALUES = 1 << 23;

export function shapeOf({ shape, count }: Weight): Shape {
  const cols = shape.at(-1) ?? 1;
  return { rows: count / cols, cols };
}

/** If so, bands are runs of values that ignore the rows, and each is given as a row of its own. */
export function hasOverlongRows({ rows, cols }: Shape): boolean {
  return Math.min(rows, TILE_ROWS) * cols > MOST_VALUES;
}

export async function* bandsOf(weight: Weight, signal: AbortSignal): AsyncIterable<Band> {
  const shape = shapeOf(weight);
  const isRuns = hasOverlongRows(shape);
  const tile = TILE_ROWS * shape.cols;
  const step = isRuns ? USUAL_VALUES : tile * Math.ceil(USUAL_VALUES / tile);
  for (let first = 0; first < weight.count; first += step) {
    const values = await readValues(weight, first, Math.min(step, weight.count - first));
    signal.throwIfAborted();
    const cols = isRuns ? values.length : shape.cols;
    yield { values, rows: values.length / cols, cols };
  }
}

async function readValues(weight: Weight, first: number, count: number): Promise<Float32Array> {
  const { source, start, records } = weight;
  const bytesFor = (values: number): number => values * (weight.byteLength / weight.count);
  const data = await source.read(start + bytesFor(first), bytesFor(count));
  if (!records) return widened(weight, data);
  const dst = new Float32Array(count);
  records.decode(new Uint8Array(data), { dst });
  return dst;
}
