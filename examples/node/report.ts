/** A line for each tensor on the standard output, above a progress bar on a terminal. */
import { ErrorMeter } from "../common/error.ts";
import type { Tensor } from "../common/safetensors.ts";
import { decibelText, errorText, shapeText, sizeText } from "../common/text.ts";

const BAR_WIDTH = 30;
const WIDEST_COLUMN = 60;
const CLEAR_LINE = "\r\x1b[K";

/** A name from a file must not be able to steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}]/gu, (each) => `\\u{${each.codePointAt(0)!.toString(16)}}`);
}

function columnWidth(texts: readonly string[]): number {
  return texts.reduce((width, { length }) => Math.max(width, Math.min(length, WIDEST_COLUMN)), 6);
}

function errorCells({ decibels, largest, notFinite }: ErrorMeter): string[] {
  const note = notFinite > 0 ? `(leaves out ${notFinite} not finite)` : "";
  return [decibelText(decibels), errorText(largest), note];
}

export class Report {
  readonly #widths: readonly number[];
  readonly #totalBytes: number;
  readonly #overall = new ErrorMeter();
  #error: ErrorMeter | undefined;
  #doneBytes = 0;

  constructor(tensors: readonly Tensor[]) {
    const names = tensors.map(({ name }) => printable(name));
    const shapes = tensors.map(({ shape }) => shapeText(shape));
    this.#widths = [columnWidth(names), columnWidth(shapes), 15, 13];
    this.#totalBytes = tensors.reduce((total, { byteLength }) => total + byteLength, 0);
    this.#row("tensor", "shape", "signal to noise", "largest error");
  }

  advance(bytes: number): void {
    this.#doneBytes += bytes;
    if (!process.stderr.isTTY) return;
    const share = this.#doneBytes / this.#totalBytes;
    const bar = "█".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
    const figures = `${Math.floor(100 * share)}% of ${sizeText(this.#totalBytes)}`;
    process.stderr.write(`${CLEAR_LINE}${bar} ${figures}`);
  }

  hideBar(): void {
    if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  }

  measure(tensor: Tensor, values: Float32Array, restored: Float32Array): void {
    (this.#error ??= new ErrorMeter()).add(values, restored);
    this.advance(values.length * (tensor.byteLength / tensor.count));
  }

  endTensor({ name, shape, dtype }: Tensor): void {
    const cells = this.#error ? errorCells(this.#error) : [`kept as ${printable(dtype)}`];
    this.#row(printable(name), shapeText(shape), ...cells);
    if (this.#error) this.#overall.merge(this.#error);
    this.#error = undefined;
  }

  end(inputBytes: number, outputBytes: number): void {
    const quality = `Quantised tensors together: ${decibelText(this.#overall.decibels)}`;
    console.log(`\n${sizeText(inputBytes)} became ${sizeText(outputBytes)}. ${quality}.`);
  }

  #row(...cells: string[]): void {
    this.hideBar();
    const padded = cells.map((cell, at) => cell.padEnd(this.#widths[at] ?? 0));
    console.log(padded.join("  ").trimEnd());
  }
}
