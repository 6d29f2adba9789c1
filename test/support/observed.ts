/** Holds every backend to what outside implementations answered. */
import { describe, test } from "vitest";
import { casesFor } from "../../generator/emit/golden/subjects.ts";
import { isStochastic } from "../../generator/model/conversion.ts";
import type { Cases } from "../../templates/golden/support/conversions/subject.ts";
import { inBatches, testEverywhere } from "./scratch.ts";
import { hasSharedData, requiredResult, type Observations } from "./shared.ts";
import { named } from "./specs.ts";

const BATCH_SIZE = 40;

export function testObservations(title: string, load: () => Observations[]): void {
  if (!hasSharedData) return test.skip(`${title} (skipped: ../shared is absent)`, () => {});
  const conversions = load().map((file, index) => ({
    ...named(`${file.cast.from.name}_to_${file.cast.to.name}_case${index}`, file.cast),
    title: file.title,
    cases: () => observedCases(file),
  }));
  for (const [index, batch] of inBatches(conversions, BATCH_SIZE).entries()) {
    describe(`${title}, batch ${index + 1}`, () => void testEverywhere(batch));
  }
}

function observedCases({ cast, read }: Observations): Cases {
  const lines = read();
  const inputs = BigUint64Array.from(lines, ({ input }) => input);
  const observed = BigUint64Array.from(lines, ({ input, random, output }) =>
    requiredResult(cast, input, random, output),
  );
  if (!isStochastic(cast)) return { inputs, results: observed };

  // A line gives the result on one side of its input's threshold; arrays need both.
  const { results, stochastic } = casesFor(cast, inputs);
  const { thresholds, raised } = stochastic!;
  const randoms = lines.map(({ random }) => random);
  for (const [at, random] of randoms.entries()) {
    (random >= thresholds[at]! ? raised : results)[at] = observed[at]!;
  }
  return { inputs, results, stochastic: { thresholds, raised, randoms } };
}
