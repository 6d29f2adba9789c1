/** Prints hardware paths, and the functions that hold their instructions. */
import type { Node } from "../../../ir/node.ts";
import type { Module } from "../../../link/module.ts";
import { refer } from "../../../link/reference.ts";
import { codeBits } from "../../../model/format.ts";
import { CUDA } from "../../../print/cuda.ts";
import { call, printBody, type Body, type Language } from "../../../print/syntax.ts";
import { render } from "../../templates.ts";
import type { CudaDeclaration } from "../file.ts";
import { calleeOf, isWideRegister } from "../../../schedule/ptx/calls.ts";
import type { Path } from "../../../schedule/ptx/paths.ts";
import { operationOf } from "../../../schedule/registers/operations.ts";
import {
  REGISTER_INSTRUCTIONS,
  type RegisterInstruction,
  type RegisterOperation,
} from "../../../machines/ptx/registers.ts";
import { LEVELS, strideOf, type Instruction, type Level } from "../../../machines/ptx/table.ts";

/** One PTX instruction. Operands are named, with their widths in bits. */
export interface Wrapper extends Partial<
  Pick<RegisterInstruction, "assembly" | "summary" | "later">
> {
  /** With `assembly`, this only names it. */
  readonly opcode: string;
  readonly level: Level;
  readonly operands: Readonly<Record<string, number>>;
  readonly resultBits: number;
}

export function wrapperFor(
  { name, operands, ...rest }: RegisterInstruction,
  bits: number,
  resultBits = bits,
): Wrapper {
  const widths = Object.fromEntries(operands.map((operand) => [operand, bits]));
  return { ...rest, opcode: name, operands: widths, resultBits };
}

export function registerWrapper(operation: RegisterOperation): Wrapper {
  return wrapperFor(REGISTER_INSTRUCTIONS[operation], 32);
}

/** Written as PTX, these keep subnormals whatever the compiler's flags. */
export function floatWrapper(opcode: string): Wrapper {
  return { opcode, level: LEVELS[0], operands: { a: 32, b: 32 }, resultBits: 32 };
}

export function conversionWrapper({ opcode, level, from, to, operands }: Instruction): Wrapper {
  const inRegister = (bits: number): number => Math.max(bits, 16);
  const shapes: Record<Instruction["operands"], Omit<Wrapper, "opcode" | "level">> = {
    one: { operands: { bits: inRegister(codeBits(from)) }, resultBits: inRegister(codeBits(to)) },
    two: { operands: { upper: 32, lower: 32 }, resultBits: 2 * strideOf(to) },
    packed: { operands: { bits: 2 * strideOf(from) }, resultBits: 2 * strideOf(to) },
    chained: { operands: { upper: 32, lower: 32, above: 32 }, resultBits: 32 },
  };
  return { opcode, level, ...shapes[operands] };
}

function wrapperOf(node: Node): Wrapper | undefined {
  const [callee, operation] = [calleeOf(node), operationOf(node)];
  if (operation) return registerWrapper(operation);
  if (node.op === "fadd") return floatWrapper("add.rn.f32");
  if (callee === "multiply") return floatWrapper("mul.rn.f32");
  if (callee === "addTowardZero") return floatWrapper("add.rz.f32");
  return typeof callee === "object" ? conversionWrapper(callee) : undefined;
}

export function wrapperName({ opcode }: { readonly opcode: string }): string {
  return opcode.replaceAll(".", "_");
}

/** Gives a reference to the function that holds an instruction. */
export function declareWrapper(module: Module<CudaDeclaration>, wrapper: Wrapper): string {
  const self: string = module.declare({
    names: [wrapperName(wrapper)],
    visibility: "private",
    when: "instructions",
    code: () => wrapperCode(wrapper, self),
  });
  return self;
}

/** `above` takes the place of the last operand of a path's last instruction. */
export function printPath(
  module: Module<CudaDeclaration>,
  { program }: Path,
  above?: string,
): Body {
  const language: Language = {
    ...CUDA,
    operation(node, args) {
      const wrapper = wrapperOf(node);
      const given = above && node === program.results[0] ? args.with(-1, { text: above }) : args;
      if (wrapper) return call(declareWrapper(module, wrapper), given);
      const callee = calleeOf(node) as string | undefined;
      return callee
        ? call(refer(`${callee}_word${callee === "join" ? "s" : ""}`), args)
        : CUDA.operation(node, args);
    },
    declare: (name, value, node) =>
      isWideRegister(node)
        ? `const unsigned long long ${name} = ${value};`
        : CUDA.declare(name, value, node),
  };
  return printBody(program, language);
}

/**
 * Where a byte store takes a float instruction's result directly, ptxas converts its value to a byte.
 * It keeps the bits if they have passed through a move, which costs nothing.
 */
function throughMove(assembly: string, resultBits: number): string {
  const statements = assembly.replace(/^\{ (.*) \}$/, "$1");
  // An opcode's first type is its result's.
  const given = /\.(\w*\d\w*)\S* %0/.exec(statements)?.[1] ?? "";
  if (!/^[bt]?f(16|32|64)$/.test(given)) return assembly;
  const type = `b${resultBits}`;
  return `{ .reg .${type} out; ${statements.replace("%0", "out")} mov.${type} %0, out; }`;
}

function assemblyOf({ opcode, assembly, operands, resultBits }: Wrapper): string {
  const widths = Object.values(operands);
  const places = widths.map((_, index) => `%${index + 1}`).join(", ");
  if (widths[0] === 8)
    return `{ .reg .b8 byte, spare; mov.b16 {byte, spare}, %1; ${opcode} %0, byte; }`;
  if (resultBits === 8)
    return `{ .reg .b8 byte; ${opcode} byte, ${places}; mov.b16 %0, {byte, 0}; }`;
  return throughMove(assembly ?? `${opcode} %0, ${places};`, resultBits);
}

export function wrapperCode(wrapper: Wrapper, name = wrapperName(wrapper)): string {
  const { resultBits, later } = wrapper;
  const register = (bits: number): { type: string; constraint: string } => {
    if (bits > 32) return { type: "unsigned long long", constraint: "l" };
    return bits > 16
      ? { type: "unsigned", constraint: "r" }
      : { type: "unsigned short", constraint: "h" };
  };
  const codeType = (bits: number): string => register(Math.max(bits, 32)).type;
  const operands = Object.entries(wrapper.operands);
  return render("cuda/instruction", {
    ...wrapper,
    name,
    assembly: assemblyOf(wrapper),
    later: later && { ...later, assembly: throughMove(later.assembly, resultBits) },
    returnType: codeType(resultBits),
    result: register(resultBits),
    parameters: operands.map(([name, bits]) => `${codeType(bits)} ${name}`),
    inputs: operands.map(([name, bits]) => {
      const { type, constraint } = register(bits);
      return `"${constraint}"(${bits < 32 ? `static_cast<${type}>(${name})` : name})`;
    }),
  });
}
