/** A progress bar that a terminal shows once a run has proved long. */
import { printable } from "../spec/problems.ts";
import type { Streams } from "./terminal.ts";

const QUIET_MS = 500;
const REDRAW_MS = 100;
const CELLS = 24;
const CLEAR_LINE = "\r\x1b[K";

export class ProgressBar {
  readonly #stream: Streams["stderr"];
  #nextDraw = Date.now() + QUIET_MS;
  #isShown = false;

  constructor(stream: Streams["stderr"]) {
    this.#stream = stream;
  }

  update(share: number, label: string): void {
    if (!this.#stream.isTTY || Date.now() < this.#nextDraw) return;
    this.#nextDraw = Date.now() + REDRAW_MS;
    this.#isShown = true;
    const bar = "#".repeat(Math.round(share * CELLS)).padEnd(CELLS, "-");
    const percent = `${Math.floor(share * 100)}%`.padStart(4);
    const line = `[${bar}] ${percent} ${printable(label)}`;
    this.#stream.write(CLEAR_LINE + line.slice(0, (this.#stream.columns || 80) - 1));
  }

  clear(): void {
    if (this.#isShown) this.#stream.write(CLEAR_LINE);
    this.#isShown = false;
  }
}
