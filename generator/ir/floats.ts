/** The routines by which a reader leaves f32 arithmetic to its target. They take and give bit patterns. */
import type { Node } from "./node.ts";

/** `number` changes nothing, but marks a word as a float. `settled` keeps a product from being fused. */
export const FLOAT_ROUTINES = [
  "times",
  "plus",
  "minus",
  "over",
  "negated",
  "times_plus",
  "smaller",
  "number",
  "settled",
] as const;

export type FloatRoutine = (typeof FLOAT_ROUTINES)[number];

/** The key of the call that makes a vector of its four operands. What depends on one is a vector too. */
export const LANES = "lanes";

const vectors = new WeakMap<Node, boolean>();

export function isVector(node: Node): boolean {
  if (!vectors.has(node)) vectors.set(node, node.callee?.key === LANES || node.args.some(isVector));
  return vectors.get(node)!;
}
