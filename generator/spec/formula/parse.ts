/** An expression's text as a syntax tree. It has JavaScript's syntax, and is never run as JavaScript. */
import { parseExpressionAt, type Expression } from "acorn";
import { LIMITS } from "../limits.ts";
import { quote, type Fault } from "../problems.ts";

/** A text of the spec, and the way to report a fault at one of its characters. */
export interface Source {
  readonly text: string;
  report(index: number, fault: Fault): void;
}

/** Ends the reading of a format whose fault has been reported. */
export class Refusal extends Error {}

export function refuse(source: Source, index: number, cause: string, fix: string): never {
  source.report(index, { cause, fix });
  throw new Refusal(cause);
}

/** Gives nothing where `read` refuses. */
export function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

export function parse(source: Source): Expression {
  if (source.text.length > LIMITS.expression) {
    const cause = `the expression is longer than the limit of ${LIMITS.expression} characters`;
    refuse(source, 0, cause, "Give its parts names, as fields.");
  }
  // Word processors and web pages put these in place of a minus and a times.
  const text = source.text.replace(/[\u2212\u2013]/g, "-").replace(/\u00d7/g, "*");
  let tree: Expression;
  try {
    tree = parseExpressionAt(text, 0, { ecmaVersion: 2021, preserveParens: true });
  } catch (error) {
    const { pos = 0, message } = error as SyntaxError & { pos?: number };
    if (pos < text.length) {
      const cause = `not a valid expression: ${message.replace(/ \(\d+:\d+\)$/, "").toLowerCase()}`;
      return refuse(source, pos, cause, "Look for a missing operator, comma or bracket here.");
    }
    const fix =
      "Close every bracket. Within { }, YAML ends a value at a comma unless it is in quotes.";
    return refuse(source, pos, "the expression ends too soon", fix);
  }
  const rest = text.slice(tree.end).trimStart();
  if (rest === "") return tree;
  const fix = "Put an operator before it, or remove it. A comment starts with #.";
  return refuse(
    source,
    text.length - rest.length,
    `${quote(rest)} follows the expression's end`,
    fix,
  );
}
