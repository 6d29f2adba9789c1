/** An expression's text as a syntax tree. It has JavaScript's syntax, and is never run as JavaScript. */
import { Parser, type Expression } from "acorn";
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

/** Word processors and web pages put these in place of a minus and a times. */
export function withPlainSigns(text: string): string {
  return text.replace(/[\u2212\u2013]/g, "-").replace(/\u00d7/g, "*");
}

/** The language has no keywords, so `in` and `new` are names like any other. */
class WithoutKeywords extends Parser {
  keywords = /^$/;
  reservedWords = /^$/;
}

function syntaxFault(text: string, at: number, message: string): Fault {
  if (at >= text.length) {
    const fix = "Close every bracket, and put a value after every operator.";
    return { cause: "the expression ends too soon", fix };
  }
  const cause = `not a valid expression: ${message.replace(/ \(\d+:\d+\)$/, "").toLowerCase()}`;
  return { cause, fix: fixAt(text, at, "Look for a missing operator, comma or bracket here.") };
}

function fixAt(text: string, at: number, otherwise: string): string {
  if (text[at] === "#") return "Move the comment out of the quotes, or above the | or >.";
  if (text.startsWith("**", at)) return "Write pow2(k) for a float, or 1 << k for an integer.";
  if (/\d\.?[a-z]$/i.test(text.slice(0, at + 1)))
    return "A number takes no suffix. Write a product with *.";
  return otherwise;
}

/** Parsers recurse at each bracket. */
function checkBrackets(source: Source): void {
  let depth = 0;
  for (const { 0: bracket, index } of source.text.matchAll(/[()[\]{}]/g)) {
    depth += "([{".includes(bracket) ? 1 : -1;
    if (depth <= LIMITS.termDepth) continue;
    const cause = `brackets are nested deeper than the limit of ${LIMITS.termDepth} levels`;
    refuse(source, index, cause, "Remove those that are not needed.");
  }
}

export function parse(source: Source): Expression {
  if (source.text.length > LIMITS.expression) {
    const cause = `the expression is longer than the limit of ${LIMITS.expression} characters`;
    refuse(source, 0, cause, "Give its parts names, as fields.");
  }
  checkBrackets(source);
  const text = withPlainSigns(source.text);
  // As a comment, Python's `a // b` would silently mean `a`.
  const onComment = (_isBlock: boolean, _text: string, start: number): never => {
    const mark = text.slice(start, start + 2);
    const fix =
      mark === "//"
        ? "Write /, which rounds integers down. A comment starts with #."
        : "A comment starts with #.";
    return refuse(source, start, `${quote(mark)} is not part of the expression language`, fix);
  };
  let tree: Expression;
  try {
    tree = WithoutKeywords.parseExpressionAt(text, 0, {
      ecmaVersion: 2021,
      preserveParens: true,
      onComment,
    });
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const { pos = 0, message } = error as SyntaxError & { pos?: number };
    const { cause, fix } = syntaxFault(text, pos, message);
    return refuse(source, pos, cause, fix);
  }
  const rest = text.slice(tree.end).trimStart();
  if (rest === "") return tree;
  const at = text.length - rest.length;
  const fix = fixAt(text, at, "Put an operator before it, or remove it. A comment starts with #.");
  return refuse(source, at, `${quote(rest)} follows the expression's end`, fix);
}
