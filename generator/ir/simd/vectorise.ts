/** Turns a program into vectors, choosing each value's lanes and the cheapest instructions. */
import { joinName } from "../graph.ts";
import { isComparison, isConstant, isFloatOperation, operands, type Node } from "../node.ts";
import { reachable, type Program } from "../program.ts";
import {
  constant,
  entryOf,
  join,
  laneBitsFor,
  make,
  named,
  resize,
  select,
  shift,
  topBit,
  type LaneBits,
  type Vector,
} from "./vector.ts";

/** A flag, or its opposite: there are few comparisons, and a choice can swap its sides for free. */
interface Mask {
  readonly vector: Vector;
  readonly isInverted: boolean;
}

/** The bits of the least f32 whose last place is 1. */
const TWO_TO_23 = 0x4b000000;

function widest(...widths: readonly number[]): LaneBits {
  return Math.max(8, ...widths) as LaneBits;
}

function narrowest(...widths: readonly number[]): LaneBits {
  return Math.min(32, ...widths) as LaneBits;
}

/** The narrowest lanes in which an operation can be done. */
function neededBits(node: Node): LaneBits {
  const isShift = node.op === "shl" || node.op === "shr";
  if (isFloatOperation(node.op) || node.op === "itof" || (isShift && !isConstant(node.args[1]!)))
    return 32;
  const words = [node, ...node.args].filter((value) => !value.isFlag);
  return widest(node.op === "mul" ? 16 : 8, ...words.map((word) => laneBitsFor(word.hi)));
}

class Vectoriser {
  private readonly names: ReadonlyMap<Node, string>;
  /** The widest lanes in which a value, or anything made from it, is wanted. */
  private readonly demands = new Map<Node, LaneBits>();
  private readonly words = new Map<Node, Vector>();
  private readonly masks = new Map<Node, Mask>();

  constructor(program: Program, inputs: readonly Vector[], widths: readonly LaneBits[]) {
    this.names = new Map(program.bindings.map(({ node, name }) => [node, name]));
    program.inputs.forEach((node, at) => this.words.set(node, inputs[at]!));
    program.results.forEach((node, at) =>
      this.demands.set(node, widest(widths[at]!, this.demands.get(node) ?? 8)),
    );
    for (const node of reachable(program.results).reverse()) {
      const demand = node.source ? 8 : widest(neededBits(node), this.demands.get(node)!);
      for (const arg of node.args)
        this.demands.set(arg, widest(demand, this.demands.get(arg) ?? 8));
    }
  }

  wordIn(bits: LaneBits, node: Node): Vector {
    if (isConstant(node)) return constant(bits, node.lo, node.isCode || node.lo > 0xff);
    return resize(this.word(node), bits);
  }

  private word(node: Node): Vector {
    if (!this.words.has(node)) this.words.set(node, named(this.names.get(node), this.build(node)));
    return this.words.get(node)!;
  }

  private mask(node: Node): Mask {
    if (!this.masks.has(node)) {
      const mask = this.buildMask(node);
      const name = this.names.get(node);
      named(name && mask.isInverted ? joinName("not", name) : name, mask.vector);
      this.masks.set(node, mask);
    }
    return this.masks.get(node)!;
  }

  /** Narrows as early as every later use allows, and widens as late as possible. */
  private bitsOf(node: Node): LaneBits {
    const given = node.args
      .filter((arg) => !isConstant(arg))
      .map((arg) => (arg.isFlag ? this.mask(arg).vector : this.word(arg)).bits);
    return widest(neededBits(node), narrowest(widest(...given), this.demands.get(node)!));
  }

  /** Saturating narrows keep a lane's top bit, which spares shifting it down in wide lanes. */
  private topBitNarrowed(node: Node, user: Node): Vector | undefined {
    if (node.op !== "and" || !isConstant(node.args[1]!)) return undefined;
    const [inner, bit] = operands(node);
    const isShifted = inner.op === "shr" && isConstant(inner.args[1]!);
    const [source, count] = isShifted ? [inner.args[0]!, inner.args[1]!.lo] : [inner, 0];
    const vector = this.word(source);
    if (bit.lo * 2 ** count !== topBit(vector.bits) || vector.op === "widen") return undefined;
    const demand = widest(this.demands.get(user)!, user.isFlag ? 8 : laneBitsFor(bit.lo));
    return resize(vector, narrowest(vector.bits, demand), true);
  }

  /** A short code under the upper half of 2^23 is that much more as a float, so one sum converts it and takes a bias off. */
  private lessBias(difference: Node): Vector | undefined {
    const [code, bias] = operands(difference);
    if (difference.op !== "sub" || !isConstant(bias) || bias.lo > 0xffff) return undefined;
    if (isConstant(code) || this.word(code).bits > 16) return undefined;
    const raised = join(this.wordIn(16, code), constant(16, TWO_TO_23 >>> 16));
    return make("fadd", raised, topBit(32) + TWO_TO_23 + bias.lo);
  }

