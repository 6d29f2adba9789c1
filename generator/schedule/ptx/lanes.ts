/** One element or two on their way through a route, and how instructions act on them. */
import type { Graph } from "../../ir/graph.ts";
import { natural, type Natural } from "../../ir/natural.ts";
import { codeBits, ones } from "../../model/format.ts";
import { pascalCase } from "../../model/names.ts";
import { call, registerOf } from "./calls.ts";
import { strideOf, type Instruction } from "../../machines/ptx/table.ts";

export interface Lanes {
  /** Other bits may lie above each code. */
  readonly codes: readonly Natural[];
  /** A word that already holds the codes, the first lowest, with no stray bit between them. */
  readonly packed?: { readonly word: Natural; readonly stride: number };
}

export function graphOf(lanes: Lanes): Graph {
  return lanes.codes[0]!.graph;
}

export function eachLane(lanes: Lanes, change: (code: Natural, lane: number) => Natural): Lanes {
  const prefixes = lanes.codes.length > 1 ? ["first", "second"] : [""];
  return {
    codes: lanes.codes.map((code, lane) =>
      code.graph.scoped(prefixes[lane]!, () => change(code, lane)),
    ),
  };
}

/** The operand of a `packed` instruction, which ignores all that lies above its two elements. */
function packedOperand({ codes, packed }: Lanes, { from }: Instruction): Natural {
  const [bits, stride] = [codeBits(from), strideOf(from)];
  if (packed?.stride === stride) return packed.word;
  const [first, second] = codes.map((code) => (bits < stride ? code.low(bits) : code));
  return second ? first!.low(bits).or(second.shl(stride).low(32)) : first!;
}

function executePaired(instruction: Instruction, lanes: Lanes): Lanes {
  const graph = graphOf(lanes);
  const zero = natural(graph, 0);
  const [first, second] = lanes.codes;
  const operands =
    instruction.operands === "packed"
      ? [packedOperand(lanes, instruction)]
      : [second ?? zero, first!, ...(instruction.operands === "chained" ? [zero] : [])];

  // A zero in the upper place gives code 0 in every format.
  const stride = strideOf(instruction.to);
  const fillsBoth = second !== undefined || instruction.operands === "packed";
  const word = call(
    graph,
    instruction,
    operands.map((operand) => registerOf(operand, 32)),
    {
      name: second ? `${instruction.to.name}Pair` : `as${pascalCase(instruction.to.name)}`,
      bits: (fillsBoth ? stride : 0) + codeBits(instruction.to),
    },
  );
  return second ? { codes: [word, word.shr(stride)], packed: { word, stride } } : { codes: [word] };
}

export function execute(instruction: Instruction, lanes: Lanes, name?: string): Lanes {
  if (instruction.operands !== "one") return executePaired(instruction, lanes);
  const { from, to } = instruction;
  // An 8-bit result is extended to fill the smallest register.
  const result = { name: name ?? `as${pascalCase(to.name)}`, bits: Math.max(codeBits(to), 16) };
  const padding = to.kind === "float" ? to.paddingBits : 0;
  return eachLane(lanes, (code) => {
    const register = call(code.graph, instruction, [registerOf(code, codeBits(from))], result);
    return padding > 0 ? register.and(ones(codeBits(to)) - ones(padding)) : register;
  });
}
