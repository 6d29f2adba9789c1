/** A type's functions on codes, ready for any target's template. */
import { operationProgram } from "../../algorithms/operations.ts";
import { isConstant } from "../../ir/node.ts";
import { reachable, type Program } from "../../ir/program.ts";
import { hasInfinity, hasNan, nanIsNegativeZero, type Format } from "../../model/format.ts";
import type { MachineType } from "../../model/storage.ts";
import {
  conversionFrom,
  functionName,
  OPERATIONS,
  operationsOf,
  type NumberType,
  type TypeOperation,
} from "../../model/type.ts";
import { contractOf, ROUNDING_PHRASES } from "../contract.ts";
import type { Printer } from "../packing.ts";
import { sidesOf, type Side } from "../plan.ts";

export interface CodeFunction {
  readonly operation: TypeOperation;
  readonly name: string;
  readonly contract: string;
  readonly parameters: readonly string[];
  readonly unused: readonly string[];
  readonly isFlag: boolean;
  readonly statements: string;
  readonly result: string;
}

function hasTwoZeros(format: Format): boolean {
  return format.kind === "float" && format.signed && format.hasZero && !nanIsNegativeZero(format);
}

function comparison(relation: string, format: Format): string {
  const notes = [
    hasNan(format) && " False if either is NaN.",
    hasTwoZeros(format) && " -0 equals 0.",
  ];
  return `Whether a ${relation} b.${notes.filter(Boolean).join("")}`;
}

function extreme(which: string, format: Format): string {
  const notes = [hasNan(format) && " A NaN is passed over.", hasTwoZeros(format) && " -0 < 0."];
  return `The ${which} of a and b.${notes.filter(Boolean).join("")}`;
}

function neighbour(direction: string, format: Format): string {
  const nan = hasNan(format) ? ", or the code is NaN" : "";
  return `The next value ${direction}; the same code if there is none${nan}.`;
}

/** Some clauses of the contract of a conversion into the type. */
function clausesOf(type: NumberType, machine: MachineType, labels: RegExp): string[] {
  return contractOf(conversionFrom(type, machine))
    .split("\n")
    .filter((line) => labels.test(line));
}

function onIntegers(summary: string, type: NumberType): string {
  return [summary, "", ...clausesOf(type, "i64", /^Overflow:/)].join("\n");
}

function integerDivision(type: NumberType): string {
  return [
    "a / b, truncated toward zero.",
    "",
    ...clausesOf(type, "f64", /^(Overflow|NaN):/),
    "Zero:     0 / 0 counts as NaN, and any other a / 0 as an infinity with the sign of a.",
  ].join("\n");
}

function absolute(type: NumberType): string {
  const summary = "The absolute value.";
  return type.format.kind === "integer" && type.format.signed ? onIntegers(summary, type) : summary;
}

function negation(type: NumberType): string {
  const { format, outside } = type;
  if (format.kind === "integer") return onIntegers("The value with the other sign.", type);
  if (format.signed) return "The value with the other sign. It never rounds.";
  const result = { magnitude: "stays as it is", clamp: "gives code 0", nan: "gives NaN" }[outside];
  return `Negation in a format without a sign: a value above zero ${result}.`;
}

/** Arithmetic ends as a conversion from f64 does, so it has that contract's clauses. */
function arithmetic(expression: string, type: NumberType, invalid: string[]): string {
  const { format } = type;
  if (format.kind === "integer") return onIntegers(`${expression}, computed exactly.`, type);
  const clauses = clausesOf(type, "f64", /^(Overflow|Outside|NaN):/);
  const cases = invalid.filter(
    (text) =>
      (hasInfinity(format) || !text.includes("inf")) && (format.hasZero || !text.includes("0")),
  );
  const counts = cases.length > 1 ? "count" : "counts";
  const note = cases.length > 0 ? [`Invalid:  ${cases.join(" and ")} ${counts} as NaN.`] : [];
  return [
    `${expression}, rounded once: ${ROUNDING_PHRASES[type.rounding]}.`,
    "",
    ...clauses,
    ...note,
  ].join("\n");
}

