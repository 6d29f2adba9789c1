/** Where a command's words go, and the status that it ends with. */
import { OptionError } from "../spec/options.ts";
import { SpecError, printable } from "../spec/problems.ts";

export const EXIT = { done: 0, failed: 1, refused: 2, bug: 3 } as const;

interface Stream {
  write(text: string): unknown;
  readonly isTTY?: boolean;
  readonly columns?: number;
}

export interface Streams {
  readonly stdout: Stream;
  readonly stderr: Stream;
}

/** A request that cannot be met. Its message names the cause, and a second line the fix. */
export class UsageError extends Error {
  override readonly name = "UsageError";

  constructor(...lines: string[]) {
    super(lines.map(printable).join("\n  "));
  }
}

const NO_ADDRESS_SPACE = /WebAssembly\.\w+\(\): (Out of memory|could not allocate memory)/;

const ADDRESS_SPACE_TEXT = `error: WebAssembly cannot get memory. Node reserves 10 GB of address space for each module, which a limit such as ulimit -v forbids.
  Raise the limit. To generate, it is enough to set NODE_OPTIONS=--disable-wasm-trap-handler.`;

export class Terminal {
  status: number = EXIT.done;
  readonly streams: Streams;

  constructor(streams: Streams) {
    this.streams = streams;
  }

  print(text: string): void {
    this.streams.stdout.write(`${text}\n`);
  }

  printJson(data: unknown): void {
    this.print(JSON.stringify(data, null, 2));
  }

  fail(status: number, text: string): void {
    this.streams.stderr.write(`${text}\n`);
    this.status = status;
  }

  /** Only a fault of narrowcast's own shows a stack trace. */
  report(error: unknown): void {
    if (error instanceof SpecError) {
      this.fail(EXIT.refused, error.message);
    } else if (error instanceof UsageError || error instanceof OptionError) {
      this.fail(EXIT.refused, `error: ${error.message}`);
    } else if (isSystemError(error)) {
      this.fail(
        EXIT.refused,
        [`error: ${printable(error.message)}`, ...adviceFor(error)].join("\n  "),
      );
    } else if (error instanceof Error && NO_ADDRESS_SPACE.test(error.message)) {
      this.fail(EXIT.refused, ADDRESS_SPACE_TEXT);
    } else {
      const detail = error instanceof Error ? error.stack : String(error);
      this.fail(EXIT.bug, `error: this is a bug in narrowcast, not in your spec.\n${detail}`);
    }
  }
}

export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && "syscall" in error;
}

export function adviceFor({ code }: NodeJS.ErrnoException): string[] {
  return code === "ENAMETOOLONG"
    ? ["Output files are named after their spec: shorten its file name, or --out."]
    : [];
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Lines up columns. */
export function table(rows: readonly (readonly string[])[], indent = ""): string {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  }
  const line = (row: readonly string[]): string =>
    indent + row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
