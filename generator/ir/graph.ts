/** Builds nodes, folding constants and sharing equal expressions as they are made. */
import {
  apply,
  isConstant,
  WORD_BITS,
  WORD_MAX,
  yieldsFlag,
  type Buffer,
  type Callee,
  type Node,
  type Operation,
  type Step,
} from "./node.ts";
import { range, rangeOf } from "./range.ts";
import { simplify } from "./simplify.ts";

export function joinName(first: string, second: string): string {
  return first ? first + second.charAt(0).toUpperCase() + second.slice(1) : second;
}

export class Graph {
  readonly inputs: Node[] = [];
  /** In the order of their naming, which is the order that they print in. */
  readonly labelled: Node[] = [];
  private readonly shared = new Map<string, Node>();
  private nodeCount = 0;
  private currentStep: Step = { reason: undefined };
  private prefix = "";

  input(text: string, hi = WORD_MAX): Node {
    const node = this.add({ op: "input", args: [], isFlag: false, text, ...range(0, hi) });
    this.inputs.push(node);
    return node;
  }

  constant(value: number, isCode = false): Node {
    if (value >>> 0 !== value) throw new RangeError(`${value} is not a word`);
    return this.add({
      op: "const",
      args: [],
      isFlag: false,
      isCode,
      ...range(value, value, value),
    });
  }

  flag(value: boolean): Node {
    return this.add({ op: "const", args: [], isFlag: true, ...range(+value, +value) });
  }

  make(op: Operation, ...args: Node[]): Node {
    if ((op === "shl" || op === "shr") && args[1]!.hi >= WORD_BITS) {
      throw new RangeError(`a shift count may reach ${args[1]!.hi}, where languages disagree`);
    }
    const fold = (value: number): Node => {
      const isCode = op === "shl" || args.some((arg) => arg.isCode);
      return yieldsFlag(op) ? this.flag(value === 1) : this.constant(value, isCode);
    };
    if (op !== "select" && args.every((arg) => isConstant(arg))) {
      const values = args.map((arg) => arg.lo);
      return fold(apply(op, values));
    }
    const bounds = rangeOf(op, args);
    const simpler = simplify(this, op, args);
    if (simpler && (isConstant(simpler) || bounds.lo !== bounds.hi)) return simpler;
    if (bounds.lo === bounds.hi) return fold(bounds.lo);

    return this.once(op, { op, args, isFlag: yieldsFlag(op), ...bounds });
  }

  /** Each load from a buffer that is written is a node of its own. */
  load(buffer: Buffer, index: Node, bits: number = buffer.unit, isAligned = false): Node {
    const entry = isConstant(index) ? buffer.entries?.[index.lo] : undefined;
    if (entry !== undefined) return this.constant(entry, true);
    const hi = buffer.entries?.reduce((a, b) => Math.max(a, b)) ?? 2 ** bits - 1;
    const node = {
      op: "load",
      args: [index],
      isFlag: false,
      source: { buffer, bits, isAligned },
      ...range(0, hi),
    } as const;
    return buffer.isWritten
      ? this.add(node)
      : this.once(`${buffer.place} ${buffer.name} ${bits}`, node);
  }

  call(callee: Callee, args: readonly Node[], hi = WORD_MAX): Node {
    return this.once(callee.key, { op: "call", args, isFlag: false, callee, ...range(0, hi) });
  }

  /** Records a bound that holds on every input but that ranges alone cannot show. */
  assume(node: Node, lo: number, hi: number): Node {
    if (isConstant(node)) return node;
    Object.assign(node, range(Math.max(node.lo, lo), Math.min(node.hi, hi), node.mask));
    return node.lo === node.hi ? this.constant(node.lo) : node;
  }

  /** Gives a value a line of its own. A value keeps its first name. */
  name(node: Node, name: string): Node {
    if (node.args.length > 0 && !node.label) {
      node.label = { name: joinName(this.prefix, name), step: this.currentStep };
      this.labelled.push(node);
    }
    return node;
  }

  /** Starts a paragraph. It vanishes, reason and all, if none of its bindings is needed. */
  step(reason?: string): void {
    this.currentStep = { reason };
  }

  /** Prefixes the names given within, so that an algorithm can run twice in one program. */
  scoped<Result>(prefix: string, build: () => Result): Result {
    const outer = this.prefix;
    this.prefix = joinName(outer, prefix);
    const result = build();
    this.prefix = outer;
    return result;
  }

  private once(kind: string, node: Omit<Node, "id">): Node {
    const key = `${kind} ${node.args.map((arg) => (isConstant(arg) ? `#${arg.lo}` : arg.id)).join()}`;
    if (!this.shared.has(key)) this.shared.set(key, this.add(node));
    return this.shared.get(key)!;
  }

  private add(node: Omit<Node, "id">): Node {
    return { id: this.nodeCount++, ...node };
  }
}
