/**
 * An exact integer of either sign, as a constant plus multiples of words. In this form `(32*run +
 * lane) / 32` is `run`, which is how a schedule learns what a run's values share.
 */
import type { Graph } from "./graph.ts";
import { flag, natural, Natural, type Flag } from "./natural.ts";
import { isConstant, WORD_MAX, type Node } from "./node.ts";

type Multiples = ReadonlyMap<Node, number>;

export interface Division {
  readonly quotient: Linear;
  readonly remainder: Linear;
}

export function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : greatestCommonDivisor(b, a % b);
}

export function leastCommonMultiple(a: number, b: number): number {
  return (a / greatestCommonDivisor(a, b)) * b;
}

export function linear(graph: Graph, value: Linear | Natural | number): Linear {
  if (value instanceof Linear) return value;
  if (typeof value === "number") return new Linear(graph, value, new Map());
  return value.isConstant
    ? linear(graph, Number(value.lo))
    : new Linear(graph, 0, new Map([[value.word, 1]]));
}

/** The number from `lo` to `hi` that equals a word, modulo 2^32. */
export function unwrapped(word: Natural, lo: number, hi: number): Linear {
  const { graph } = word;
  if (lo >= 0) return linear(graph, new Natural(graph, [graph.assume(word.word, lo, hi)]));
  const raised = graph.assume(graph.make("add", word.word, graph.constant(-lo)), 0, hi - lo);
  const sum = linear(graph, new Natural(graph, [raised])).plus(lo);
  return new Linear(graph, sum.constant, sum.multiples, { word });
}

export class Linear {
  readonly graph: Graph;
  readonly constant: number;
  readonly multiples: Multiples;
  readonly lo: number;
  readonly hi: number;
  #word: Natural | undefined;

  constructor(
    graph: Graph,
    constant: number,
    multiples: Multiples,
    known: { lo?: number; hi?: number; word?: Natural | undefined } = {},
  ) {
    this.graph = graph;
    this.constant = constant + 0;
    this.multiples = multiples;
    const ends = [...multiples].map(([{ lo, hi }, factor]) => [lo * factor, hi * factor]);
    this.lo = Math.max(
      ends.reduce((sum, pair) => sum + Math.min(...pair), constant),
      known.lo ?? -Infinity,
    );
    this.hi = Math.min(
      ends.reduce((sum, pair) => sum + Math.max(...pair), constant),
      known.hi ?? Infinity,
    );
    this.#word = known.word;
  }

  /** Its value, if that is known now. */
  get value(): number | undefined {
    return this.lo === this.hi ? this.lo + 0 : undefined;
  }

  /** The largest power of two, up to 2^31, that it is known to be a multiple of. */
  get evenness(): number {
    return [...this.multiples.values(), this.constant].reduce(greatestCommonDivisor, 2 ** 31);
  }

