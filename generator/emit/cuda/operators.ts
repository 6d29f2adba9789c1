/** The operators of C++ that the library's classes repeat a line for. */
import type { OPERATIONS } from "../../algorithms/arithmetic.ts";

export const OPERATORS: Record<(typeof OPERATIONS)[number], string> = {
  add: "+",
  sub: "-",
  mul: "*",
  div: "/",
};

const arithmetic = Object.entries(OPERATORS).map(([name, symbol]) => ({
  name,
  symbol,
  divides: name === "div",
}));

/** The parentheses keep out macros of that name. */
function named(name: string, operands: readonly string[], hasPairs: boolean): object {
  return { name, symbol: "", function: `(${name})`, operands, hasPairs };
}

export const OPERATOR_LISTS = {
  arithmetic,
  relations: ["==", "!=", "<", "<=", ">", ">="],
  assignments: ["=", ...arithmetic.map(({ symbol }) => `${symbol}=`)],
  steps: ["++", "--"],
  laneOperations: [
    ...arithmetic.map(({ name, symbol, divides }) => ({
      name,
      symbol,
      function: `operator${symbol}`,
      operands: ["a", "b"],
      hasPairs: !divides,
    })),
    { name: "neg", symbol: "", function: "operator-", operands: ["a"], hasPairs: false },
    named("abs", ["a"], false),
    named("min", ["a", "b"], true),
    named("max", ["a", "b"], true),
    named("fma", ["a", "b", "c"], true),
  ],
};
