/** Sums up what one format does to several tensors. */
import { misfitOf, type Report } from "./analysis.ts";
import type { Format } from "./formats/format.ts";
import type { Outcome, Survey } from "./measures.ts";

export interface Result {
  readonly report: Report;
  readonly survey: Survey;
  readonly outcome: Outcome;
}

export function sum<Item>(items: readonly Item[], valueOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + valueOf(item), 0);
}

/** For the tensors that suit the format and have been measured. */
export function resultsOf(reports: readonly Report[], format: Format): Result[] {
  return reports.flatMap((report) => {
    const outcome = report.outcomes.get(format);
    return outcome ? [{ report, survey: report.survey!, outcome }] : [];
  });
}

/** A tensor that does not suit the format stays as it is, as it would in a real conversion. */
export function sizesOf(
  reports: readonly Report[],
  format: Format,
): { before: number; after: number } {
  const settled = reports.filter(
    (report) => report.outcomes.has(format) || (report.survey && misfitOf(report, format)),
  );
  return {
    before: sum(settled, ({ weight }) => weight.byteLength),
    after: sum(settled, ({ weight, outcomes }) => outcomes.get(format)?.bytes ?? weight.byteLength),
  };
}

/**
 * Each tensor's noise is taken against its own signal, and counts by its number of values. Summing
 * the powers instead would let one tensor of huge values decide. Tensors that overflow have no
 * such ratio, nor have those of zeros.
 */
export function decibelsOf(results: readonly Result[]): number {
  const rated = results.filter(
    ({ outcome }) => outcome.overflowed === 0 && outcome.error.signal > 0,
  );
  if (rated.length === 0) return worstOf(results)?.outcome.decibels ?? Infinity;
  const noise = sum(
    rated,
    ({ survey, outcome: { error } }) => (survey.finite * error.noise) / error.signal,
  );
  return 10 * Math.log10(sum(rated, ({ survey }) => survey.finite) / noise);
}

/** There is none if every tensor is exact. */
export function worstOf(results: readonly Result[]): Result | undefined {
  let worst: Result | undefined;
  for (const result of results) {
    if (result.outcome.decibels < (worst?.outcome.decibels ?? Infinity)) worst = result;
  }
  return worst;
}
