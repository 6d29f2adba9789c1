/** WGSL syntax. */
import { isBuffer, type Argument, type KernelFunction } from "../ir/kernel/function.ts";
import type { Buffer, Node } from "../ir/node.ts";
import type { Program } from "../ir/program.ts";
import { snakeVariable } from "../model/names.ts";
import { refer } from "../link/reference.ts";
import {
  curlyStatements,
  printFunction,
  tableLines,
  type Externals,
  type FunctionSyntax,
} from "./function.ts";
import { call, plainOperation, printBody, type Body, type Language } from "./syntax.ts";

const LINE_WIDTH = 100;
const FUNCTIONS: Partial<Record<Node["op"], string>> = {
  min: "min",
  max: "max",
  clz: "countLeadingZeros",
  // WGSL's own floats promise no rounding.
  fadd: refer("add_f32"),
  fmul: refer("mul_f32"),
  fdiv: refer("div_f32"),
  fmulExact: refer("mul_exactly"),
};

export const WGSL: Language = {
  spell: snakeVariable,
  literal: (digits) => ({ text: `${digits}u` }),
  variable: (text) => ({ text }),
  operation(node, args) {
    if (node.op === "select") return call("select", args.toReversed());
    if (node.op === "itof") return { text: `bitcast<u32>(f32(bitcast<i32>(${args[0]!.text})))` };
    const callee = FUNCTIONS[node.op];
    return callee ? call(callee, args) : plainOperation(node, args);
  },
  value: (code) => code.text,
  declare: (name, value) => `let ${name} = ${value};`,
};

export function printWgsl(program: Program): Body {
  return printBody(program, WGSL);
}

/** A buffer in memory is no parameter: the shader's `load_<name>` and `store_<name>` reach it. */
export function printWgslFunction(
  name: string,
  kernel: KernelFunction,
  externals: Externals,
): string {
  const load = (buffer: Buffer, index: string): string => {
    if (buffer.place === "table") return `${externals.table(buffer)}[${index}]`;
    return buffer.place === "local"
      ? `${snakeVariable(buffer.name)}[${index}]`
      : `load_${snakeVariable(buffer.name)}(${index})`;
  };
  const typeOf = (argument: Argument): string =>
    isBuffer(argument) ? `array<u32, ${argument.length}>` : "u32";
  const syntax: FunctionSyntax = {
    language: {
      ...WGSL,
      operation(node, args) {
        if (node.source) return { text: load(node.source.buffer, args[0]!.text) };
        return node.op === "call" ? externals.call(node, args) : WGSL.operation(node, args);
      },
    },
    comment: (text) => `// ${text}`,
    statements: {
      ...curlyStatements(snakeVariable, "var"),
      variable: ({ name, value }, parts) => `var ${snakeVariable(name)} = ${parts.value(value)};`,
      array: ({ buffer, copyOf }) =>
        `var ${snakeVariable(buffer.name)}${copyOf ? ` = ${snakeVariable(copyOf.name)}` : `: ${typeOf(buffer)}`};`,
      store({ buffer, index, value, mode }, parts) {
        const [name, at, word] = [
          snakeVariable(buffer.name),
          parts.value(index),
          parts.value(value),
        ];
        if (buffer.place === "local")
          return `${name}[${at}] ${mode === "set" ? "=" : "|="} ${word};`;
        // Where threads share words, the binding makes every store an atomic merge.
        if (mode !== "set" && mode !== "atomicMerge") throw new TypeError(`no binding can ${mode}`);
        return `store_${name}(${at}, ${word});`;
      },
    },
    wrap({ parameters, result }, body) {
      const passed = parameters
        .map(({ argument }) => argument)
        .filter((argument) => !isBuffer(argument) || argument.place === "local");
      const list = passed.map(
        (argument) =>
          `${snakeVariable(isBuffer(argument) ? argument.name : argument.text!)}: ${typeOf(argument)}`,
      );
      return [
        `fn ${name}(${list.join(", ")})${result ? ` -> ${typeOf(result)}` : ""} {`,
        ...body,
        "}",
      ];
    },
  };
  return printFunction(name, kernel, syntax);
}

export function printWgslTable(name: string, { entries }: Buffer): string {
  return `const ${name} = array<u32, ${entries!.length}>(\n${tableLines(entries!)}\n);\n`;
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
    if (!isComment && /^(}|\);)/.test(line)) depth--;
    const indent = "  ".repeat(depth);
    if (!isComment && /[{(]$/.test(line)) depth++;
    return line ? breakLine(indent + line, `${indent}    `) : [""];
  });
  return `${lines
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trimEnd()}\n`;
}
