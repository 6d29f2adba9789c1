/** Rewrites that leave no trace of the cases that a format does not need. */
import type { Graph } from "./graph.ts";
import {
  apply,
  isComparison,
  isConstant,
  operands,
  WORD_BITS,
  WORD_MAX,
  type Comparison,
  type Node,
  type Operation,
} from "./node.ts";

type Rule = (graph: Graph, a: Node, b: Node, c: Node) => Node | undefined;

const OPPOSITES = { eq: "ne", ne: "eq", lt: "ge", le: "gt", gt: "le", ge: "lt" } as const;
const MIRRORS = { eq: "eq", ne: "ne", lt: "gt", le: "ge", gt: "lt", ge: "le" } as const;
const COMMUTATIVE = new Set(["add", "mul", "and", "or", "xor", "min", "max", "both", "either"]);

/** Whether a node is `x op constant` and may be merged away, which a named step may not. */
function endsInConstant(node: Node, op: Operation): boolean {
  return node.op === op && !node.label && isConstant(node.args[1]!);
}

function mergeConstants(graph: Graph, op: Operation, a: Node, b: Node): Node | undefined {
  if (!isConstant(b) || !endsInConstant(a, op)) return undefined;
  const [inner, first] = operands(a);
  return graph.make(op, inner, graph.make(op, first, b));
}

/** Merges a constant offset into an exact sum or difference that already has one. */
function offsetBy(graph: Graph, a: Node, offset: number, isCode = false): Node | undefined {
  const [left, right] = operands(a);
  if (a.op === "add" && offset < 0 && isConstant(right, -offset) && left.hi - offset <= WORD_MAX) {
    return left;
  }
  if (a.label || a.hi + offset > WORD_MAX) return undefined;
  if (a.op === "minus" && isConstant(left) && left.lo + offset <= WORD_MAX) {
    return graph.make("minus", graph.constant(left.lo + offset, left.isCode), right);
  }
  const isSum = endsInConstant(a, "add") && left.hi + right.hi <= WORD_MAX;
  if (!isSum && !endsInConstant(a, "minus")) return undefined;
  const total = (isSum ? right.lo : -right.lo) + offset;
  const size = graph.constant(Math.abs(total), isCode || right.isCode);
  return graph.make(total < 0 ? "minus" : "add", left, size);
}

/** A node as some bits of a word, moved up by a constant distance, or down by a negative one. */
function asField(node: Node): { word: Node; distance: number; mask: number } {
  const [inner, constant] = operands(node);
  if (!["and", "shl", "shr"].includes(node.op) || !isConstant(constant)) {
    return { word: node, distance: 0, mask: WORD_MAX };
  }
  const { word, distance, mask } = asField(inner);
  const step = { shl: constant.lo, shr: -constant.lo }[node.op as string] ?? 0;
  return {
    word,
    distance: distance + step,
    mask: apply(node.op as Operation, [mask, constant.lo]),
  };
}

/** Fields that left a word side by side, as a sign and a magnitude may, need not part at all. */
function rejoin(graph: Graph, a: Node, b: Node): Node | undefined {
  const [{ word, distance, mask }, other] = [asField(a), asField(b)];
  if (word !== other.word || distance !== other.distance) return undefined;
  const moved = graph.make(distance < 0 ? "shr" : "shl", word, graph.constant(Math.abs(distance)));
  return graph.make("and", moved, graph.constant((mask | other.mask) >>> 0, true));
}

function shift(op: "shl" | "shr"): Rule {
  return (graph, a, count) => {
    if (isConstant(count, 0)) return a;
    if (!isConstant(count) || a.label) return undefined;
    if (endsInConstant(a, op)) {
      const total = a.args[1]!.lo + count.lo;
      return total < WORD_BITS ? graph.make(op, a.args[0]!, graph.constant(total)) : undefined;
    }
    if (op === "shr" && endsInConstant(a, "shl")) {
      const [inner, up] = operands(a);
      if (inner.hi * 2 ** up.lo > WORD_MAX) return undefined;
      const net = up.lo - count.lo;
      return graph.make(net < 0 ? "shr" : "shl", inner, graph.constant(Math.abs(net)));
    }
    return undefined;
  };
}

