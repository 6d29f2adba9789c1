/**
 * A decoded NaN must have the canonical bits. Where only a run's scale can make one, the steps pay
 * nothing for that: the scales are watched, and a second pass mends the values if any was not finite.
 */
import { floatMagnitude, INFINITY } from "../../algorithms/binary32.ts";
import type { Linear } from "../../ir/linear.ts";
import type { Natural } from "../../ir/natural.ts";
import type { Buffer } from "../../ir/node.ts";
import type { Evaluator } from "../../kernels/evaluate.ts";
import { exactnessOf, withCanonicalNan } from "../../kernels/floats.ts";
import type { BlockKernel } from "../../kernels/frame.ts";
import { largestOf } from "../../kernels/reduce.ts";
import type { Variance } from "../../kernels/runs.ts";
import { boundsOf } from "../../model/formula/bounds.ts";
import type { Formula } from "../../model/formula/formula.ts";
import { memoised, type Term } from "../../model/formula/term.ts";

/** The worst that a float can be. */
const [FINITE, INFINITE, INVALID] = [0, 1, 2];

/** Floats that a run shares, such that no value is NaN while they are finite. Gives nothing if there are none such. */
export function scalesToWatch(formula: Formula, varies: Variance): Term[] | undefined {
  const exactness = exactnessOf(boundsOf(formula));
  const watched: Term[] = [];
  const worstOf = memoised((term, of): number => {
    if (term.op === "step") return INVALID;
    if (!exactness(term).isSpecial) return FINITE;
    if (!varies(term)) {
      watched.push(term);
      return FINITE;
    }
    const [a, b] = term.args.filter(({ type }) => type === "float").map(of) as [number, number];
    switch (term.op) {
      case "abs":
      case "negate":
        return a;
      case "when":
        return Math.max(a, b);
      case "*":
        return a + b === FINITE ? INFINITE : INVALID;
      case "+":
      case "-":
        return a + b <= INFINITE ? INFINITE : INVALID;
      default:
        return INVALID;
    }
  });
  return worstOf(formula.value) < INVALID ? watched : undefined;
}

export function largestScale(at: Evaluator, scales: readonly Term[]): Natural {
  const sizes = scales.map((scale) => floatMagnitude(at.word(scale)));
  return sizes.reduce((a, b) => a.max(b)).named("scaleSize");
}

/** `largest` has the largest magnitudes that the scales reached. */
export function mendNans(kernel: BlockKernel, largest: Buffer, count: Linear): void {
  const worst = largestOf(kernel, "worst", largest.length!, (lane) => kernel.load(largest, lane));
  kernel.when(worst.reaches(INFINITY), () =>
    kernel.loop("at", count, (at) =>
      kernel.store(
        kernel.values,
        at,
        withCanonicalNan(kernel.load(kernel.values, at).named("value")),
      ),
    ),
  );
}