  /** States bounds that hold on every input. */
  within(lo: number, hi: number): Linear {
    const bounds = { lo: Math.max(lo, this.lo), hi: Math.min(hi, this.hi), word: this.#word };
    // Bounds that contradict belong to code that never runs.
    return bounds.lo >= bounds.hi
      ? linear(this.graph, bounds.lo)
      : new Linear(this.graph, this.constant, this.multiples, bounds);
  }

  plus(operand: Linear | Natural | number): Linear {
    const other = linear(this.graph, operand);
    if (other.value === 0) return this;
    const multiples = new Map(this.multiples);
    for (const [node, factor] of other.multiples) {
      multiples.set(node, (multiples.get(node) ?? 0) + factor);
      if (multiples.get(node) === 0) multiples.delete(node);
    }
    return new Linear(this.graph, this.constant + other.constant, multiples, {
      lo: this.lo + other.lo,
      hi: this.hi + other.hi,
    });
  }

  minus(operand: Linear | Natural | number): Linear {
    return this.plus(linear(this.graph, operand).times(-1));
  }

  /** A product of two unknowns must fit a word, signed or not. */
  times(operand: Linear | Natural | number): Linear {
    const other = linear(this.graph, operand);
    const corners = [this.lo, this.hi].flatMap((end) => [end * other.lo, end * other.hi]);
    const [lo, hi] = [Math.min(...corners), Math.max(...corners)];
    const factor = other.value;
    if (factor === undefined) {
      if (this.value !== undefined) return other.times(this);
      const [own, others] = [this, other].map((side) => side.evenness) as [number, number];
      if (own * others > 1) {
        const reduced = this.over(own).times(other.over(others));
        return reduced.times(own * others);
      }
      const product = this.word().times(other.word());
      return lo < 0
        ? unwrapped(product, Math.max(lo, -(2 ** 31)), Math.min(hi, 2 ** 31 - 1))
        : unwrapped(product, lo, Math.min(hi, WORD_MAX));
    }
    if (factor === 0 || factor === 1) return factor ? this : other;
    const multiples = new Map([...this.multiples].map(([node, each]) => [node, each * factor]));
    return new Linear(this.graph, this.constant * factor, multiples, { lo, hi });
  }

  /** Rounds down. */
  over(divisor: number): Linear {
    return this.divide(divisor).quotient;
  }

  modulo(divisor: number): Linear {
    return this.divide(divisor).remainder;
  }

  divide(divisor: number): Division {
    const [whole, rest] = this.#split(divisor);
    const { quotient, remainder } = (whole.value === 0 ? this : rest).#divideRest(divisor);
    return {
      quotient: whole
        .plus(quotient)
        .within(Math.floor(this.lo / divisor), Math.floor(this.hi / divisor)),
      remainder,
    };
  }

  isUnder(operand: Linear | number): Flag {
    const other = linear(this.graph, operand);
    const gap = this.minus(other);
    if (gap.hi < 0 || gap.lo >= 0) return flag(this.graph, gap.hi < 0);
    // Against a multiple of a run's length, only the run matters.
    const step = other.value === undefined ? 1 : this.#coarsestStep(other.value);
    if (step > 1) return this.over(step).isUnder(other.value! / step);
    const [a, b] = this.#raisedWith(other);
    return a.isUnder(b);
  }

  equals(operand: Linear | number): Flag {
    const other = linear(this.graph, operand);
    const gap = this.minus(other);
    if (gap.hi < 0 || gap.lo > 0 || gap.value === 0) return flag(this.graph, gap.value === 0);
    const [a, b] = this.#raisedWith(other);
    return a.equals(b);
  }

  clamped(least: number, most: number): Linear {
    if (this.lo >= least && this.hi <= most) return this;
    if (this.hi <= least || this.lo >= most)
      return linear(this.graph, this.hi <= least ? least : most);
    const floor = Math.min(this.lo, 0);
    const kept = this.minus(floor)
      .word()
      .max(Math.max(least - floor, 0))
      .min(Math.min(most, this.hi) - floor);
    return linear(this.graph, kept).plus(floor);
  }

  /** The value modulo 2^32. What is known earliest is added first, so that loops can share it. */
  word(): Natural {
    if (this.#word) return this.#word;
    const { graph } = this;
    const wrapped = (value: number): Node =>
      graph.constant(Number(BigInt.asUintN(32, BigInt(value))));
    const multiple = (node: Node, factor: number): Node => {
      const shift = Math.log2(factor);
      return Number.isInteger(shift) && shift < 32
        ? graph.make("shl", node, wrapped(shift))
        : graph.make("mul", node, wrapped(factor));
    };
    const parts = [...this.multiples].sort(
      ([a], [b]) => latestInput(a) - latestInput(b) || a.id - b.id,
    );
    const added = parts
      .filter(([, factor]) => factor > 0)
      .map(([node, factor]) => multiple(node, factor));
    const taken = parts
      .filter(([, factor]) => factor < 0)
      .map(([node, factor]) => multiple(node, -factor));
    if (this.constant !== 0)
      (this.constant > 0 ? added : taken).push(wrapped(Math.abs(this.constant)));
    const sum = added.reduce((a, b) => graph.make("add", a, b), graph.constant(0));
    const node = taken.reduce((a, b) => graph.make("sub", a, b), sum);
    const isNatural = this.lo >= 0 && this.hi <= WORD_MAX;
    return (this.#word = new Natural(graph, [
      isNatural ? graph.assume(node, this.lo, this.hi) : node,
    ]));
  }

