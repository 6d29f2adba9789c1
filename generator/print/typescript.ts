/** TypeScript syntax. Its operators give signed or unwrapped numbers, which `>>> 0` makes words. */
import { isBuffer, type KernelFunction } from "../ir/kernel/function.ts";
import { WORD_MAX, type Buffer, type Node } from "../ir/node.ts";
import type { Program } from "../ir/program.ts";
import { refer } from "../link/reference.ts";
import {
  curlyStatements,
  printFunction,
  tableLines,
  type Externals,
  type FunctionSyntax,
} from "./function.ts";
import {
  call,
  grouped,
  infix,
  needsOrder,
  plainOperation,
  printBody,
  ternary,
  type Body,
  type Code,
  type Language,
} from "./syntax.ts";

interface Printed extends Code {
  /** False where the number is only congruent to the word, modulo 2^32. */
  readonly isWord: boolean;
}

const SIGNED_MAX = 0x7fffffff;
const SPELLINGS: Partial<Record<Node["op"], string>> = { shr: ">>>", eq: "===", ne: "!==" };
const FUNCTIONS: Partial<Record<Node["op"], string>> = {
  min: "Math.min",
  max: "Math.max",
  clz: "Math.clz32",
  mul: "Math.imul",
  fadd: refer("addF32"),
  fmul: refer("mulF32"),
  fdiv: refer("divF32"),
  itof: refer("floatOfInteger"),
};

function asWord(code: Printed): Printed {
  return code.isWord ? code : { ...infix(code, ">>>", { text: "0" }), isWord: true };
}

function yieldsWord(node: Node, args: readonly Printed[]): boolean {
  const [a, b] = node.args;
  const fromWords = args.every((arg) => arg.isWord);
  switch (node.op) {
    case "and":
    case "or":
    case "xor":
    case "shl":
    case "mul":
      return node.hi <= SIGNED_MAX;
    case "add":
      return fromWords && a!.hi + b!.hi <= WORD_MAX;
    case "sub":
      return false;
    case "minus":
    case "select":
      return fromWords;
    default:
      return true;
  }
}

function spellOperation(node: Node, args: readonly Printed[]): Code {
  const [callee, operator] = [FUNCTIONS[node.op], SPELLINGS[node.op]];
  if (node.isErratic) return call(refer("minWithoutBranch"), args);
  if (callee) return call(callee, args);
  if (node.op === "div") return call("Math.floor", [plainOperation(node, args)]);
  if (operator) return infix(args[0]!, operator, args[1]!);
  return node.op === "select" ? ternary(args) : plainOperation(node, args);
}

const TYPESCRIPT: Language<Printed> = {
  spell: (name) => name,
  literal: (text) => ({ text, isWord: true }),
  // A caller may pass a word as a signed number.
  variable: (text, node) => ({ text, isWord: node.op !== "input" || node.hi < WORD_MAX }),
  operation(node, given) {
    const args = needsOrder(node) ? given.map(asWord) : given;
    return { ...spellOperation(node, args), isWord: yieldsWord(node, args) };
  },
  value: (code) => asWord(code).text,
  declare: (name, value) => `const ${name} = ${value};`,
};

export function printTypeScript(program: Program): Body {
  return printBody(program, TYPESCRIPT);
}

/** Memory is a DataView, which counts bytes. */
function access(
  verb: "get" | "set",
  { name, unit }: Buffer,
  bits: number,
  index: Code,
  ...value: string[]
): string {
  const at = unit === 8 ? index.text : `4 * ${grouped(index)}`;
  return `${name}.${verb}Uint${bits}(${[at, ...value, ...(bits > 8 ? ["true"] : [])].join(", ")})`;
}

export function printTypeScriptFunction(
  name: string,
  kernel: KernelFunction,
  externals: Externals,
): string {
  const load = (buffer: Buffer, bits: number, index: Code): string =>
    buffer.place === "memory"
      ? access("get", buffer, bits, index)
      : `${buffer.place === "table" ? externals.table(buffer) : buffer.name}[${index.text}]!`;
  const language: Language<Printed> = {
    ...TYPESCRIPT,
    operation(node, given) {
      if (node.op === "call") return { ...externals.call(node, given.map(asWord)), isWord: true };
      return node.source
        ? { text: load(node.source.buffer, node.source.bits, asWord(given[0]!)), isWord: true }
        : TYPESCRIPT.operation(node, given);
    },
  };
  const syntax: FunctionSyntax<Printed> = {
    language,
    comment: (text) => `// ${text}`,
    statements: {
      ...curlyStatements((each) => each, "let"),
      variable: ({ name, value }, parts) => `let ${name} = ${parts.value(value)};`,
      array: ({ buffer }) => `const ${buffer.name} = new Array<number>(${buffer.length}).fill(0);`,
      run: ({ routine, args }, parts) =>
        `${refer(routine)}(${args.map((arg) => (isBuffer(arg) ? arg.name : parts.value(arg))).join(", ")});`,
      store({ buffer, index, value, bits, mode }, parts) {
        const at = { text: parts.operand(index) };
        const word =
          mode === "set"
            ? parts.value(value)
            : `${load(buffer, bits, at)} | ${parts.operand(value)}`;
        return buffer.place === "local"
          ? `${buffer.name}[${at.text}] = ${word};`
          : `${access("set", buffer, bits, at, word)};`;
      },
    },
    wrap({ parameters, result }, body) {
      const list = parameters.map(
        ({ argument, isUsed }) =>
          `${isUsed ? "" : "_"}${isBuffer(argument) ? `${argument.name}: DataView` : `${argument.text}: number`}`,
      );
      return [
        `function ${name}(${list.join(", ")}): ${result ? (isBuffer(result) ? "number[]" : "number") : "void"} {`,
        ...body,
        "}",
      ];
    },
  };
  return printFunction(name, kernel, syntax);
}

export function printTypeScriptTable(name: string, { entries }: Buffer): string {
  return `const ${name} = [${tableLines(entries!)}];\n`;
}
