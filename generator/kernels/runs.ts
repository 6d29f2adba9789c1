/** Finds what the values of a run share, and so how long a run should be. */
import { Graph } from "../ir/graph.ts";
import { linear, type Linear } from "../ir/linear.ts";
import { input, Natural } from "../ir/natural.ts";
import { dependenceOn } from "../ir/program.ts";
import type { Formula } from "../model/formula/formula.ts";
import { memoised, needsData, termsOf, type Term } from "../model/formula/term.ts";
import { Evaluator } from "./evaluate.ts";
import { variablesAt, type Place } from "./frame.ts";

/** A matrix's runs are tried at these lengths, and at those that its formula divides by. */
const USUAL_LENGTHS = [1, 2, 4, 8, 16, 32, 64, 128];
const LONGEST_RUN = 1024;

/** Evaluates what needs no data, at places that are not yet known. */
export class Probe {
  readonly graph = new Graph();
  readonly #formula: Formula;
  readonly #shape;

  constructor(formula: Formula) {
    const { extent } = formula;
    this.#formula = formula;
    this.#shape =
      typeof extent === "number"
        ? undefined
        : { rows: this.unknown(extent.side).plus(1), cols: this.unknown(extent.side).plus(1) };
  }

  /** A number below `count`. */
  unknown(count: number): Linear {
    return linear(
      this.graph,
      count > 1 ? new Natural(this.graph, [this.graph.input("unknown", count - 1)]) : 0,
    );
  }

  /** The record or row, and the run within it. */
  anyRun(length: number): Place {
    const { extent, isOneLine } = this.#formula;
    const line = typeof extent === "number" ? extent : isOneLine ? extent.values : extent.side;
    const inner = this.unknown(Math.ceil(line / length)).times(length);
    return { outer: linear(this.graph, input(this.graph, "outer", 24)), inner };
  }

  at(place: Place): Evaluator {
    const method = { strategy: "integer", multiplies: true } as const;
    return new Evaluator({
      graph: this.graph,
      formula: this.#formula,
      method,
      ...variablesAt(this.#formula, place, this.#shape),
    });
  }
}

export type Variance = (term: Term) => boolean;

/** Gives a test of whether a term can differ between values that `lane` tells apart. */
export function varianceWith(at: Evaluator, lane: Linear): Variance {
  const dependsOnLane = dependenceOn((node) => lane.multiples.has(node));
  return memoised((term, varies): boolean => {
    if (term.op === "variable" && (term.variable === "x" || term.variable === "random"))
      return true;
    if (term.type === "float" || needsData([term])) return term.args.some(varies);
    return [...at.integer(term).multiples.keys()].some(dependsOnLane);
  });
}

export function varianceWithin(formula: Formula, length: number): Variance {
  const probe = new Probe(formula);
  const { outer, inner } = probe.anyRun(length);
  const lane = probe.unknown(length);
  return varianceWith(probe.at({ outer, inner: inner.plus(lane) }), lane);
}

export function divisorsOf(number: number): number[] {
  return Array.from({ length: Math.min(number, LONGEST_RUN) }, (_, at) => at + 1).filter(
    (each) => number % each === 0,
  );
}

export function runLengths({ extent, value }: Formula): number[] {
  if (typeof extent === "number") return divisorsOf(extent);
  const divisors = termsOf([value]).flatMap(({ op, args }) =>
    op === "/" && args[1]!.op === "constant" ? args[1]!.value : [],
  );
  return [
    ...new Set([...USUAL_LENGTHS, ...divisors.filter(Number.isInteger).flatMap(divisorsOf)]),
  ].sort((a, b) => a - b);
}

/** The length at which a value costs least, when what a run shares is paid for once. */
export function bestRunLength(
  formula: Formula,
  lengths: readonly number[],
  weightOf: (term: Term) => number,
  root = formula.value,
): number {
  const terms = termsOf([root]).filter(({ args }) => args.length > 0);
  const costs = lengths.map((length) => {
    const varies = varianceWithin(formula, length);
    return terms.reduce(
      (sum, term) => sum + weightOf(term) / (varies(term) ? 1 : length),
      2 / length,
    );
  });
  return lengths[costs.indexOf(Math.min(...costs))]!;
}
