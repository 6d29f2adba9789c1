/** A finished program: the bindings that its results need, in order, each with a distinct name. */
import { Graph, joinName } from "./graph.ts";
import type { Node, Operation, Step } from "./node.ts";

export interface Binding {
  readonly node: Node;
  readonly name: string;
  readonly step: Step;
}

export interface Program {
  readonly inputs: readonly Node[];
  readonly bindings: readonly Binding[];
  readonly results: readonly Node[];
}

/** Every node that the results need, each after its operands. */
export function reachable(results: readonly Node[]): Node[] {
  const seen = new Set<Node>();
  const visit = (node: Node): void => {
    if (seen.has(node)) return;
    node.args.forEach(visit);
    seen.add(node);
  };
  results.forEach(visit);
  return [...seen];
}

function countUses(results: readonly Node[]): Map<Node, number> {
  const uses = new Map<Node, number>();
  for (const node of [...results, ...reachable(results).flatMap((user) => user.args)]) {
    uses.set(node, (uses.get(node) ?? 0) + 1);
  }
  return uses;
}

/** What to call a value that multi-word arithmetic uses twice, after the binding that it serves. */
export function roleOf(node: Node): string {
  if (node.isFlag) return "test";
  const roles: Partial<Record<Node["op"], string>> = { add: "sum", or: "bits", select: "choice" };
  return roles[node.op] ?? "part";
}

export function finish(graph: Graph, results: readonly Node[]): Program {
  const uses = countUses(results);
  const taken = new Set(graph.inputs.map((node) => node.text));
  const bindings = new Map<Node, Binding>();
  const visited = new Set<Node>();
  const isAtom = (node: Node): boolean => node.args.length === 0 || bindings.has(node);

  const bind = (node: Node, wanted: string, step: Step): void => {
    let name = wanted;
    for (let copy = 2; taken.has(name); copy++) name = wanted + copy;
    taken.add(name);
    bindings.set(node, { node, name, step });
  };

  const visit = (node: Node, user: Omit<Binding, "node">): void => {
    if (visited.has(node)) return;
    visited.add(node);
    const owner = { name: node.label?.name ?? user.name, step: user.step };
    for (const arg of node.args) visit(arg, owner);
    const isOnlyReturned = results.length === 1 && results[0] === node;
    if (node.label && !(isOnlyReturned && bindings.size === 0)) {
      bind(node, owner.name, owner.step);
    } else if (uses.get(node)! > 1 && !node.args.every(isAtom)) {
      bind(node, joinName(owner.name, roleOf(node)), owner.step);
    }
  };

  for (const node of graph.labelled) if (uses.has(node)) visit(node, node.label!);
  const lastStep = [...bindings.values()].at(-1)?.step ?? { reason: undefined };
  for (const node of results) visit(node, { name: "result", step: lastStep });
  return { inputs: graph.inputs, bindings: [...bindings.values()], results };
}

/** Gives a test of whether a node is one of the sources, or is made from one. */
export function dependenceOn(isSource: (node: Node) => boolean): (node: Node) => boolean {
  const known = new Map<Node, boolean>();
  const depends = (node: Node): boolean => {
    if (!known.has(node)) known.set(node, isSource(node) || node.args.some(depends));
    return known.get(node)!;
  };
  return depends;
}

/** The part of a graph that lies between some of its nodes and others, as a program of its own. */
export function extract(inputs: readonly Node[], results: readonly Node[]): Program {
  const graph = new Graph();
  const copies = new Map(
    inputs.map((node) => [node, graph.input(node.label?.name ?? node.text ?? "given", node.hi)]),
  );
  const remake = (node: Node): Node => {
    if (node.op === "const")
      return node.isFlag ? graph.flag(node.lo === 1) : graph.constant(node.lo, node.isCode);
    if (node.op === "input") throw new TypeError(`${node.text} is not among the program's inputs`);
    const args = node.args.map(copy);
    const made = node.source
      ? graph.load(node.source.buffer, args[0]!)
      : graph.make(node.op as Operation, ...args);
    return graph.assume(node.label ? graph.name(made, node.label.name) : made, node.lo, node.hi);
  };
  const copy = (node: Node): Node => copies.get(node) ?? copies.set(node, remake(node)).get(node)!;
  for (const [node, input] of copies) Object.assign(input, { lo: node.lo, mask: node.mask });
  return finish(graph, results.map(copy));
}
