/** Arithmetic on numbers held as words, lowest first. With one word, each is one operation. */
import type { Graph } from "./graph.ts";
import { isConstant, WORD_BITS, WORD_MAX, type Comparison, type Node } from "./node.ts";

export type Limbs = readonly Node[];

export function limbAt(graph: Graph, limbs: Limbs, index: number): Node {
  return limbs[index] ?? graph.constant(0);
}

function times(count: number, limb: (index: number) => Node): Node[] {
  return Array.from({ length: Math.max(count, 0) }, (_, index) => limb(index));
}

export function zip(graph: Graph, a: Limbs, b: Limbs, join: (a: Node, b: Node) => Node): Node[] {
  const count = Math.max(a.length, b.length);
  return times(count, (index) => join(limbAt(graph, a, index), limbAt(graph, b, index)));
}

export function select(graph: Graph, flag: Node, ifSet: Limbs, ifClear: Limbs): Node[] {
  return zip(graph, ifSet, ifClear, (a, b) => graph.make("select", flag, a, b));
}

function asBit(graph: Graph, flag: Node): Node {
  return graph.make("select", flag, graph.constant(1), graph.constant(0));
}

export function add(graph: Graph, a: Limbs, b: Limbs): Node[] {
  const wrapped = (sum: Node, x: Node, y: Node): Node =>
    x.hi + y.hi > WORD_MAX ? graph.make("lt", sum, x) : graph.flag(false);
  let carry = graph.constant(0);
  const sums = zip(graph, a, b, (x, y) => {
    const partial = graph.make("add", x, y);
    const sum = graph.make("add", partial, carry);
    const carried = graph.make("either", wrapped(partial, x, y), wrapped(sum, partial, carry));
    carry = asBit(graph, carried);
    return sum;
  });
  return [...sums, carry];
}

/** `a` must be at least `b`. */
export function subtract(graph: Graph, a: Limbs, b: Limbs): Node[] {
  let borrow = graph.constant(0);
  return a.map((x, index) => {
    const y = limbAt(graph, b, index);
    const op = index === a.length - 1 ? "minus" : "sub";
    const partial = graph.make(op, x, y);
    const difference = graph.make(op, partial, borrow);
    const borrowed = [graph.make("lt", x, y), graph.make("lt", partial, borrow)];
    borrow = asBit(graph, graph.make("either", ...borrowed));
    return difference;
  });
}

export function compare(graph: Graph, op: Comparison, a: Limbs, b: Limbs): Node {
  const [lowest, ...higher] = zip(graph, a, b, (x, y) => graph.make(op, x, y));
  return higher.reduce((below, here, index) => {
    if (op === "eq") return graph.make("both", here, below);
    if (op === "ne") return graph.make("either", here, below);
    const pair = [limbAt(graph, a, index + 1), limbAt(graph, b, index + 1)];
    const [strict, loose] =
      op === "lt" || op === "le" ? (["lt", "le"] as const) : (["gt", "ge"] as const);
    if (isConstant(below)) return graph.make(below.lo ? loose : strict, ...pair);
    const tie = graph.make("both", graph.make("eq", ...pair), below);
    return graph.make("either", graph.make(strict, ...pair), tie);
  }, lowest!);
}

function shiftWithinWord(graph: Graph, op: "shl" | "shr", limbs: Limbs, count: Node): Node[] {
  const [back, from] = op === "shl" ? (["shr", -1] as const) : (["shl", 1] as const);
  const rest = (total: number): Node => graph.make("minus", graph.constant(total), count);
  // Two steps where the count can be 0, which would make one step of 32.
  const spill = (limb: Node): Node =>
    count.lo > 0
      ? graph.make(back, limb, rest(WORD_BITS))
      : graph.make(back, graph.make(back, limb, graph.constant(1)), rest(WORD_BITS - 1));
  return times(limbs.length + Number(op === "shl"), (index) => {
    const moved = graph.make(op, limbAt(graph, limbs, index), count);
    return graph.make("or", moved, spill(limbAt(graph, limbs, index + from)));
  });
}

export function shift(graph: Graph, op: "shl" | "shr", limbs: Limbs, count: Node): Node[] {
  const fewest = Math.floor(count.lo / WORD_BITS);
  const most = Math.floor(count.hi / WORD_BITS);
  const bits =
    fewest === most
      ? graph.make("minus", count, graph.constant(fewest * WORD_BITS))
      : graph.make("and", count, graph.constant(WORD_BITS - 1));
  const shifted = shiftWithinWord(graph, op, limbs, bits);
  const byWords = (words: number): Node[] =>
    op === "shl" ? [...times(words, () => graph.constant(0)), ...shifted] : shifted.slice(words);

  let result = byWords(fewest);
  for (let words = fewest + 1; words <= most; words++) {
    const reaches = graph.make("ge", count, graph.constant(words * WORD_BITS));
    result = select(graph, reaches, byWords(words), result);
  }
  return result;
}

export function leadingZeros(graph: Graph, limbs: Limbs): Node {
  return limbs
    .map((limb, index) => {
      const above = graph.constant((limbs.length - 1 - index) * WORD_BITS);
      return graph.make("add", graph.make("clz", limb), above);
    })
    .reduce((below, here, index) => {
      const isEmpty = graph.make("eq", limbs[index]!, graph.constant(0));
      return graph.make("select", isEmpty, below, here);
    });
}
