/** Prints hardware paths, and the functions that hold their instructions. */
import type { Node } from "../../../ir/node.ts";
import { reachable } from "../../../ir/program.ts";
import { codeBits } from "../../../model/format.ts";
import type { EmitOptions } from "../../../model/spec.ts";
import { CUDA } from "../../../print/cuda.ts";
import { call, printBody, type Body, type Language } from "../../../print/syntax.ts";
import { supportBlock } from "../support.ts";
import { calleeOf, isWideRegister } from "./calls.ts";
import type { Path } from "./paths.ts";
import { LEVELS, strideOf, type Instruction, type Level } from "./table.ts";

/** One PTX instruction. Operands are named, with their widths in bits. */
export interface Wrapper {
  readonly opcode: string;
  readonly level: Level;
  readonly operands: Readonly<Record<string, number>>;
  readonly resultBits: number;
}

/** Written as PTX, these keep subnormals whatever the compiler's flags. */
function arithmetic(opcode: string): Wrapper {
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
  const callee = calleeOf(node);
  if (node.op === "fadd") return arithmetic("add.rn.f32");
  if (callee === "multiply") return arithmetic("mul.rn.f32");
  return typeof callee === "object" ? conversionWrapper(callee) : undefined;
}

function identifier({ opcode }: { readonly opcode: string }): string {
  return opcode.replaceAll(".", "_");
}

export function functionOf(instruction: { readonly opcode: string }): string {
  return `detail::${identifier(instruction)}`;
}

const HARDWARE: Language = {
  ...CUDA,
  operation(node, args) {
    const wrapper = wrapperOf(node);
    if (wrapper) return call(functionOf(wrapper), args);
    const callee = calleeOf(node) as string | undefined;
    return callee
      ? call(`detail::${callee}_word${callee === "join" ? "s" : ""}`, args)
      : CUDA.operation(node, args);
  },
  declare: (name, value, node) =>
    isWideRegister(node)
      ? `const unsigned long long ${name} = ${value};`
      : CUDA.declare(name, value, node),
};

export function printPath({ program }: Path): Body {
  return printBody(program, HARDWARE);
}

export function wrapperBlock(wrapper: Wrapper, options: EmitOptions): string {
  const { opcode, level, resultBits } = wrapper;
  const register = (bits: number): { type: string; constraint: string } => {
    if (bits > 32) return { type: "unsigned long long", constraint: "l" };
    return bits > 16
      ? { type: "unsigned", constraint: "r" }
      : { type: "unsigned short", constraint: "h" };
  };
  const codeType = (bits: number): string => register(Math.max(bits, 32)).type;
  const operands = Object.entries(wrapper.operands);
  return supportBlock("cuda/instruction", options, {
    opcode,
    level,
    name: identifier(wrapper),
    guard: identifier(wrapper).toUpperCase(),
    returnType: codeType(resultBits),
    result: register(resultBits),
    parameters: operands.map(([name, bits]) => `${codeType(bits)} ${name}`),
    places: operands.map((_, index) => `%${index + 1}`),
    inputs: operands.map(([name, bits]) => {
      const { type, constraint } = register(bits);
      return `"${constraint}"(${bits < 32 ? `static_cast<${type}>(${name})` : name})`;
    }),
    takesByte: operands[0]![1] === 8,
    givesByte: resultBits === 8,
  });
}

export function pathSupport(paths: readonly Path[], options: EmitOptions): string[] {
  if (paths.length === 0) return [];
  const nodes = paths.flatMap(({ program }) => reachable(program.results));
  const wrappers = new Map(
    nodes.flatMap((node) => wrapperOf(node) ?? []).map((wrapper) => [wrapper.opcode, wrapper]),
  );
  return [
    supportBlock("cuda/hardware", options),
    ...Array.from(wrappers.values(), (wrapper) => wrapperBlock(wrapper, options)),
  ];
}
