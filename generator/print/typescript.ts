/** TypeScript syntax. Its operators give signed or unwrapped numbers, which `>>> 0` makes words. */
import { WORD_MAX, type Node } from "../ir/node.ts";
import type { Program } from "../ir/program.ts";
import {
  call,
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
  fadd: "addF32",
  fmul: "mulF32",
  fdiv: "divF32",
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
  if (node.isErratic) return call("minWithoutBranch", args);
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
