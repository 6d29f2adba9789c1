/** C++ syntax, for the host and the device alike. */
import type { Node } from "../ir/node.ts";
import type { Program } from "../ir/program.ts";
import { snakeCase } from "../model/names.ts";
import { call, plainOperation, printBody, ternary, type Body, type Language } from "./syntax.ts";

const FUNCTIONS: Partial<Record<Node["op"], string>> = {
  min: "detail::umin",
  max: "detail::umax",
  clz: "detail::clz",
  fadd: "detail::add_f32",
  fmul: "detail::mul_f32",
  fdiv: "detail::div_f32",
};

export const CUDA: Language = {
  spell: snakeCase,
  literal: (digits) => ({ text: `${digits}u` }),
  variable: (text) => ({ text }),
  operation(node, args) {
    if (node.op === "select") return ternary(args);
    const callee = FUNCTIONS[node.op];
    return callee ? call(callee, args) : plainOperation(node, args);
  },
  value: (code) => code.text,
  declare: (name, value, node) => `const ${node.isFlag ? "bool" : "unsigned"} ${name} = ${value};`,
};

export function printCuda(program: Program): Body {
  return printBody(program, CUDA);
}