  private build(node: Node): Vector {
    if (node.source)
      return entryOf(node.source.buffer.entries!, this.wordIn(8, node.args[0]!), node.args[0]!.hi);
    const signs = this.topBitNarrowed(node, node);
    const [a, b, c] = operands(node);
    if (signs && b.lo === topBit(signs.bits)) return make("and", signs, b.lo);
    if (signs && signs.bits < 32) return make("and", make("greaterSigned", 0, signs), b.lo);
    if (isBit(node) && a.op === "ne" && isConstant(a.args[1]!, 0)) {
      return make("min", this.word(a.args[0]!), 1);
    }
    if (
      (node.op === "add" || node.op === "minus") &&
      isBit(b) &&
      !this.mask(b.args[0]!).isInverted
    ) {
      // A set mask is -1.
      const bits = this.bitsOf(node);
      const mask = resize(this.mask(b.args[0]!).vector, bits, true);
      return make(node.op === "add" ? "sub" : "add", this.wordIn(bits, a), mask);
    }

    const bits = this.bitsOf(node);
    const arg = (value: Node): Vector => this.wordIn(bits, value);
    switch (node.op) {
      case "select": {
        const { vector, isInverted } = this.mask(a);
        const [ifSet, ifClear] = isInverted ? [c, b] : [b, c];
        const mask = resize(vector, bits, true);
        const isCeiling =
          isConstant(ifSet) && ifSet.lo >= ifClear.hi && ifClear.hi > 0 && ifSet.lo < 2 ** bits - 1;
        if (isCeiling) return make("max", arg(ifClear), make("and", mask, arg(ifSet)));
        return select(mask, arg(ifSet), arg(ifClear));
      }
      case "shl":
      case "shr": {
        if (!isConstant(b)) return make(node.op, arg(a), arg(b));
        const shifted = shift(node.op, arg(a), b.lo);
        return node.op === "shr" && bits === 8 ? make("and", shifted, 0xff >> b.lo) : shifted;
      }
      case "itof":
        return this.lessBias(a) ?? make("itof", arg(a));
      case "minus":
        return make("sub", arg(a), arg(b));
      case "add":
      case "sub":
      case "mul":
      case "and":
      case "or":
      case "xor":
      case "min":
      case "max":
      case "fadd":
      case "fmul":
      case "fdiv":
        return make(node.op, arg(a), arg(b));
      default:
        throw new Error(`SIMD has no ${node.op}`);
    }
  }

  private buildMask(node: Node): Mask {
    if (isConstant(node)) return { vector: constant(8, 0), isInverted: node.lo === 1 };
    if (isComparison(node.op)) return this.compare(node);
    const [a, b] = node.args.map((arg) => this.mask(arg)) as [Mask, Mask];
    if (node.op === "not") return { ...a, isInverted: !a.isInverted };

    const widths = [a.vector.bits, b.vector.bits];
    const bits = widest(
      narrowest(...widths),
      narrowest(widest(...widths), this.demands.get(node)!),
    );
    const [x, y] = [resize(a.vector, bits, true), resize(b.vector, bits, true)];
    const isEither = node.op === "either";
    if (a.isInverted === b.isInverted) {
      const vector = make(isEither === a.isInverted ? "and" : "or", x, y);
      return { vector, isInverted: a.isInverted };
    }
    const vector = a.isInverted === isEither ? make("andNot", x, y) : make("andNot", y, x);
    return { vector, isInverted: isEither };
  }

  private compare(node: Node): Mask {
    const [a, b] = operands(node);
    const isEquality = node.op === "eq" || node.op === "ne";
    const signs = isEquality && isConstant(b, 0) ? this.topBitNarrowed(a, node) : undefined;
    if (signs) return { vector: make("greaterSigned", 0, signs), isInverted: node.op === "eq" };

    const bits = this.bitsOf(node);
    if (isEquality) {
      const vector = make("equal", this.wordIn(bits, a), this.wordIn(bits, b));
      return { vector, isInverted: node.op === "ne" };
    }
    if (isConstant(b, topBit(bits)) && (node.op === "ge" || node.op === "lt")) {
      const vector = make("greaterSigned", 0, this.wordIn(bits, a));
      return { vector, isInverted: node.op === "lt" };
    }
    const bias = Math.max(a.hi, b.hi) < topBit(bits) ? 0 : topBit(bits);
    const signed = (value: Node): Vector => {
      if (isConstant(value)) return constant(bits, (value.lo ^ bias) >>> 0);
      if (!bias) return this.wordIn(bits, value);
      // Flipping the top bit is adding it, which joins another constant addend.
      const [inner, addend] = operands(value);
      return value.op === "add" && isConstant(addend) && bits === 32 && !this.names.has(value)
        ? make("add", this.wordIn(bits, inner), (addend.lo ^ bias) >>> 0)
        : make("xor", this.wordIn(bits, value), bias);
    };
    const [larger, smaller] = node.op === "gt" || node.op === "le" ? [a, b] : [b, a];
    const vector = make("greaterSigned", signed(larger), signed(smaller));
    return { vector, isInverted: node.op === "le" || node.op === "ge" };
  }
}

function isBit(node: Node): boolean {
  return node.op === "select" && isConstant(node.args[1]!, 1) && isConstant(node.args[2]!, 0);
}

/** Gives the results in lanes of `resultBits`, or each in its own. Each input's lanes must hold its range. */
export function vectorise(
  program: Program,
  inputs: readonly Vector[],
  resultBits: LaneBits | readonly LaneBits[],
): Vector[] {
  const widths = program.results.map((_, at) =>
    typeof resultBits === "number" ? resultBits : resultBits[at]!,
  );
  const vectoriser = new Vectoriser(program, inputs, widths);
  return program.results.map((node, at) => vectoriser.wordIn(widths[at]!, node));
}
