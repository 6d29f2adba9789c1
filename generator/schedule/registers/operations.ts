/** Instructions on whole registers as nodes, and what each means in the IR's own operations. */
import { arithmeticOn } from "../../algorithms/arithmetic.ts";
import { convert } from "../../algorithms/convert.ts";
import { Graph } from "../../ir/graph.ts";
import { natural, Natural, type Operand } from "../../ir/natural.ts";
import { WORD_BITS, WORD_MAX, type Callee, type Node, type Operation } from "../../ir/node.ts";
import { finish, reachable, type Program } from "../../ir/program.ts";
import {
  REGISTER_INSTRUCTIONS,
  type ConvertingOperation,
  type RegisterOperation,
} from "../../machines/ptx/registers.ts";
import { LEVELS, type Level } from "../../machines/ptx/table.ts";
import { defaultCast, type Cast } from "../../model/conversion.ts";
import { BFLOAT16, BINARY16, BINARY32, BYTE } from "../../model/format.ts";
import { sameEncoding, type FloatFormat, type Format } from "../../model/format.ts";

export const HALF_BITS = 16;

interface RegisterCallee extends Callee {
  readonly operation: RegisterOperation;
}

export function operationOf({ callee }: Node): RegisterOperation | undefined {
  return (callee as RegisterCallee | undefined)?.operation;
}

/** One operand, at least, is no constant. */
export function execute(operation: RegisterOperation, ...operands: Operand[]): Natural {
  const { graph } = operands.find((operand) => operand instanceof Natural)!;
  const callee: RegisterCallee = { key: operation, operation };
  const args = operands.map((operand) => natural(graph, operand).word);
  return new Natural(graph, [graph.call(callee, args)]);
}

/** On both halves of a register at once. */
export function onPairs(
  name: "add" | "mul" | "larger",
  half: Format,
  a: Natural,
  b: Operand,
): Natural {
  return execute(sameEncoding(half, BINARY16) ? `${name}F16` : `${name}Bf16`, a, b);
}

/** A word that has the same bits in each of its lanes. */
export function repeated(lane: number | bigint, laneBits: number): bigint {
  return BigInt(lane) * (BigInt(WORD_MAX) / (2n ** BigInt(laneBits) - 1n));
}

/** About the number of instructions. */
export function costOf(words: readonly Natural[]): number {
  return reachable(words.map(({ word }) => word)).filter(({ args }) => args.length > 0).length;
}

export function levelOf(words: readonly Natural[]): Level {
  const levels = reachable(words.map(({ word }) => word)).map((node) => {
    const operation = operationOf(node);
    return operation ? REGISTER_INSTRUCTIONS[operation].level : 0;
  });
  return Math.max(LEVELS[0], ...levels) as Level;
}

type Meaning = (a: Natural, b: Natural, c: Natural) => Natural;

const half = (word: Natural, at: number): Natural => word.shr(at * HALF_BITS).low(HALF_BITS);
const inHalves = (lane: (at: number) => Natural): Natural => lane(0).or(lane(1).shl(HALF_BITS));

function converted(cast: Cast, code: Natural, random = natural(code.graph, 0)): Natural {
  return convert(cast, code, random, "integer");
}

function paired(name: "add" | "mul", format: FloatFormat): Meaning {
  const policy = defaultCast(format, format);
  return (a, b) =>
    inHalves((at) =>
      arithmeticOn(name, format, policy, half(a, at), half(b, at), natural(a.graph, 0)),
    );
}

function floatOfByte(signed: boolean): Meaning {
  return (bytes, bit) =>
    converted(defaultCast({ ...BYTE, signed }, BINARY32), bytes.shr(bit).low(8));
}

function randomPair(overflow: Cast["overflow"]): Meaning {
  const cast: Cast = {
    ...defaultCast(BINARY32, BFLOAT16),
    rounding: "stochastic",
    randomBits: HALF_BITS,
    overflow,
  };
  return (upper, lower, random) =>
    inHalves((at) => converted(cast, at ? upper : lower, half(random, at)));
}

const MEANINGS: Record<ConvertingOperation, Meaning> = {
  permute: (low, high, selectors) =>
    [0, 1, 2, 3]
      .map((at) => {
        const selector = selectors.shr(4 * at);
        const word = selector.and(4).equals(0).select(low, high);
        const byte = word.shr(selector.low(2).shl(3)).low(8);
        const sign = byte.reaches(0x80).select(0xff, 0);
        return selector
          .and(8)
          .equals(0)
          .select(byte, sign)
          .shl(8 * at);
      })
      .reduce((a, b) => a.or(b)),
  maskAndFlip: (bits, mask, flip) => bits.and(mask).xor(flip),
  blend: (ifSet, ifClear, mask) => ifSet.and(mask).or(ifClear.and(mask.xor(WORD_MAX))),
  floatOfSigned: floatOfByte(true),
  floatOfUnsigned: floatOfByte(false),
  floatOfLower: (pair) => converted(defaultCast(BINARY16, BINARY32), half(pair, 0)),
  floatOfUpper: (pair) => converted(defaultCast(BINARY16, BINARY32), half(pair, 1)),
  addF16: paired("add", BINARY16),
  mulF16: paired("mul", BINARY16),
  addBf16: paired("add", BFLOAT16),
  mulBf16: paired("mul", BFLOAT16),
  randomBf16: randomPair("ieee"),
  randomFiniteBf16: randomPair("saturate"),
};

/** A conversion's program without instructions, so that it can be run and proved. */
export function spelledOut({ inputs, results }: Program): Program {
  const graph = new Graph();
  const copies = new Map(inputs.map((node) => [node, graph.input(node.text!)]));
  for (const node of reachable(results).filter(({ op }) => op !== "input")) {
    const args = node.args.map((arg) => copies.get(arg)!);
    const operation = operationOf(node) as ConvertingOperation | undefined;
    const operands = args.map((arg) => new Natural(graph, [arg])) as Parameters<Meaning>;
    if (operation) copies.set(node, MEANINGS[operation](...operands).low(WORD_BITS).word);
    else if (node.op === "const") copies.set(node, graph.constant(node.lo));
    else copies.set(node, graph.make(node.op as Operation, ...args));
  }
  return finish(
    graph,
    results.map((node) => copies.get(node)!),
  );
}