  #raisedWith(other: Linear): [Natural, Natural] {
    const floor = Math.min(this.lo, other.lo, 0);
    const raised = (side: Linear): Natural =>
      side.lo < 0
        ? side
            .minus(side.lo)
            .word()
            .plus(side.lo - floor)
        : side.word().plus(-floor);
    return [raised(this), raised(other)];
  }

  /** This is `unit` times the first, plus the second. */
  #split(unit: number): [Linear, Linear] {
    const parts = [...this.multiples];
    const turns = Math.floor(this.constant / unit);
    const whole = parts.flatMap(([node, factor]) =>
      factor % unit === 0 ? [[node, factor / unit] as const] : [],
    );
    return [
      new Linear(this.graph, turns, new Map(whole)),
      new Linear(
        this.graph,
        this.constant - turns * unit,
        new Map(parts.filter(([, factor]) => factor % unit !== 0)),
      ),
    ];
  }

  /** The largest divisor of `number` that the finer multiples together stay under. */
  #coarsestStep(number: number): number {
    const steps = [...this.multiples.values()].map((factor) =>
      greatestCommonDivisor(factor, number),
    );
    const absorbs = (step: number): boolean => {
      const [, rest] = this.#split(step);
      return rest.lo >= 0 && rest.hi < step;
    };
    return Math.max(1, ...steps.filter(absorbs));
  }

  #divideRest(divisor: number): Division {
    const { graph } = this;
    const turns = Math.floor(this.lo / divisor);
    if (turns === Math.floor(this.hi / divisor)) {
      return { quotient: linear(graph, turns), remainder: this.minus(turns * divisor) };
    }
    const step = this.#coarsestStep(divisor);
    if (step > 1) {
      const [coarse, fine] = this.#split(step);
      const { quotient, remainder } = coarse.divide(divisor / step);
      return { quotient, remainder: remainder.times(step).plus(fine) };
    }

    const floor = Math.min(turns, 0);
    if (this.hi - floor * divisor <= WORD_MAX) {
      const word = this.minus(floor * divisor).word();
      const [shift, by] = [Math.log2(divisor), natural(graph, divisor)];
      const isShift = Number.isInteger(shift);
      const remainder = isShift
        ? word.low(shift)
        : new Natural(graph, [graph.make("rem", word.word, by.word)]);
      return {
        quotient: linear(graph, isShift ? word.shr(shift) : word.over(by)).plus(floor),
        remainder: linear(graph, remainder),
      };
    }
    return this.#divideWide(divisor);
  }

  /** For a sum that no word holds: each large word is divided by itself first. */
  #divideWide(divisor: number): Division {
    const { graph } = this;
    if ([...this.multiples.keys()].every(({ hi }) => hi < divisor)) {
      if (this.lo >= 0) return unwrapped(this.word(), 0, WORD_MAX).divide(divisor);
      return divideWords(this, linear(graph, divisor));
    }
    const parts = [...this.multiples].map(([node, factor]) => {
      const { quotient, remainder } = linear(graph, new Natural(graph, [node])).divide(divisor);
      return quotient.times(divisor).plus(remainder).times(factor);
    });
    return parts
      .reduce((sum, part) => sum.plus(part), linear(graph, this.constant))
      .divide(divisor);
  }
}

/** Rounding a negative number down is rounding its complement down, and complementing that. */
export function roundedDown(dividend: Linear, divide: (word: Natural) => Natural): Linear {
  const word = dividend.word();
  if (dividend.lo >= 0) return linear(word.graph, divide(word));
  const flip = dividend.isUnder(0).select(BigInt(WORD_MAX), 0);
  return unwrapped(divide(word.xor(flip)).xor(flip), dividend.lo, Math.max(dividend.hi, 0));
}

/** The divisor is positive. */
export function divideWords(dividend: Linear, divisor: Linear): Division {
  const { graph } = dividend;
  const quotient = roundedDown(dividend, (word) => word.over(divisor.word()));
  const rest = graph.make("sub", dividend.word().word, quotient.word().times(divisor.word()).word);
  return { quotient, remainder: unwrapped(new Natural(graph, [rest]), 0, divisor.hi - 1) };
}

const latest = new WeakMap<Node, number>();

function latestInput(node: Node): number {
  if (isConstant(node)) return -1;
  if (!latest.has(node))
    latest.set(node, node.op === "input" ? node.id : Math.max(-1, ...node.args.map(latestInput)));
  return latest.get(node)!;
}
