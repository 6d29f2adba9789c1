/**
 * WebAssembly SIMD syntax. A program runs on a group of 16 elements at a time, each value in the
 * narrowest lanes that hold it, so that a value takes four, two or one vectors.
 */
import { isComparison, isConstant, isFloatOperation, type Node } from "../ir/node.ts";
import type { Program } from "../ir/program.ts";

export const GROUP_SIZE = 16;
export const VECTOR_BITS = 128;

export type LaneBits = 8 | 16 | 32;

export function laneBitsFor(largest: number): LaneBits {
  return largest <= 0xff ? 8 : largest <= 0xffff ? 16 : 32;
}

export function lanesPerVector(bits: LaneBits): number {
  return VECTOR_BITS / bits;
}

export function vectorsPerGroup(bits: LaneBits): number {
  return GROUP_SIZE / lanesPerVector(bits);
}

export function shape(bits: LaneBits): string {
  return `i${bits}x${lanesPerVector(bits)}`;
}

export function form(instruction: string, ...args: string[]): string {
  return `(${[instruction, ...args].join(" ")})`;
}

/** The locals, constants and statements of one loop body. */
export class Frame {
  readonly locals: string[] = [];
  readonly statements: string[] = [];
  readonly constants = new Map<string, { name: string; value: string }>();

  bind(name: string, value: string): string {
    this.locals.push(name);
    this.statements.push(form("local.set", `$${name}`, value));
    return form("local.get", `$${name}`);
  }

  constant(name: string, bits: LaneBits, lanes: readonly number[]): string {
    const value = `${shape(bits)} ${lanes.map((lane) => `0x${lane.toString(16)}`).join(" ")}`;
    const taken = [...this.constants.values()].filter((other) => other.name.startsWith(name));
    const distinct = taken.some((other) => other.name === name) ? `${name}.${taken.length}` : name;
    if (!this.constants.has(value)) this.constants.set(value, { name: distinct, value });
    return form("local.get", `$${this.constants.get(value)!.name}`);
  }

  splat(bits: LaneBits, value: number): string {
    const lanes = Array<number>(lanesPerVector(bits)).fill(value);
    return this.constant(`u${bits}:0x${value.toString(16)}`, bits, lanes);
  }
}

/** One value of every element of a group. */
export interface Lanes {
  readonly bits: LaneBits;
  vector(index: number): string;
}

const INSTRUCTIONS: Partial<Record<Node["op"], string>> = {
  add: ".add",
  sub: ".sub",
  minus: ".sub",
  mul: ".mul",
  shl: ".shl",
  shr: ".shr_u",
  min: ".min_u",
  max: ".max_u",
  eq: ".eq",
  ne: ".ne",
  and: "v128.and",
  both: "v128.and",
  or: "v128.or",
  either: "v128.or",
  xor: "v128.xor",
  not: "v128.not",
  fadd: "f32x4.add",
  fmul: "f32x4.mul",
  fdiv: "f32x4.div",
};

function instructionFor(node: Node, bits: LaneBits): string {
  const known = INSTRUCTIONS[node.op];
  if (known) return known.startsWith(".") ? shape(bits) + known : known;
  if (!isComparison(node.op)) throw new Error(`WebAssembly SIMD has no ${node.op}`);
  // x86 compares signed lanes in one instruction, and unsigned ones in three.
  const fitsSigned = node.args.every((arg) => arg.hi < 2 ** (bits - 1));
  return `${shape(bits)}.${node.op}_${fitsSigned ? "s" : "u"}`;
}

function resize(lanes: Lanes, bits: LaneBits, isMask: boolean, index: number): string {
  if (bits === lanes.bits) return lanes.vector(index);
  const sign = isMask ? "s" : "u";
  const near = (bits < lanes.bits ? bits * 2 : bits / 2) as LaneBits;
  const part = (at: number): string => resize(lanes, near, isMask, at);
  return bits < lanes.bits
    ? form(`${shape(bits)}.narrow_${shape(near)}_${sign}`, part(index * 2), part(index * 2 + 1))
    : form(
        `${shape(bits)}.extend_${index % 2 ? "high" : "low"}_${shape(near)}_${sign}`,
        part(index >> 1),
      );
}

/** Gives the results in lanes of `resultBits`; no value is computed in narrower ones. */
export function printWat(
  program: Program,
  frame: Frame,
  inputs: readonly Lanes[],
  resultBits: LaneBits,
): Lanes[] {
  const names = new Map(program.bindings.map(({ node, name }) => [node, name]));
  const computed = new Map(program.inputs.map((node, index) => [node, inputs[index]!]));

  const laneBitsOf = (node: Node): LaneBits => {
    if (isFloatOperation(node.op)) return 32;
    const words = [node, ...node.args].filter((value) => !value.isFlag);
    if (words.length === 0)
      return Math.min(...node.args.map((arg) => lanesOf(arg).bits)) as LaneBits;
    const fewest = ["mul", "shl", "shr"].includes(node.op) ? 16 : 8;
    return Math.max(resultBits, fewest, ...words.map((word) => laneBitsFor(word.hi))) as LaneBits;
  };

  const vectorOf = (node: Node, bits: LaneBits, index: number): string =>
    isConstant(node) ? frame.splat(bits, node.lo) : resize(lanesOf(node), bits, node.isFlag, index);

  const operation = (node: Node, bits: LaneBits, index: number): string => {
    const arg = (at: number): string => vectorOf(node.args[at]!, bits, index);
    if (node.op === "shl" || node.op === "shr") {
      return form(instructionFor(node, bits), arg(0), `(i32.const ${node.args[1]!.lo})`);
    }
    if (node.op !== "select")
      return form(instructionFor(node, bits), ...node.args.map((_, at) => arg(at)));
    if (isConstant(node.args[2]!, 0)) return form("v128.and", arg(1), arg(0));
    if (isConstant(node.args[1]!, 0)) return form("v128.andnot", arg(2), arg(0));
    return form("v128.bitselect", arg(1), arg(2), arg(0));
  };

  const lanesOf = (node: Node): Lanes => {
    if (!computed.has(node)) {
      const bits = laneBitsOf(node);
      const name = names.get(node);
      const vectors: string[] = [];
      const build = (index: number): string => {
        const value = operation(node, bits, index);
        return name ? frame.bind(`${name}.${index}`, value) : value;
      };
      computed.set(node, { bits, vector: (index) => (vectors[index] ??= build(index)) });
    }
    return computed.get(node)!;
  };

  return program.results.map((node) => ({
    bits: resultBits,
    vector: (index) => vectorOf(node, resultBits, index),
  }));
}
