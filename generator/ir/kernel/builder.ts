/** Builds a kernel function. Values are plain nodes; placing.ts decides where each is computed. */
import { Graph } from "../graph.ts";
import { linear, Linear } from "../linear.ts";
import { Natural, type Flag } from "../natural.ts";
import { isConstant, WORD_MAX, type Buffer, type Callee, type Node } from "../node.ts";
import {
  isBuffer,
  type Argument,
  type KernelFunction,
  type Statement,
  type StoreMode,
} from "./function.ts";
import { placeValues } from "./placing.ts";

export type Word = Linear | Natural | number;

export interface Mutable {
  /** Good until the next `set`. */
  get(): Natural;
  set(value: Word): void;
}

export interface LoopOptions {
  readonly from?: Word;
  readonly step?: Word;
  readonly isUnrolled?: boolean;
}

export class Kernel {
  readonly graph = new Graph();
  readonly #isReserved: (name: string) => boolean;
  readonly #parameters: Argument[] = [];
  readonly #wordParameters = new Map<string, Node>();
  /** The blocks that are open, outermost first, with the names that each has declared. */
  readonly #blocks: { statements: Statement[]; names: Set<string> }[] = [
    { statements: [], names: new Set() },
  ];
  readonly #declared = new Set<string>();
  /** How deep the block lies in which a node first has its value. */
  readonly #depths = new Map<Node, number>();

  constructor(isReserved: (name: string) => boolean) {
    this.#isReserved = isReserved;
  }

  /** Stand for the blocks that are open, outermost first. */
  get scopes(): readonly object[] {
    return [...this.#blocks];
  }

  parameter(name: string, hi = WORD_MAX, lo = 0): Natural {
    const word = this.#input(this.#declare(name), hi, lo);
    this.#parameters.push(word.word);
    this.#wordParameters.set(name, word.word);
    return word;
  }

  parameterNamed(name: string): Node {
    return this.#wordParameters.get(name)!;
  }

  /** A name that is fixed is kept even if it is reserved: run-time code may know the buffer by it. */
  buffer(name: string, traits: Partial<Buffer> = {}, isFixed = false): Buffer {
    const buffer: Buffer = {
      unit: 8,
      place: "memory",
      isWritten: false,
      ...traits,
      name: this.#declare(name, isFixed),
    };
    this.#parameters.push(buffer);
    return buffer;
  }

  array(name: string, length: number, copyOf?: Buffer): Buffer {
    const buffer: Buffer = {
      name: this.#declare(name),
      unit: 32,
      place: "local",
      isWritten: true,
      length,
    };
    this.add({ kind: "array", buffer, copyOf });
    return buffer;
  }

  variable(wanted: string, first: Word): Mutable {
    const name = this.#declare(wanted);
    this.add({ kind: "variable", name, value: this.#node(first) });
    return {
      get: () => this.#input(name, WORD_MAX),
      set: (value) => this.add({ kind: "assign", name, value: this.#node(value) }),
    };
  }

  /** Computes a value here, and gives the name that SIMD code knows it by. */
  pin(wanted: string, value: Word): string {
    const name = this.#declare(wanted);
    this.add({ kind: "let", name, value: this.#node(value) });
    return name;
  }

  pointer(wanted: string, buffer: Buffer, offset: Word): string {
    const name = this.#declare(wanted);
    this.add({ kind: "pointer", name, buffer, offset: this.#node(offset) });
    return name;
  }

  load(buffer: Buffer, index: Word, bits: number = buffer.unit): Natural {
    const alignment = Math.min(buffer.alignment ?? 1, linear(this.graph, index).evenness);
    const node = this.graph.load(buffer, this.#node(index), bits, 8 * alignment >= bits);
    if (buffer.isWritten) this.#depths.set(node, this.#blocks.length - 1);
    return new Natural(this.graph, [node]);
  }

  store(
    buffer: Buffer,
    index: Word,
    value: Word,
    bits: number = buffer.unit,
    mode: StoreMode = "set",
  ): void {
    if (mode !== "set" && isConstant(this.#node(value), 0)) return;
    this.add({
      kind: "store",
      buffer,
      index: this.#node(index),
      value: this.#node(value),
      bits,
      mode,
    });
  }

  /** A number below `count` that no statement has, for asking what depends on it. */
  unknown(count: number): Linear {
    return linear(this.graph, count > 1 ? this.#input("unknown", count - 1) : 0);
  }

  /** A call that other threads take part in, so that it must stay where it is. */
  exchange(callee: Callee, ...args: Word[]): Natural {
    const node = this.graph.call(
      callee,
      args.map((arg) => this.#node(arg)),
    );
    this.#depths.set(node, this.#blocks.length - 1);
    return new Natural(this.graph, [node]);
  }

  /** What the body loads without regard to the counter may be loaded even if the loop never runs. */
  loop(
    wanted: string,
    end: Word,
    body: (counter: Linear) => void,
    options: LoopOptions = {},
  ): void {
    const [from, to, step] = [options.from ?? 0, end, options.step ?? 1].map((each) =>
      linear(this.graph, each),
    ) as [Linear, Linear, Linear];
    if (to.hi <= from.lo) return;
    if (from.value !== undefined && to.lo > from.value && to.hi <= from.value + step.lo)
      return body(from);
    const statements = this.#within((): string => {
      const name = this.#declare(wanted);
      body(linear(this.graph, this.#input(name, to.hi - 1, from.lo)));
      return name;
    });
    if (statements.body.length === 0) return;
    const bounds = { from: this.#node(from), to: this.#node(to), step: this.#node(step) };
    this.add({
      kind: "loop",
      name: statements.result,
      ...bounds,
      isUnrolled: options.isUnrolled,
      body: statements.body,
    });
  }

  when({ node: test }: Flag, body: () => void): void {
    if (!isConstant(test)) this.add({ kind: "if", test, body: this.#within(body).body });
    else if (test.lo === 1) body();
  }

  run(routine: string, sizes: readonly number[], ...args: (Word | Buffer)[]): void {
    this.add({ kind: "run", routine, sizes, args: args.map((arg) => this.#argument(arg)) });
  }

  return(value: Word | Buffer): void {
    this.add({ kind: "return", value: this.#argument(value) });
  }

  add(statement: Statement): void {
    this.#blocks.at(-1)!.statements.push(statement);
  }

  finish(): KernelFunction {
    const isTaken = (name: string): boolean => this.#declared.has(name) || this.#isReserved(name);
    return {
      parameters: this.#parameters,
      body: placeValues(this.#blocks[0]!.statements, this.#depths, isTaken),
    };
  }

  #within<Result>(build: () => Result): { result: Result; body: Statement[] } {
    this.#blocks.push({ statements: [], names: new Set() });
    const result = build();
    return { result, body: this.#blocks.pop()!.statements };
  }

  #declare(wanted: string, isFixed = false): string {
    const isTaken = (name: string): boolean =>
      this.#isReserved(name) || this.#blocks.some(({ names }) => names.has(name));
    // A reserved name may be so with any number after it.
    const stem = !isFixed && this.#isReserved(`${wanted}2`) ? `${wanted}Value` : wanted;
    let name = stem;
    for (let copy = 2; !isFixed && isTaken(name); copy++) name = stem + copy;
    this.#blocks.at(-1)!.names.add(name);
    this.#declared.add(name);
    return name;
  }

  #input(name: string, hi: number, lo = 0): Natural {
    const node = Object.assign(this.graph.input(name, Math.min(hi, WORD_MAX)), {
      lo: Math.max(lo, 0),
    });
    this.#depths.set(node, this.#blocks.length - 1);
    return new Natural(this.graph, [node]);
  }

  #node(value: Word): Node {
    return (value instanceof Natural ? value : linear(this.graph, value).word()).word;
  }

  #argument(value: Word | Buffer): Argument {
    const isWord = typeof value === "number" || value instanceof Linear || value instanceof Natural;
    return isWord || !isBuffer(value) ? this.#node(value as Word) : value;
  }
}
