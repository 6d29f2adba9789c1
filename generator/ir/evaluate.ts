/** Runs a program, and checks on the way that every bound it relies on holds. */
import { apply, type Node } from "./node.ts";
import { reachable, type Program } from "./program.ts";

export function evaluator(program: Program): (inputs: readonly number[]) => number[] {
  const nodes = reachable(program.results);
  return (inputs) => {
    const values = new Map(program.inputs.map((node, index) => [node, inputs[index]!]));
    const valueOf = (node: Node): number => values.get(node)!;
    for (const node of nodes) {
      if (node.op === "const") values.set(node, node.lo);
      else if (node.op === "load")
        values.set(node, node.source!.buffer.entries![valueOf(node.args[0]!)] ?? 0);
      else if (node.op === "call") throw new TypeError(`${node.callee!.key} must be lowered first`);
      else if (node.op !== "input") values.set(node, apply(node.op, node.args.map(valueOf)));
      const value = valueOf(node);
      if (value < node.lo || value > node.hi || (value & ~node.mask) !== 0) {
        const name = node.label?.name ?? node.op;
        throw new RangeError(`${name} is ${value}, outside its stated bounds, on ${inputs.join()}`);
      }
    }
    return program.results.map(valueOf);
  };
}
