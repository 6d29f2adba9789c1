/** What is wrong with a run's specs, gathered so that all of it is told at once. */
import { LIMITS } from "./limits.ts";

export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The way to the value, such as `conversions[2].rounding`; empty for the whole file. */
  readonly field: string;
}

/** A cause and its cure, not yet tied to a place. */
export interface Fault {
  readonly cause: string;
  readonly fix: string;
}

export interface Problem extends Location, Fault {}

export class SpecError extends Error {
  override readonly name = "SpecError";
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    const more =
      problems.length >= LIMITS.problems ? [`Stopped at ${problems.length} errors.`] : [];
    super([...problems.map(describeProblem), ...more].join("\n"));
    this.problems = problems;
  }
}

export class Problems {
  readonly #byText = new Map<string, Problem>();

  /** A list can multiply one mistake; it is told once. */
  add(location: Location, { cause, fix }: Fault): void {
    const problem = { ...location, cause, fix };
    this.#byText.set(describeProblem(problem), problem);
    if (this.#byText.size >= LIMITS.problems) this.throwIfAny();
  }

  throwIfAny(): void {
    if (this.#byText.size === 0) return;
    const inReadingOrder = (a: Problem, b: Problem): number =>
      Number(a.file > b.file) - Number(a.file < b.file) || a.line - b.line || a.column - b.column;
    throw new SpecError([...this.#byText.values()].sort(inReadingOrder));
  }
}

export function startOf(file: string): Location {
  return { file, line: 1, column: 1, field: "" };
}

export function fileAndLine({ file, line }: Location): string {
  return `${file}:${line}`;
}

/** A user's text for a message: short, and with nothing invisible. */
export function quote(text: string): string {
  const shown = text.length > 80 ? `${text.slice(0, 77)}...` : text;
  return `"${printable(shown)}"`;
}

/** Spells out the characters that a terminal would obey or hide. */
export function printable(text: string): string {
  return text.replace(/(?! )[\p{C}\p{Z}]/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`);
}

function describeProblem(problem: Problem): string {
  const field = problem.field && `${problem.field}: `;
  const head = `${fileAndLine(problem)}:${problem.column}: ${field}${problem.cause}`;
  return `${printable(head)}\n  ${printable(problem.fix)}`;
}
