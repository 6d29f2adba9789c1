/** A formula as SIMD lanes see it: what scalar code gathers for them, what a run shares, and what is left. */
import { isTruncation, truncatedByAdding } from "../../algorithms/blocks/formulas.ts";
import { randomWordAfter } from "../../algorithms/random.ts";
import { lookUp } from "../../algorithms/simd/lookups.ts";
import { Graph } from "../../ir/graph.ts";
import { linear } from "../../ir/linear.ts";
import { lowerForSimd } from "../../ir/lower.ts";
import { Natural } from "../../ir/natural.ts";
import { isConstant, isFloatOperation, WORD_MAX, type Node } from "../../ir/node.ts";
import { dependenceOn, extract, reachable } from "../../ir/program.ts";
import {
  costOf,
  inputVector,
  laneBitsFor,
  named,
  type LaneBits,
  type SimdUnit,
  type Vector,
} from "../../ir/simd/vector.ts";
import { vectorise } from "../../ir/simd/vectorise.ts";
import { Evaluator, type Value } from "../../kernels/evaluate.ts";
import { largestKey, reduced, type SearchName } from "../../kernels/reduce.ts";
import type { Variance } from "../../kernels/runs.ts";
import { BYTE, codeBits, type Format } from "../../model/format.ts";
import { boundsOf } from "../../model/formula/bounds.ts";
import { shorthandOf, type Formula } from "../../model/formula/formula.ts";
import {
  memoised,
  needsData,
  readsOf,
  termsOf,
  type Read,
  type Term,
} from "../../model/formula/term.ts";
import { variableName } from "../../model/names.ts";
import { leastOf } from "./strips.ts";

/** Lanes look up 16 entries at a time. More turns pay only where scalar code would run for each value. */
const [SHORT_TABLE, LONGEST_TABLE] = [16, 64];
const NARROW = 2 ** 16;

export type Leaf =
  /** Scalar code computes it, less `least`, for each run or each value. */
  | {
      readonly kind: "gathered";
      readonly term: Term;
      readonly least: number;
      readonly varies: boolean;
    }
  | { readonly kind: "codes"; readonly read: Read }
  /** Constants, which differ by the place within a step. */
  | { readonly kind: "pattern"; readonly term: Term }
  | { readonly kind: "found"; readonly search: SearchName }
  /** A variable of the kernel. */
  | { readonly kind: "parameter"; readonly name: string }
  /** The value to quantise, and its distance from the kernel's first. */
  | { readonly kind: "x" | "distance" };

/** The terms that reach lanes without scalar code: each value's codes, patterns, and each run's fields. */
export interface Sources {
  has(term: Term): boolean;
}

