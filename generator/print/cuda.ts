/** C++ syntax, for the host and the device alike. */
import { isBuffer, type Argument, type KernelFunction } from "../ir/kernel/function.ts";
import {
  FLOAT_OPERATIONS,
  isConstant,
  isFloatOperation,
  type Buffer,
  type Node,
} from "../ir/node.ts";
import type { Program } from "../ir/program.ts";
import { refer } from "../link/reference.ts";
import { snakeVariable } from "../model/names.ts";
import {
  curlyStatements,
  printFunction,
  tableLines,
  type Externals,
  type FunctionSyntax,
  type Parts,
} from "./function.ts";
import {
  call,
  grouped,
  plainOperation,
  printBody,
  ternary,
  type Body,
  type Code,
  type Language,
} from "./syntax.ts";

const HELPERS: Partial<Record<Node["op"], string>> = {
  min: "umin",
  max: "umax",
  clz: "clz",
  fadd: "add_f32",
  fmul: "mul_f32",
  fdiv: "div_f32",
  fmulExact: "mul_exactly",
  itof: "float_of",
};

const UNSIGNED_TYPES: Record<number, string> = {
  8: "unsigned char",
  16: "unsigned short",
  32: "unsigned",
};

/**
 * At each use of a `const` local, nvcc walks its initialiser again, with those of the constants in it. That
 * takes seconds for one long function, so a value beyond this many steps is declared without `const`.
 */
const LONGEST_WALK = 5000;
const walks = new WeakMap<Node, number>();

function walkOf(node: Node): number {
  if (!walks.has(node))
    walks.set(
      node,
      node.args.reduce((sum, arg) => sum + walkOf(arg), 1),
    );
  return walks.get(node)!;
}

export const CUDA: Language = {
  spell: snakeVariable,
  literal: (digits) => ({ text: `${digits}u` }),
  variable: (text) => ({ text }),
  operation(node, args) {
    if (node.op === "select") return ternary(args);
    const helper = HELPERS[node.op];
    return helper ? call(refer(helper), args) : plainOperation(node, args);
  },
  value: (code) => code.text,
  declare: (name, value, node) =>
    `${walkOf(node) > LONGEST_WALK ? "" : "const "}${node.isFlag ? "bool" : "unsigned"} ${name} = ${value};`,
};

function load({ source }: Node, index: Code, externals: Externals): string {
  const { buffer, bits, isAligned } = source!;
  const name = snakeVariable(buffer.name);
  if (buffer.place === "table") return `${externals.table(buffer)}(${index.text})`;
  if (buffer.place === "view") return `${name}.get(${index.text})`;
  if (buffer.place === "local") return `${name}[${index.text}]`;
  if (buffer.unit === 32) return `${refer("load")}<unsigned>(${name}, ${index.text})`;
  const address = index.text === "0u" ? name : `${name} + ${grouped(index)}`;
  const loader = isAligned ? "load_aligned" : "load_bytes";
  return bits === 8
    ? `unsigned{${name}[${index.text}]}`
    : `${refer(loader)}<${UNSIGNED_TYPES[bits]}>(${address})`;
}

function languageWith(externals: Externals): Language {
  return {
    ...CUDA,
    operation(node, args) {
      if (node.op === "load") return { text: load(node, args[0]!, externals) };
      if (externals.floats && isFloatOperation(node.op))
        return call(`${externals.floats}.${FLOAT_OPERATIONS[node.op]}`, args);
      return node.op === "call" ? externals.call(node, args) : CUDA.operation(node, args);
    },
  };
}

export function printCuda(program: Program, externals?: Externals): Body {
  return printBody(program, externals ? languageWith(externals) : CUDA);
}

function parameter(argument: Argument): [type: string, name: string] {
  if (!isBuffer(argument)) return ["unsigned", snakeVariable(argument.text!)];
  const { name, unit, place, isWritten } = argument;
  return [
    place === "view"
      ? "Values"
      : `${isWritten ? "" : "const "}${unit === 8 ? "unsigned char" : "void"}*`,
    snakeVariable(name),
  ];
}

function advanced(pointer: string, distance: Node, parts: Parts): string {
  return isConstant(distance, 0) ? pointer : `${pointer} + ${parts.operand(distance)}`;
}

