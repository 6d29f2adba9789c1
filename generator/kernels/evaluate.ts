/** A formula at one place, as nodes. Every schedule computes a value, an address and a code through this. */
import { floatBits, floatMagnitude } from "../algorithms/binary32.ts";
import { codecOf } from "../algorithms/blocks/index.ts";
import { callOf, convertBy, type Method } from "../algorithms/callees.ts";
import type { Graph } from "../ir/graph.ts";
import { divideWords, linear, Linear, roundedDown, unwrapped } from "../ir/linear.ts";
import { natural, Natural, type Flag } from "../ir/natural.ts";
import { WORD_BITS, WORD_MAX, type Buffer } from "../ir/node.ts";
import { defaultCast, type Cast } from "../model/conversion.ts";
import { BINARY32, codeBits, sameEncoding } from "../model/format.ts";
import {
  boundsByPlace,
  boundsOf,
  isWithin,
  LARGEST_SHIFT,
  startOf,
  type Bounds,
} from "../model/formula/bounds.ts";
import {
  bytesOf,
  isRecord,
  recordBytes,
  shorthandOf,
  type Formula,
} from "../model/formula/formula.ts";
import { isComparisonOperator, memoised, needsData } from "../model/formula/term.ts";
import type {
  ComparisonOperator,
  Operator,
  Read,
  Table,
  Term,
  TermOf,
  Variable,
} from "../model/formula/term.ts";
import { variableName } from "../model/names.ts";
import {
  compareFloats,
  exactnessOf,
  exactProduct,
  isExactAndNormal,
  powerOfTwo,
  SIGN,
  withCanonicalNan,
} from "./floats.ts";

/** An integer, or a float's bits. */
export type Value = Linear | Natural;

export interface Surroundings {
  readonly graph: Graph;
  readonly formula: Formula;
  readonly method: Method;
  readonly variables: Partial<Record<Variable, Value>>;
  /** In a record format, the record's number. */
  readonly record?: Linear | undefined;
  /** Answers for the terms that the schedule computes by other means. */
  given?(term: Term): Value | undefined;
  /** `address` counts bits from the tensor's start. With `lastByte`, it may lie beyond that. */
  read?(term: Read, address: Linear, lastByte?: Linear): Natural;
}

/** The terms whose branch a `when` does not decide. */
export function unconditionalTerms(roots: readonly Term[]): Set<Term> {
  const seen = new Set<Term>();
  const visit = (term: Term): void => {
    if (seen.has(term)) return;
    (term.op === "when" ? term.args.slice(0, 1) : term.args).forEach(visit);
    seen.add(term);
  };
  roots.forEach(visit);
  return seen;
}

function remembered<Key extends object, Result>(
  compute: (key: Key) => Result,
): (key: Key) => Result {
  const known = new WeakMap<Key, Result>();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key)!;
}

const factsOf = remembered((formula: Formula) => {
  const unconditional = unconditionalTerms([formula.value]);
  const staysInRecord = (read: Read): boolean =>
    boundsByPlace(formula).every((of) =>
      isWithin(startOf(read, of), 0, 8 * recordBytes(read.tensor) - read.width),
    );
  return {
    exactness: exactnessOf(boundsOf(formula)),
    mayStray: remembered((read: Read) =>
      isRecord(formula) ? !staysInRecord(read) : needsData(read.args) || !unconditional.has(read),
    ),
  };
});

/** Whether a read must be clamped: its place comes from data, or matters only in one branch. */
export function mayStray(formula: Formula, read: Read): boolean {
  return factsOf(formula).mayStray(read);
}

const sizeOf = remembered(bytesOf);

/** Integers are stored from the lowest up, so that they are narrow. */
const storedTable = remembered(
  ({ name, type, entries }: Table): { buffer: Buffer; least: number } => {
    const least =
      type === "float"
        ? 0
        : Math.min(
            entries.reduce((a, b) => Math.min(a, b)),
            0,
          );
    const words = entries.map((entry) =>
      type === "float" ? Number(floatBits(entry)) : entry - least,
    );
    return {
      buffer: { name, unit: 32, place: "table", isWritten: false, entries: words },
      least,
    };
  },
);