const CONTRACTS: Record<TypeOperation, (type: NumberType) => string> = {
  is_nan: () => "Whether the code is a NaN.",
  is_infinite: () => "Whether the code is an infinity.",
  is_finite: () => "Whether the code is neither an infinity nor a NaN.",
  is_normal: () => "Whether the code is finite, and neither zero nor subnormal.",
  is_subnormal: () => "Whether the code lies between zero and the smallest normal value.",
  is_zero: () => "Whether the code is a zero.",
  sign_field: () => "The sign bit, as 0 or 1.",
  exponent_field: () => "The biased exponent.",
  mantissa_field: () => "The mantissa, without its hidden bit.",
  next_up: ({ format }) => neighbour("above", format),
  next_down: ({ format }) => neighbour("below", format),
  neg: negation,
  abs: absolute,
  copy_sign: () => "The magnitude of a with the sign of b.",
  equal: ({ format }) => comparison("equals", format),
  less: ({ format }) => comparison("<", format),
  less_equal: ({ format }) => comparison("<=", format),
  greater: ({ format }) => comparison(">", format),
  greater_equal: ({ format }) => comparison(">=", format),
  min: ({ format }) => extreme("minimum", format),
  max: ({ format }) => extreme("maximum", format),
  add: (type) => arithmetic("a + b", type, ["inf + -inf"]),
  sub: (type) => arithmetic("a - b", type, ["inf - inf"]),
  mul: (type) => arithmetic("a * b", type, ["0 * inf"]),
  div: (type) =>
    type.format.kind === "integer"
      ? integerDivision(type)
      : arithmetic("a / b", type, ["0 / 0", "inf / inf"]),
  fma: (type) => arithmetic("a * b + c", type, ["0 * inf", "inf + -inf"]),
};

export function functionNames(type: NumberType): string[] {
  return operationsOf(type.format).map((operation) => functionName(type, operation));
}

/** These call their mirror image, with the operands swapped. */
const MIRRORS: Partial<Record<TypeOperation, TypeOperation>> = {
  greater: "less",
  greater_equal: "less_equal",
};

type Definition = Pick<CodeFunction, "parameters" | "unused" | "statements" | "result">;

function definition(program: Program, print: Printer): Definition {
  const { statements, results } = print(program);
  const used = new Set(reachable(program.results));
  const result = program.results[0]!;
  return {
    parameters: program.inputs.map((node) => node.text!),
    unused: program.inputs.filter((node) => !used.has(node)).map((node) => node.text!),
    statements,
    result: result.isFlag && isConstant(result) ? String(result.lo === 1) : results[0]!,
  };
}

/** `spell` gives the target's form of a snake_case name. */
export function codeFunctions(
  type: NumberType,
  print: Printer,
  spell = (name: string): string => name,
): CodeFunction[] {
  const nameOf = (operation: TypeOperation): string => spell(functionName(type, operation));
  return operationsOf(type.format).map((operation) => {
    const mirror = MIRRORS[operation];
    return {
      operation,
      name: nameOf(operation),
      contract: CONTRACTS[operation](type),
      isFlag: OPERATIONS[operation].result === "flag",
      ...(mirror
        ? { parameters: ["a", "b"], unused: [], statements: "", result: `${nameOf(mirror)}(b, a)` }
        : definition(operationProgram(type, operation), print)),
    };
  });
}

/** The comment that opens a type. */
export function typeSummary({ name, format, rounding, overflow }: NumberType): string {
  return (
    `The type ${name}: ${format.name} codes, with rounding ${rounding} and overflow ${overflow}. ` +
    "Its functions ignore padding and the bits above a code."
  );
}

/** How arrays hold the type. */
export function sideOf(type: NumberType): Side {
  return sidesOf(conversionFrom(type, "f64")).to;
}
