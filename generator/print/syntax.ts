/** What the languages with C's expression syntax share. */
import { isComparison, isConstant, type Node } from "../ir/node.ts";
import type { Program } from "../ir/program.ts";

/** Printed code. Expressions of one `chain` need no parentheses when they follow each other. */
export interface Code {
  readonly text: string;
  readonly chain?: string | undefined;
}

export interface Body {
  /** Empty, or lines that end in a newline. */
  readonly statements: string;
  readonly results: readonly string[];
}

export interface Language<Printed extends Code = Code> {
  spell(name: string): string;
  literal(digits: string): Printed;
  variable(text: string, node: Node): Printed;
  operation(node: Node, args: Printed[]): Printed;
  /** The text of a whole right-hand side or result. */
  value(code: Printed): string;
  declare(name: string, value: string, node: Node): string;
}

export const OPERATORS: Partial<Record<Node["op"], string>> = {
  add: "+",
  sub: "-",
  minus: "-",
  mul: "*",
  div: "/",
  rem: "%",
  and: "&",
  or: "|",
  xor: "^",
  shl: "<<",
  shr: ">>",
  eq: "==",
  ne: "!=",
  lt: "<",
  le: "<=",
  gt: ">",
  ge: ">=",
  both: "&&",
  either: "||",
};

const CHAINS: Record<string, string> = {
  "+": "sum",
  "-": "sum",
  "|": "or",
  "&&": "&&",
  "||": "||",
};

export function grouped(code: Code): string {
  return code.chain ? `(${code.text})` : code.text;
}

/** Parenthesises more than C needs: WGSL demands it, and readers need not recall precedence. */
export function infix(left: Code, operator: string, right: Code): Code {
  const isLogical = operator === "&&" || operator === "||";
  const chain = CHAINS[operator] ?? (/^(<=?|>=?|[=!]==?)$/.test(operator) ? "test" : "other");
  const side = (code: Code, continues: boolean): string =>
    continues || (isLogical && code.chain === "test") ? code.text : grouped(code);
  const continues = operator in CHAINS && left.chain === chain;
  return { text: `${side(left, continues)} ${operator} ${side(right, false)}`, chain };
}

export function call(callee: string, args: readonly Code[]): Code {
  return { text: `${callee}(${args.map((arg) => arg.text).join(", ")})` };
}

export function ternary([flag, ifSet, ifClear]: readonly Code[]): Code {
  const branch = (code: Code): string => (code.chain === "choice" ? grouped(code) : code.text);
  return { text: `${branch(flag!)} ? ${branch(ifSet!)} : ${branch(ifClear!)}`, chain: "choice" };
}

/** Masks and codes are hexadecimal; shift counts and exponents are decimal. */
function digits(constant: Node, user?: Node): string {
  const isCount = (user?.op === "shl" || user?.op === "shr") && user.args[1] === constant;
  const isMask = user !== undefined && ["and", "or", "xor"].includes(user.op);
  const isHex = !isCount && constant.lo > 1 && (constant.isCode || isMask);
  return isHex ? `0x${constant.lo.toString(16)}` : String(constant.lo);
}

export function plainOperation(node: Node, args: readonly Code[]): Code {
  if (node.op === "not") return { text: `!${grouped(args[0]!)}` };
  const operator = OPERATORS[node.op];
  if (!operator) throw new Error(`this language has no ${node.op}`);
  return infix(args[0]!, operator, args[1]!);
}

/** Prints a node in full, and its operands by the names that they have. */
export function printExpression<Printed extends Code>(
  node: Node,
  language: Language<Printed>,
  nameOf: (node: Node) => string | undefined,
  user?: Node,
): Printed {
  if (isConstant(node)) return language.literal(digits(node, user));
  const name = nameOf(node) ?? node.text;
  if (name) return language.variable(/^\w+$/.test(name) ? language.spell(name) : name, node);
  const args = node.args.map((arg) => printExpression(arg, language, nameOf, node));
  return language.operation(node, args);
}

export function printBody<Printed extends Code>(
  program: Program,
  language: Language<Printed>,
): Body {
  const names = new Map<Node, string>();
  const print = (node: Node): Printed => printExpression(node, language, (each) => names.get(each));

  const lines = program.bindings.flatMap(({ node, name, step }, index) => {
    const line = language.declare(language.spell(name), language.value(print(node)), node);
    names.set(node, name);
    if (step === program.bindings[index - 1]?.step) return [line];
    return [...(index > 0 ? [""] : []), ...(step.reason ? [`// ${step.reason}`] : []), line];
  });
  return {
    statements: lines.map((line) => `${line}\n`).join(""),
    results: program.results.map((node) => language.value(print(node))),
  };
}

export function needsOrder(node: Node): boolean {
  return isComparison(node.op) || ["min", "max", "div", "rem", "load", "call"].includes(node.op);
}
