/** Instructions within a program: values that the IR cannot see into, though they have operands. */
import type { Graph } from "../../ir/graph.ts";
import { Natural } from "../../ir/natural.ts";
import { WORD_BITS, WORD_MAX, type Node } from "../../ir/node.ts";
import type { Instruction } from "../../machines/ptx/table.ts";

/** `low`, `high` and `join` move between a 64-bit register and the IR's two words. */
export type Callee = Instruction | "multiply" | "addTowardZero" | "low" | "high" | "join";

const callees = new WeakMap<Node, Callee>();
const wideRegisters = new WeakSet<Node>();

export function calleeOf(node: Node): Callee | undefined {
  return callees.get(node);
}

export function isWideRegister(node: Node): boolean {
  return wideRegisters.has(node);
}

function callNode(graph: Graph, callee: Callee, args: readonly Node[], hi = WORD_MAX): Node {
  const node = Object.assign(graph.input("", hi), { args });
  callees.set(node, callee);
  return node;
}

/** What a register of `bits` bits holds. */
export function valueIn(graph: Graph, register: Node, bits: number): Natural {
  if (bits <= WORD_BITS) return new Natural(graph, [register]);
  wideRegisters.add(register);
  return new Natural(graph, [
    callNode(graph, "low", [register]),
    callNode(graph, "high", [register]),
  ]);
}

export function registerOf(value: Natural, bits: number): Node {
  if (bits <= WORD_BITS) return value.words(1)[0]!;
  const [low, high] = value.words(2) as [Node, Node];
  const isSplit = calleeOf(low) === "low" && calleeOf(high) === "high";
  if (isSplit && low.args[0] === high.args[0]) return low.args[0]!;
  return callNode(value.graph, "join", [low, high]);
}

export function call(
  graph: Graph,
  callee: Callee,
  operands: readonly Node[],
  result: { readonly name: string; readonly bits: number },
): Natural {
  const node = callNode(graph, callee, operands, 2 ** Math.min(result.bits, WORD_BITS) - 1);
  return valueIn(graph, graph.name(node, result.name), result.bits);
}
