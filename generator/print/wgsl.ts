/** WGSL syntax. */
import { FLOAT_OPERATIONS, isFloatOperation, type Node } from "../ir/node.ts";
import type { Program } from "../ir/program.ts";
import { snakeCase } from "../model/names.ts";
import { call, plainOperation, printBody, type Body, type Language } from "./syntax.ts";

const LINE_WIDTH = 100;
const FUNCTIONS: Partial<Record<Node["op"], string>> = {
  min: "min",
  max: "max",
  clz: "countLeadingZeros",
};

const WGSL: Language = {
  spell: snakeCase,
  literal: (digits) => ({ text: `${digits}u` }),
  variable: (text) => ({ text }),
  operation(node, args) {
    if (node.op === "select") return call("select", args.toReversed());
    const callee = FUNCTIONS[node.op];
    return callee ? call(callee, args) : plainOperation(node, args);
  },
  value: (code) => code.text,
  declare: (name, value) => `let ${name} = ${value};`,
};

/** WGSL's own floats promise too little, so `fmul` calls `<helperPrefix>mul_f32`, and so on. */
export function printWgsl(program: Program, helperPrefix = ""): Body {
  const operation: Language["operation"] = (node, args) =>
    isFloatOperation(node.op)
      ? call(`${helperPrefix}${FLOAT_OPERATIONS[node.op]}_f32`, args)
      : WGSL.operation(node, args);
  return printBody(program, { ...WGSL, operation });
}

/** Breaks a long line of code after the outermost comma or operator that fits. */
function breakLine(line: string, indent: string, depthBefore = 0): string[] {
  if (line.length <= LINE_WIDTH || line.trimStart().startsWith("//")) return [line];
  let depth = depthBefore;
  let best: { end: number; depth: number } | undefined;
  for (const { 0: token, index } of line.matchAll(/\(|\)|, | (?:\|\|?|&&|\+|=) /g)) {
    const end = index + token.length;
    if (end > LINE_WIDTH) break;
    depth += Number(token === "(") - Number(token === ")");
    const isLate = end > LINE_WIDTH / 3;
    if (token !== ")" && isLate && depth <= (best?.depth ?? depth)) best = { end, depth };
  }
  if (!best) return [line];
  const rest = indent + line.slice(best.end);
  return [line.slice(0, best.end).trimEnd(), ...breakLine(rest, indent, best.depth)];
}

/** WGSL has no formatter to lean on, so lines are indented and broken here. */
export function layOutWgsl(source: string): string {
  let depth = 0;
  const lines = source.split("\n").flatMap((raw) => {
    const line = raw.trim();
    const isComment = line.startsWith("//");
    if (!isComment && line.startsWith("}")) depth--;
    const indent = "  ".repeat(depth);
    if (!isComment && line.endsWith("{")) depth++;
    return line ? breakLine(indent + line, `${indent}    `) : [""];
  });
  return `${lines
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trimEnd()}\n`;
}