export class LaneGraph {
  readonly graph = new Graph();
  readonly leaves = new Map<Node, Leaf>();
  readonly at: Evaluator;
  readonly differsByLane = dependenceOn((node) => this.#differs(this.leaves.get(node)));
  readonly #formula: Formula;
  readonly #unit: SimdUnit;
  readonly #shared = new Map<string, Natural>();

  constructor(formula: Formula, unit: SimdUnit, varies: Variance, loaded: Sources = new Set()) {
    this.#formula = formula;
    this.#unit = unit;
    const bounds = boundsOf(formula);
    const isOnStoredBits = memoised(
      (term, of): boolean =>
        term.op === "constant" ||
        term.op === "read" ||
        ((!["reduce", "step", "variable"].includes(term.op) || !needsData([term])) &&
          term.args.every(of)),
    );
    const needsScalars = (term: Term): boolean => {
      if (term.op === "read") return !loaded.has(term) || !varies(term);
      if (term.op === "entry")
        return (
          !needsData([term]) ||
          term.table.entries.length > (varies(term) ? LONGEST_TABLE : SHORT_TABLE)
        );
      if (term.type === "float" || bounds(term).lo === bounds(term).hi) return false;
      const { lo, hi } =
        term.op === "/" || term.op === "%" ? bounds(term.args[1]!) : { lo: 1, hi: 1 };
      const divides = lo !== hi || !Number.isInteger(Math.log2(lo));
      return (
        divides ||
        !needsData([term]) ||
        (!varies(term) &&
          isOnStoredBits(term) &&
          !readsOf([term]).every((read) => loaded.has(read)) &&
          termsOf([term]).every(({ type }) => type === "integer"))
      );
    };
    const given = (term: Term): Value | undefined => {
      if (term.op === "reduce") return reduced(term.reduction, (search) => this.found(search));
      if (term.op === "variable" && needsData([term])) return this.#variable(term.variable);
      const { lo, hi } = bounds(term);
      const name = variableName(term.name ?? (term.op === "read" ? "code" : "part"));
      if (term.type === "integer" && lo === hi) return linear(this.graph, lo);
      const least = leastOf(formula, term);
      const fromLeaf = (leaf: Leaf): Value => {
        const word = this.#leaf(name, hi - Math.min(lo, 0), leaf);
        return term.type === "float" ? word : linear(this.graph, word).plus(least);
      };
      if (term.op !== "read" && loaded.has(term)) return fromLeaf({ kind: "pattern", term });
      if (needsScalars(term))
        return fromLeaf({ kind: "gathered", term, least, varies: varies(term) });
      if (term.op === "encode" && isTruncation(term.cast))
        return linear(
          this.graph,
          truncatedByAdding(this.at.word(term.args[0]!), codeBits(term.cast.to)),
        );
      if (term.op === "when" && least < 0 && hi - lo < NARROW)
        return this.#raisedChoice(term, lo, hi);
      return term.op === "read" ? this.#leaf(name, hi, { kind: "codes", read: term }) : undefined;
    };
    this.at = new Evaluator({
      graph: this.graph,
      formula,
      method: { strategy: "float", multiplies: true, encodesOwnBlock: true, isInLanes: true },
      variables: {},
      given,
    });
  }

  found(search: SearchName): Natural {
    return this.#once(search, largestKey(search), { kind: "found", search });
  }

  /** The values that differ only by run and that `results` need, but for those which are quicker to compute again than to fetch. */
  sharedBy(results: readonly Node[]): Node[] {
    const isFree = (node: Node): boolean =>
      isConstant(node) || this.leaves.get(node)?.kind === "parameter";
    const wanted = new Set<Node>();
    const want = (node: Node): void => {
      if (node.isFlag || this.differsByLane(node)) return;
      if (!isFree(node)) wanted.add(node);
    };
    const seen = new Set<Node>();
    const visit = (node: Node): void => {
      if (seen.has(node)) return;
      seen.add(node);
      if (node.isFlag || this.differsByLane(node)) node.args.forEach(visit);
      else want(node);
    };
    results.forEach(visit);
    return [...wanted].filter(
      (node) =>
        node.args.length === 0 ||
        !node.args.every((arg) => isFree(arg) || wanted.has(arg)) ||
        node.op.startsWith("f"),
    );
  }

  /** The largest parts of `results` that take f32 arithmetic, and only the kernel's parameters. */
  fixedIn(results: readonly Node[]): Node[] {
    const changes = dependenceOn(
      (node) => this.leaves.has(node) && this.leaves.get(node)!.kind !== "parameter",
    );
    const isCostly = dependenceOn(({ op }) => isFloatOperation(op));
    const operands = reachable(results)
      .filter(changes)
      .flatMap(({ args }) => args.flatMap(wordsBelow));
    return [...new Set(operands)].filter((node) => !changes(node) && isCostly(node));
  }

  /** The leaves that `results` need, and those of `known` that they do. */
  inputsOf(results: readonly Node[], known: readonly Node[] = []): Node[] {
    const found = new Set<Node>();
    const seen = new Set<Node>();
    const visit = (node: Node): void => {
      if (seen.has(node)) return;
      seen.add(node);
      if (known.includes(node) || this.leaves.has(node)) found.add(node);
      else node.args.forEach(visit);
    };
    results.forEach(visit);
    return [...found];
  }

  /** What a small code alone decides is looked up, where that is cheaper than computing it. */
  vectorsOf(
    inputs: readonly Node[],
    results: readonly Node[],
    resultBits: LaneBits | readonly LaneBits[],
  ): { inputs: Vector[]; results: Vector[] } {
    const widthOf = (node: Node): number =>
      this.leaves.get(node)?.kind === "codes" ? Math.log2(node.hi + 1) : 32;
    const isNarrow = (node: Node): boolean =>
      ["codes", "pattern"].includes(this.leaves.get(node)?.kind ?? "");
    const vectors = new Map(
      inputs.map((node) => [node, inputVector(isNarrow(node) ? laneBitsFor(node.hi) : 32)]),
    );
    const build = (given: ReadonlyMap<Node, Vector>): Vector[] =>
      vectorise(
        lowerForSimd(extract([...given.keys()], results), this.#unit),
        [...given.values()],
        resultBits,
      );

    const candidates = inputs
      .filter((node) => widthOf(node) <= 8)
      .flatMap((code) => {
        const onOthers = dependenceOn(
          (node) => node !== code && (inputs.includes(node) || this.leaves.has(node)),
        );
        const onCode = dependenceOn((node) => node === code);
        const isOwn = (node: Node): boolean => onCode(node) && !onOthers(node) && node !== code;
        const users = reachable(results).filter(onOthers);
        const tops = new Set(
          [...results, ...users.flatMap(({ args }) => args)].filter(isOwn).flatMap(wordsBelow),
        );
        return [...tops].filter(isOwn).map((node) => {
          const [vector] = lookUp(
            extract([code], [node]),
            this.#formatOf(code),
            vectors.get(code)!,
            widthOf(code),
            laneBitsFor(node.hi),
          );
          return [node, named(node.label?.name ?? "value", vector!)] as const;
        });
      });
    const choices = [[], candidates].map((chosen) => build(new Map([...vectors, ...chosen])));
    return {
      inputs: [...vectors.values()],
      results: costOf(choices[1]!) < costOf(choices[0]!) ? choices[1]! : choices[0]!,
    };
  }

  /** A choice between integers that may be negative, made in lanes as narrow as their range. */
  #raisedChoice({ args: [test, ...sides] }: Term, lo: number, hi: number): Value | undefined {
    const raised = sides.map((side) => this.at.integer(side).minus(lo));
    if (raised.some((side) => side.lo < 0 || side.hi > hi - lo)) return undefined;
    const [ifSet, ifClear] = raised.map((side) => side.word());
    return linear(this.graph, this.at.test(test!).select(ifSet!, ifClear!)).plus(lo);
  }

  #formatOf(code: Node): Format {
    const { read } = this.leaves.get(code) as Extract<Leaf, { kind: "codes" }>;
    const decoded = termsOf([this.#formula.value]).find(
      (term) => term.op === "decode" && term.args[0] === read,
    );
    const format =
      shorthandOf(this.#formula)?.element ??
      (decoded?.op === "decode" ? decoded.format : undefined);
    return format &&
      format.kind === "float" &&
      format.exponentBits + format.mantissaBits + format.paddingBits + Number(format.signed) ===
        read.width
      ? format
      : { ...BYTE, bits: read.width };
  }

  #differs(leaf: Leaf | undefined): boolean {
    return leaf?.kind === "gathered"
      ? leaf.varies
      : ["codes", "pattern", "x", "distance"].includes(leaf?.kind ?? "");
  }

  #variable(name: string): Natural {
    const parameter = (each: string): Natural =>
      this.#once(each, WORD_MAX, { kind: "parameter", name: each });
    if (name !== "random")
      return name === "x" ? this.#once(name, WORD_MAX, { kind: "x" }) : parameter(name);
    const start = new Natural(
      this.graph,
      ["startLow", "startHigh"].map((each) => parameter(each).word),
    );
    return randomWordAfter(
      parameter("key"),
      start,
      this.#once("distance", 2 ** 31 - 1, { kind: "distance" }),
    );
  }

  #once(name: string, hi: number, leaf: Leaf): Natural {
    if (!this.#shared.has(name)) this.#shared.set(name, this.#leaf(name, hi, leaf));
    return this.#shared.get(name)!;
  }

  #leaf(name: string, hi: number, leaf: Leaf): Natural {
    const node = this.graph.input(name, hi);
    this.leaves.set(node, leaf);
    return new Natural(this.graph, [node]);
  }
}

/** A flag has no lanes of its own to look up, so the words that it compares stand for it. */
function wordsBelow(node: Node): Node[] {
  return node.isFlag ? node.args.flatMap(wordsBelow) : [node];
}