export class Evaluator {
  readonly #around: Surroundings;
  readonly #graph: Graph;
  readonly #bounds: Bounds;
  readonly #valueOf = memoised(
    (term): Value => this.#around.given?.(term) ?? this.#named(term, this.#compute(term)),
  );

  constructor(around: Surroundings) {
    this.#around = around;
    this.#graph = around.graph;
    this.#bounds = boundsOf(around.formula);
  }

  integer(term: Term): Linear {
    return linear(this.#graph, this.#valueOf(term));
  }

  /** A float's bits, or an integer in two's complement. */
  word(term: Term): Natural {
    const value = this.#valueOf(term);
    return value instanceof Linear ? value.word() : value;
  }

  /** The bits of the format's value. */
  value(): Natural {
    const { formula } = this.#around;
    const bits = this.word(formula.value);
    const isSettled =
      formula.value.op === "step" || !factsOf(formula).exactness(formula.value).isSpecial;
    return isSettled ? bits : withCanonicalNan(bits.named("value"));
  }

  bytesOf(tensor: Read["tensor"]): Linear {
    return this.integer(sizeOf(tensor));
  }

  /** The distance of a read's lowest bit from its tensor's start. */
  address(read: Read, isClamped = false): Linear {
    const { tensor, args, width } = read;
    const { formula, record } = this.#around;
    const bit = this.integer(args.at(-1)!);
    if (isRecord(formula)) {
      const bits = 8 * recordBytes(tensor);
      const start = this.integer(args[0]!).times(8).plus(bit);
      const byte = (): Linear => this.integer(args[0]!).clamped(-(2 ** 24), 2 ** 24);
      const kept = isClamped
        ? byte()
            .times(8)
            .plus(bit.clamped(-(2 ** 28), 2 ** 28))
            .clamped(0, bits - width)
        : start.within(0, bits - width);
      return kept.plus(record?.times(bits) ?? 0);
    }
    const element = tensor.shape.reduce(
      (start, sizeTerm, at) => {
        const [size, index] = [this.integer(sizeTerm).within(1, WORD_MAX), this.integer(args[at]!)];
        const kept = isClamped
          ? linear(this.#graph, index.word().min(size.minus(1).word()))
          : index.within(0, size.hi - 1);
        return start.times(size).plus(kept).within(0, WORD_MAX);
      },
      linear(this.#graph, 0),
    );
    return element.times(tensor.stride).plus(bit.lo < 0 ? bit.clamped(0, WORD_MAX) : bit);
  }

  test(term: Term): Flag {
    return this.integer(term).equals(0).not();
  }

  #named(term: Term, value: Value): Value {
    const { lo, hi } = this.#bounds(term);
    const known = value instanceof Linear ? value.within(lo, hi) : value;
    if (term.name) (known instanceof Linear ? known.word() : known).named(variableName(term.name));
    return known;
  }

  #compute(term: Term): Value {
    const [a, b, c] = term.args as [Term, Term, Term];
    const graph = this.#graph;
    switch (term.op) {
      case "constant":
        return term.type === "float"
          ? natural(graph, floatBits(term.value))
          : linear(graph, term.value);
      case "variable":
        return this.#around.variables[term.variable]!;
      case "read":
        return this.#read(term);
      case "entry":
        return this.#entry(term);
      case "float":
        return this.#toFloat(a);
      case "pow2":
        return powerOfTwo(this.integer(a));
      case "decode":
        return this.#decode(term);
      case "encode":
        return linear(graph, this.#convert(term, term.cast, this.#toStore(a, term.cast)));
      case "step":
        return this.#step(term);
      case "reduce":
        throw new TypeError("a schedule must give each reduction");
      case "when": {
        const test = this.test(a);
        if (test.node.op === "const") return this.#valueOf(test.node.lo ? b : c);
        return this.#asValueOf(term, test.select(this.word(b), this.word(c)));
      }
      case "negate":
        return term.type === "float" ? this.word(a).xor(SIGN) : this.integer(a).times(-1);
      case "abs":
        if (term.type === "float") return floatMagnitude(this.word(a));
        return this.#asValueOf(
          term,
          this.integer(a).isUnder(0).select(this.integer(a).times(-1).word(), this.word(a)),
        );
      default:
        if (isComparisonOperator(term.op))
          return linear(graph, this.#compare(term.op, a, b).asBit());
        return term.type === "float"
          ? this.#onFloats(term, term.op)
          : this.#onIntegers(term, term.op);
    }
  }

  #asValueOf(term: Term, word: Natural): Value {
    const { lo, hi } = this.#bounds(term);
    return term.type === "float" ? word : unwrapped(word, lo, hi);
  }

  #read(term: Read): Value {
    const { formula, read } = this.#around;
    if (!mayStray(formula, term)) return linear(this.#graph, read!(term, this.address(term)));
    if (isRecord(formula) && term.width > 8 * recordBytes(term.tensor))
      return linear(this.#graph, 0);
    const { lo, hi } = this.#bounds(term.args.at(-1)!);
    const staysInElement = isRecord(formula) || (lo >= 0 && hi + term.width <= term.tensor.stride);
    const lastByte = staysInElement
      ? undefined
      : this.bytesOf(term.tensor).within(1, WORD_MAX).minus(1);
    return linear(this.#graph, read!(term, this.address(term, true), lastByte));
  }

  #entry({ table, args, type }: TermOf<"entry">): Value {
    const index = table.shape.reduce(
      (start, size, at) => start.times(size).plus(this.integer(args[at]!).clamped(0, size - 1)),
      linear(this.#graph, 0),
    );
    const { buffer, least } = storedTable(table);
    const entry = new Natural(this.#graph, [this.#graph.load(buffer, index.word().word)]);
    return type === "float" ? entry : linear(this.#graph, entry).plus(least);
  }

  #toFloat(term: Term): Natural {
    const integer = this.integer(term);
    return integer.value === undefined
      ? integer.word().toFloat()
      : natural(this.#graph, floatBits(integer.value));
  }

  #decode(term: TermOf<"decode">): Value {
    const { format } = term;
    if (sameEncoding(format, BINARY32)) return this.word(term.args[0]!);
    if (format.kind === "float") return this.#convert(term, defaultCast(format, BINARY32));
    const code = this.word(term.args[0]!).low(format.bits);
    const half = 2 ** (format.bits - 1);
    return format.signed && code.hi >= half
      ? linear(this.#graph, code.xor(BigInt(half))).minus(half)
      : linear(this.#graph, code);
  }

  /** A float format keeps a NaN's sign, on which machines disagree. */
  #toStore(value: Term, { to }: Cast): Natural {
    const keepsSign =
      to.kind === "float" && factsOf(this.#around.formula).exactness(value).isSpecial;
    return keepsSign ? withCanonicalNan(this.word(value)) : this.word(value);
  }

  #convert(term: Term, cast: Cast, code = this.word(term.args[0]!)): Natural {
    const scope = variableName(term.name ?? (term.op === "decode" ? cast.from : cast.to).name);
    return this.#graph.scoped(scope, () =>
      convertBy(this.#around.method, cast, code, natural(this.#graph, 0)),
    );
  }

  #step(term: TermOf<"step">): Value {
    const { formula, method } = this.#around;
    const block = shorthandOf(formula)!;
    const args = term.args.map((arg) => this.word(arg));
    const { step } = term;
    const chooses = step === "scale" || step === "multiplier";
    if (method.calls && !method.defers && !(chooses && method.expandsChoice)) {
      const bits =
        step === "scale"
          ? codeBits(block.scale)
          : step === "encode"
            ? codeBits(block.element)
            : WORD_BITS;
      return callOf({ key: step, step }, args, bits);
    }
    const none = natural(this.#graph, 0);
    const [first = none, second = none, third = none] = args;
    const codec = codecOf(block, method);
    if (chooses) return codec.choose(first, second)[step];
    return codec[step](first, second, third);
  }

  #compare(op: ComparisonOperator, a: Term, b: Term): Flag {
    if (a.type === "float") return compareFloats(op, this.word(a), this.word(b));
    const [x, y] = [this.integer(a), this.integer(b)];
    if (op === "==" || op === "!=") return op === "==" ? x.equals(y) : x.equals(y).not();
    if (op === "<" || op === ">=") return op === "<" ? x.isUnder(y) : x.isUnder(y).not();
    const isAtMost = y.value === undefined ? y.isUnder(x).not() : x.isUnder(y.value + 1);
    return op === "<=" ? isAtMost : isAtMost.not();
  }

  #onFloats(term: Term, op: Operator): Natural {
    const [a, b] = term.args.map((arg) => this.word(arg)) as [Natural, Natural];
    if (op === "+" || op === "-") return a.floatPlus(op === "+" ? b : b.xor(SIGN));
    if (op === "/") return a.floatOver(b);
    const exactness = factsOf(this.#around.formula).exactness(term);
    const usesOwnMultiply = !this.#around.method.multiplies && isExactAndNormal(exactness);
    return usesOwnMultiply ? exactProduct(a, b, exactness.isSpecial) : a.floatTimes(b);
  }

  #onIntegers(term: Term, op: Operator): Value {
    const [a, b] = term.args.map((arg) => this.integer(arg)) as [Linear, Linear];
    const count = (): Linear => b.clamped(0, LARGEST_SHIFT);
    switch (op) {
      case "+":
        return a.plus(b);
      case "-":
        return a.minus(b);
      case "*":
        return a.value === undefined && b.value === undefined
          ? this.#asValueOf(term, a.word().times(b.word()))
          : a.times(b);
      case "/":
      case "%": {
        const divisor = b.clamped(1, WORD_MAX);
        const { quotient, remainder } = divisor.value
          ? a.divide(divisor.value)
          : divideWords(a, divisor);
        return op === "/" ? quotient : remainder;
      }
      case "<<":
        if (count().value !== undefined) return a.times(2 ** count().value!);
        return this.#asValueOf(term, a.word().shl(count().word()).low(WORD_BITS));
      case ">>":
        return count().value === undefined
          ? roundedDown(a, (word) => word.shr(count().word()))
          : a.over(2 ** count().value!);
      default: {
        const span = (b.value ?? -1) + 1;
        if (op === "&" && span > 0 && span <= WORD_MAX && Number.isInteger(Math.log2(span)))
          return a.modulo(span);
        return this.#asValueOf(
          term,
          a.word()[op === "&" ? "and" : op === "|" ? "or" : "xor"](b.word()),
        );
      }
    }
  }
}