function compare(op: Comparison): Rule {
  return (graph, a, b) => {
    if (a === b) return graph.flag(op === "eq" || op === "le" || op === "ge");
    if (isConstant(a)) return graph.make(MIRRORS[op], b, a);
    const [flag, ifSet, ifClear] = operands(a);
    if (a.op !== "select" || ![b, ifSet, ifClear].every((node) => isConstant(node))) return;
    const whenSet = graph.make("both", flag, graph.make(op, ifSet, b));
    const whenClear = graph.make("both", graph.make("not", flag), graph.make(op, ifClear, b));
    return graph.make("either", whenSet, whenClear);
  };
}

const RULES: Partial<Record<Operation, Rule>> = {
  add: (graph, a, b) => {
    if (isConstant(b, 0)) return a;
    return isConstant(b) ? offsetBy(graph, a, b.lo, b.isCode) : undefined;
  },
  sub: (graph, a, b) => (a === b || a.lo >= b.hi ? graph.make("minus", a, b) : undefined),
  minus: (graph, a, b) => {
    if (a === b) return graph.constant(0);
    if (isConstant(b, 0)) return a;
    return isConstant(b) ? offsetBy(graph, a, -b.lo, b.isCode) : undefined;
  },
  mul: (_, a, b) => (isConstant(b, 1) ? a : undefined),
  div: (_, a, b) => (isConstant(b, 1) ? a : undefined),
  and: (graph, a, b) => {
    if (a === b || (isConstant(b) && (a.mask & ~b.lo) === 0)) return a;
    const isPartlyMasked = a.op === "or" && isConstant(b) && (a.args[1]!.mask & b.lo) === 0;
    return isPartlyMasked ? graph.make("and", a.args[0]!, b) : mergeConstants(graph, "and", a, b);
  },
  or: (graph, a, b) => {
    if (a === b || isConstant(b, 0)) return a;
    if (!isConstant(b)) return rejoin(graph, a, b);
    return (a.mask & ~b.lo) === 0 ? b : mergeConstants(graph, "or", a, b);
  },
  xor: (graph, a, b) => (isConstant(b, 0) ? a : mergeConstants(graph, "xor", a, b)),
  shl: shift("shl"),
  shr: shift("shr"),
  min: (graph, a, b) => {
    if (a === b || a.hi <= b.lo) return a;
    return b.hi <= a.lo ? b : mergeConstants(graph, "min", a, b);
  },
  max: (graph, a, b) => {
    if (a === b || a.lo >= b.hi) return a;
    return b.lo >= a.hi ? b : mergeConstants(graph, "max", a, b);
  },
  select: (graph, flag, ifSet, ifClear) => {
    if (isConstant(flag)) return flag.lo ? ifSet : ifClear;
    if (ifSet === ifClear || (isConstant(ifSet) && isConstant(ifClear, ifSet.lo))) return ifSet;
    return flag.op === "not" ? graph.make("select", flag.args[0]!, ifClear, ifSet) : undefined;
  },
  not: (graph, a) => {
    if (a.op === "not") return a.args[0];
    return isComparison(a.op) && !a.label ? graph.make(OPPOSITES[a.op], ...a.args) : undefined;
  },
  both: (_, a, b) => (a === b || isConstant(b, 1) ? a : undefined),
  either: (_, a, b) => (a === b || isConstant(b, 0) ? a : undefined),
};

/** A simpler node with the same value, if there is one. Not every operand is constant. */
export function simplify(graph: Graph, op: Operation, args: readonly Node[]): Node | undefined {
  const [a, b, c] = operands({ args });
  if (COMMUTATIVE.has(op) && isConstant(a)) return graph.make(op, b, a);
  return (isComparison(op) ? compare(op) : RULES[op])?.(graph, a, b, c);
}
