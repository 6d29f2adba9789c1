/** Computes each value once, in the outermost block that has what it needs, but never outside an `if`. */
import { joinName } from "../graph.ts";
import type { Node } from "../node.ts";
import { roleOf } from "../program.ts";
import { argumentsOf, isBuffer, type Statement } from "./function.ts";

interface Placed {
  readonly node: Node;
  readonly name: string;
  uses: number;
  isHoisted: boolean;
}

interface Block {
  readonly isGuarded: boolean;
  readonly values: Map<Node, Placed>;
  /** Each statement, after the values that it is the first to need. */
  readonly items: (Placed | { statement: Statement; inner?: Block })[];
}

/** What to call a value that has no name, after the one that it serves. */
function nameFor(node: Node, owner: string, user: Node | undefined): string {
  if (node.label) return node.label.name;
  if (user?.op === "load") return joinName(owner, "at");
  if ((user?.op === "shl" || user?.op === "shr") && user.args[1] === node)
    return joinName(owner, "shift");
  return joinName(owner, node.op === "load" ? "stored" : roleOf(node));
}

function ownerOf(statement: Statement): string {
  if ("name" in statement) return statement.name;
  return "buffer" in statement ? statement.buffer.name : "result";
}

function gather(statements: readonly Statement[], depths: Map<Node, number>): Block {
  const open: Block[] = [];
  const depthOf = (node: Node): number => {
    if (!depths.has(node)) depths.set(node, Math.max(0, ...node.args.map(depthOf)));
    return depths.get(node)!;
  };
  const use = (node: Node, from: number, owner: string, user?: Node): void => {
    if (node.args.length === 0) return;
    const visible = open.slice(0, from + 1);
    const found = visible.findIndex(({ values }) => values.has(node));
    const home =
      found >= 0
        ? found
        : Math.max(
            depthOf(node),
            visible.findLastIndex(({ isGuarded }) => isGuarded),
          );
    const { values, items } = open[home]!;
    if (found < 0) {
      for (const arg of node.args) use(arg, home, node.label?.name ?? owner, node);
      values.set(node, { node, name: nameFor(node, owner, user), uses: 0, isHoisted: false });
      items.push(values.get(node)!);
    }
    values.get(node)!.uses++;
    values.get(node)!.isHoisted ||= home < from;
  };
  const walk = (body: readonly Statement[], isGuarded: boolean): Block => {
    const block: Block = { isGuarded, values: new Map(), items: [] };
    open.push(block);
    for (const statement of body) {
      for (const argument of argumentsOf(statement)) {
        // A loop tests its end on every turn.
        const times = statement.kind === "loop" && argument === statement.to ? 2 : 1;
        for (let turn = 0; turn < times && !isBuffer(argument); turn++)
          use(argument, open.length - 1, ownerOf(statement));
      }
      const inner = "body" in statement ? walk(statement.body, statement.kind === "if") : undefined;
      block.items.push({ statement, ...(inner && { inner }) });
    }
    return open.pop()!;
  };
  return walk(statements, false);
}

/** `depths` has the nodes whose place is fixed. No name hides another. */
export function placeValues(
  statements: readonly Statement[],
  depths: Map<Node, number>,
  isTaken: (name: string) => boolean,
): Statement[] {
  const write = ({ items }: Block, outer: ReadonlySet<string>): Statement[] => {
    const names = new Set(outer);
    const lets = items.map((item): Statement | undefined => {
      if (!("node" in item)) return undefined;
      const { node, uses, isHoisted } = item;
      const isCheap =
        node.op !== "load" &&
        node.op !== "call" &&
        node.args.every(({ args }) => args.length === 0);
      if (!node.label && !isHoisted && (uses === 1 || isCheap)) return undefined;
      const wanted = isTaken(item.name) ? joinName(item.name, "value") : item.name;
      let name = wanted;
      for (let copy = 2; names.has(name) || isTaken(name); copy++) name = wanted + copy;
      names.add(name);
      return { kind: "let", name, value: node };
    });
    const placed: Statement[] = [];
    for (const [at, item] of items.entries()) {
      if ("node" in item) placed.push(...(lets[at] ? [lets[at]] : []));
      else
        placed.push(
          item.inner
            ? ({ ...item.statement, body: write(item.inner, names) } as Statement)
            : item.statement,
        );
    }
    return placed;
  };
  return write(gather(statements, depths), new Set());
}
