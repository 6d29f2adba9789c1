/** Lays out what a frame has gathered, for a module's template. */
import type { Frame } from "../../print/wat.ts";

const LINE_WIDTH = 100;

/** Puts a form's operands on lines of their own where it is too long for one. */
function layOut(text: string, indent: string): string {
  const firstOperand = text.indexOf("(", 1);
  if (indent.length + text.length <= LINE_WIDTH || firstOperand < 0) return indent + text;
  const operands: string[] = [];
  let depth = 0;
  let start = firstOperand;
  for (let at = firstOperand; at < text.length - 1; at++) {
    if (text[at] === "(" && depth++ === 0) start = at;
    if (text[at] === ")" && --depth === 0) operands.push(text.slice(start, at + 1));
  }
  const lines = operands.map((operand) => layOut(operand, `${indent}  `));
  return `${indent}${text.slice(0, firstOperand - 1)}\n${lines.join("\n")})`;
}

/** Empties the frame of its statements, so that the next part of a function starts afresh. */
export function takeStatements(frame: Frame, indent: number): string[] {
  return frame.statements.splice(0).map((statement) => layOut(statement, " ".repeat(indent)));
}

/** Locals that are parts of one value are declared on one line. */
export function declarationsOf(frame: Frame): { constants: object[]; locals: string[] } {
  const groups: Record<string, string[]> = {};
  for (const name of new Set(frame.locals)) {
    (groups[name.split(".")[0]!] ??= []).push(`(local $${name} v128)`);
  }
  return {
    constants: [...frame.constants.values()],
    locals: Object.values(groups).map((group) => group.join(" ")),
  };
}
