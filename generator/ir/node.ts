/** The operations of a straight-line program over 32-bit words and flags, and what each means. */

export const WORD_BITS = 32;
export const WORD_MAX = 0xffffffff;

const floats = new Float32Array(2);
const floatWords = new Uint32Array(floats.buffer);

/** An f64 result rounded to f32 is the correctly rounded f32 result, for these three operations. */
function onFloats(operate: (a: number, b: number) => number): (a: number, b: number) => number {
  return (a, b) => {
    floatWords.set([a, b]);
    floats[0] = operate(floats[0]!, floats[1]!);
    return floatWords[0]!;
  };
}

/** Flags are 0 and 1. Shift counts are below 32. */
export const MEANINGS = {
  add: (a, b) => (a + b) >>> 0,
  sub: (a, b) => (a - b) >>> 0,
  /** A subtraction that its author knows never to wrap. */
  minus: (a, b) => a - b,
  mul: (a, b) => Math.imul(a, b) >>> 0,
  /** The divisor is never zero. */
  div: (a, b) => Math.floor(a / b),
  rem: (a, b) => a % b,
  and: (a, b) => (a & b) >>> 0,
  or: (a, b) => (a | b) >>> 0,
  xor: (a, b) => (a ^ b) >>> 0,
  shl: (a, count) => (a << count) >>> 0,
  shr: (a, count) => a >>> count,
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  clz: (a) => Math.clz32(a),
  // On f32 bit patterns: nearest-even, with subnormals kept. A NaN result may be any NaN.
  fadd: onFloats((a, b) => a + b),
  fmul: onFloats((a, b) => a * b),
  fdiv: onFloats((a, b) => a / b),
  /** A product that is known to be exact, and zero or normal: any machine's own multiply gives it. */
  fmulExact: onFloats((a, b) => a * b),
  /** The f32 for an integer in two's complement, which f32 holds exactly. */
  itof: (a) => onFloats(() => a | 0)(0, 0),
  select: (flag, ifSet, ifClear) => (flag ? ifSet : ifClear),
  eq: (a, b) => Number(a === b),
  ne: (a, b) => Number(a !== b),
  lt: (a, b) => Number(a < b),
  le: (a, b) => Number(a <= b),
  gt: (a, b) => Number(a > b),
  ge: (a, b) => Number(a >= b),
  not: (a) => 1 - a,
  both: (a, b) => a & b,
  either: (a, b) => a | b,
} satisfies Record<string, (a: number, b: number, c: number) => number>;

export type Operation = keyof typeof MEANINGS;

export const FLOAT_OPERATIONS = { fadd: "add", fmul: "mul", fdiv: "div" } as const;

export function isFloatOperation(op: string): op is keyof typeof FLOAT_OPERATIONS {
  return op in FLOAT_OPERATIONS;
}

export const COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"] as const;
export type Comparison = (typeof COMPARISONS)[number];

export function isComparison(op: string): op is Comparison {
  return (COMPARISONS as readonly string[]).includes(op);
}

export function yieldsFlag(op: Operation): boolean {
  return isComparison(op) || op === "not" || op === "both" || op === "either";
}

export function apply(op: Operation, [a = 0, b = 0, c = 0]: readonly number[]): number {
  return MEANINGS[op](a, b, c);
}

/** What holds for a value on every input. */
export interface Range {
  lo: number;
  hi: number;
  /** The bits that can be set. */
  mask: number;
}

/** A paragraph of bindings, with the reason for it. */
export interface Step {
  readonly reason: string | undefined;
}

export interface Label {
  /** In camelCase. */
  readonly name: string;
  readonly step: Step;
}

/** Memory that a kernel reads or writes. */
export interface Buffer {
  /** In camelCase. */
  readonly name: string;
  /** The bits that an index counts. */
  readonly unit: 8 | 32;
  /** A `view` holds f32 values in a form that only the target's run-time code knows. */
  readonly place: "memory" | "view" | "local" | "table";
  readonly isWritten: boolean;
  /** Of a local array, or of one that is passed as a value. */
  readonly length?: number;
  readonly entries?: readonly number[];
  /** What its first byte's address is a multiple of. */
  readonly alignment?: number;
}

/** A function that stays one node. What it is, and so how it is named and lowered, is up to its maker. */
export interface Callee {
  readonly key: string;
}

export interface Node extends Range {
  readonly id: number;
  readonly op: Operation | "const" | "input" | "load" | "call";
  /** A load takes an index, and reads `bits` of its buffer from there. */
  readonly source?: { readonly buffer: Buffer; readonly bits: number; readonly isAligned: boolean };
  readonly callee?: Callee;
  readonly args: readonly Node[];
  readonly isFlag: boolean;
  /** Whether a constant is a mask or a code, which read best in hexadecimal. */
  readonly isCode?: boolean;
  /** An input's spelling. */
  readonly text?: string;
  label?: Label;
  /** Whether real data takes a minimum now from one side, now from the other. */
  isErratic?: boolean;
}

export function isConstant(node: Node, value = node.lo): boolean {
  return node.op === "const" && node.lo === value;
}

export function operands(node: Pick<Node, "args">): [Node, Node, Node] {
  return node.args as [Node, Node, Node];
}