/** `qualifiers` go before the result's type, and `prologue` before the first statement. */
export function printCudaFunction(
  name: string,
  kernel: KernelFunction,
  externals: Externals,
  qualifiers: string,
  prologue: readonly string[] = [],
): string {
  const common = curlyStatements(snakeVariable, "unsigned");
  const vectorOf = ({ length }: Buffer): string => `${refer("vec")}<unsigned, ${length}>`;
  const syntax: FunctionSyntax = {
    language: languageWith(externals),
    comment: (text) => `// ${text}`,
    statements: {
      ...common,
      loop: (loop, parts) => [
        ...(loop.isUnrolled === undefined
          ? []
          : [refer(loop.isUnrolled ? "NARROWCAST_UNROLL" : "NARROWCAST_ROLLED")]),
        ...common.loop!(loop, parts),
      ],
      variable: ({ name, value }, parts) =>
        `unsigned ${snakeVariable(name)} = ${parts.value(value)};`,
      array: ({ buffer }) => `unsigned ${snakeVariable(buffer.name)}[${buffer.length}] = {};`,
      return: (statement, parts) =>
        isBuffer(statement.value)
          ? `return ${refer("vec_of")}(${snakeVariable(statement.value.name)});`
          : common.return!(statement, parts),
      pointer({ name, buffer, offset }, parts) {
        const bytes =
          buffer.unit === 8
            ? snakeVariable(buffer.name)
            : `${refer("bytes_of")}(${snakeVariable(buffer.name)})`;
        return `auto* const ${snakeVariable(name)} = ${advanced(bytes, offset, parts)};`;
      },
      run({ routine, sizes, args }, parts) {
        const given = args.map((arg) =>
          isBuffer(arg) ? snakeVariable(arg.name) : parts.value(arg),
        );
        return `${refer(routine)}${sizes.length > 0 ? `<${sizes.join(", ")}>` : ""}(${given.join(", ")});`;
      },
      store({ buffer, index, value, bits, mode }, parts) {
        const [name, at, word] = [
          snakeVariable(buffer.name),
          parts.value(index),
          parts.value(value),
        ];
        if (mode === "atomicMax")
          return `atomicMax(${advanced(`static_cast<unsigned*>(${name})`, index, parts)}, ${word});`;
        if (mode === "atomicMerge")
          return `${refer("merge_atomically")}(${advanced(name, index, parts)}, ${word});`;
        const operator = mode === "merge" ? "|=" : "=";
        if (buffer.place === "view") return `${name}.set(${at}, ${word});`;
        if (buffer.place === "local") return `${name}[${at}] ${operator} ${word};`;
        if (buffer.unit === 32) return `${refer("store")}<unsigned>(${name}, ${at}, ${word});`;
        if (bits === 8) return `${name}[${at}] ${operator} static_cast<unsigned char>(${word});`;
        return `${refer("store")}<${UNSIGNED_TYPES[bits]}>(${advanced(name, index, parts)}, 0u, ${word});`;
      },
    },
    wrap({ parameters, result }, body) {
      const isGeneric = parameters.some(
        ({ argument }) => isBuffer(argument) && argument.place === "view",
      );
      const list = parameters.map(({ argument, isUsed }) =>
        parameter(argument)
          .slice(0, isUsed ? 2 : 1)
          .join(" "),
      );
      const type = result ? (isBuffer(result) ? vectorOf(result) : "unsigned") : "void";
      return [
        ...(isGeneric ? ["template <typename Values>"] : []),
        `${qualifiers} ${type} ${name}(${list.join(", ")}) {`,
        ...prologue,
        ...body,
        "}",
      ];
    },
  };
  return printFunction(name, kernel, syntax);
}

/** A function, since a variable cannot serve both the host and the device. */
export function printCudaTable(name: string, { entries }: Buffer): string {
  const largest = entries!.reduce((a, b) => Math.max(a, b));
  const type = UNSIGNED_TYPES[[8, 16, 32].find((bits) => largest < 2 ** bits)!];
  return `${refer("NARROWCAST_INLINE")} unsigned ${name}(unsigned index) {
  static const ${type} entries[] = {
${tableLines(entries!, "u")}
  };
  return entries[index];
}
`;
}
