/** Parses YAML, of which JSON is a part, into a syntax tree. */
import { Composer, Lexer, LineCounter, Parser, isScalar } from "yaml";
import type { CST, ErrorCode, ParsedNode } from "yaml";
import { LIMITS } from "./limits.ts";
import type { Fault, Location, Problems } from "./problems.ts";
import { plainText, type SpecSource } from "./text.ts";

export interface SyntaxTree {
  readonly root: ParsedNode | null;
  readonly text: string;
  locate(offset: number): Location;
}

const FIXES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_INDENT: "Line up the keys of one entry, and close every bracket.",
  MISSING_CHAR: "Look for a missing colon, comma, quote or bracket here or just above.",
  BLOCK_AS_IMPLICIT_KEY: "Give each key its own line, lined up, with a space after the colon.",
  MULTILINE_IMPLICIT_KEY: "Put a colon and a space after each key.",
  TAG_RESOLVE_FAILED: "Remove the tag.",
};

/** Lines on which YAML takes a part of an expression for its own syntax. */
const EXPRESSION_FIXES: readonly [line: RegExp, fix: string][] = [
  [/: [^"'#]*\?[^"'#]*: /, "For a choice, write when(test, a, b)."],
  [/[{,] *\w+: [^"'#{]*\w\[/, "Within { }, an expression with [ ] or a comma needs quotes."],
  [/: \[[^"'#]*\]\[/, 'Give the list a name under "tables".'],
];

export const TOO_DEEP: Fault = {
  cause: `nested more than ${LIMITS.nesting} levels deep, which is the limit`,
  fix: "A spec needs four levels. Look for unclosed brackets or an alias inside its own anchor.",
};

export const TOO_LARGE: Fault = {
  cause: `the file is larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MiB`,
  fix: "Check that it is a spec, and split it if so.",
};

/** Gives nothing for a file whose meaning cannot be trusted, having reported why. */
export function parseSyntax(source: SpecSource, problems: Problems): SyntaxTree | undefined {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const locate = (offset: number): Location => {
    const { line, col } = lines.linePos(Math.max(offset, 0));
    return { file: source.path, line, column: col, field: "" };
  };
  const refuse = (offset: number, fault: Fault): undefined =>
    void problems.add(locate(offset), fault);

  if (Buffer.byteLength(source.text) > LIMITS.fileBytes) return refuse(0, TOO_LARGE);
  if (source.text.includes("\0")) {
    return refuse(0, { cause: "this is not a text file", fix: "Save it as UTF-8 or UTF-16." });
  }

  const text = plainText(source);
  // The parser would miss the line breaks within a token that it refuses.
  for (const { index } of text.matchAll(/\n/g)) lines.addNewLine(index + 1);
  if (text.trimStart().startsWith("```")) {
    return refuse(0, { cause: "it is wrapped in a Markdown fence", fix: "Remove the ``` lines." });
  }

  const refuseSyntax = (offset: number, message: string, usualFix?: string): undefined => {
    const line = text.split("\n")[locate(offset).line - 1]?.slice(0, LIMITS.expression) ?? "";
    const fix = EXPRESSION_FIXES.find(([pattern]) => pattern.test(line))?.[1] ?? usualFix;
    return refuse(offset, syntaxFault(message, fix));
  };

  // The parser is fed by hand to stop deep nesting before the composer recurses into it.
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > LIMITS.nesting + 2) return refuse(parser.offset, TOO_DEEP);
    const last = tokens.at(-1);
    if (last?.type === "error") return refuseSyntax(last.offset, last.message);
  }
  tokens.push(...parser.end());

  // The failsafe schema leaves every scalar as typed: 64-bit codes stay exact, and 7e00 is not 7.
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false });
  const roots: ParsedNode[] = [];
  for (const { errors, contents } of composer.compose(tokens, true)) {
    // After the first syntax error, the rest are mostly its echoes.
    const [error] = errors;
    if (error) return refuseSyntax(error.pos[0], error.message, FIXES[error.code]);
    if (contents && !(isScalar(contents) && contents.source === "")) roots.push(contents);
  }
  const [root = null, second] = roots;
  if (!second) return { root, text, locate };
  return refuse(second.range[0], {
    cause: "a second YAML document starts here",
    fix: "Merge the two, or give each its own file.",
  });
}

function syntaxFault(message: string, fix = "Correct the syntax here or just above."): Fault {
  return { cause: `not valid YAML or JSON: ${message.slice(0, 200)}`, fix };
}
