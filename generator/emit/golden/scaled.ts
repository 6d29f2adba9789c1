/** The golden test of a spec's scaled conversions, and its vectors. */
import type { Conversion, Scaling } from "../../model/conversion.ts";
import { BINARY32 } from "../../model/format.ts";
import { numberOf, scaledInputs, scaledValue } from "../../reference/scaled.ts";
import { hasAmax, SCALING_WORDS } from "../scaled.ts";
import { render } from "../templates.ts";
import { columnsOf } from "./conversions.ts";
import { casesFor, factsOf, type Cases, type ConversionFacts } from "./subjects.ts";
import { goldenFiles, type SuiteWriter } from "./suite.ts";

/**
 * One that rounds most results, and a negative subnormal one. The divisors have reciprocals that
 * round badly, so code that multiplies by those instead misses ties.
 */
const SCALES: Record<Scaling, readonly number[]> = {
  multiply: [Math.fround(0.37), -1.5 * 2 ** -127],
  divide: [7, -61 * 2 ** -133],
};

export interface ScaledFacts extends ConversionFacts {
  readonly original: string;
  readonly form: string;
  readonly scale: number;
}

/** With its scale bound, a scaled conversion is like a plain one that has only codes and arrays. */
export function scaledSubjects(
  conversion: Conversion,
  wasm: boolean,
  scales?: readonly number[],
): { facts: ScaledFacts; cases: Cases }[] {
  const plain = factsOf(conversion, wasm);
  const [from, to] = [plain.from, plain.to].map((side) => ({ ...side, native: false }));
  const trials = (conversion.scaled ?? []).flatMap((scaling) =>
    (scales ?? SCALES[scaling]).map((scale) => ({ scaling, scale })),
  );
  return trials.map(({ scaling, scale }, index) => {
    const { form } = SCALING_WORDS[scaling];
    const inputs = scaledInputs(conversion, scaling, scale);
    const results = inputs.map((code) => scaledValue(conversion, scaling, code, scale));
    const name = `golden_scale${index}_${conversion.name}`;
    return {
      facts: {
        ...plain,
        name,
        original: conversion.name,
        form,
        scale,
        from: from!,
        to: to!,
        widths: [],
      },
      cases: { ...casesFor({ ...conversion, from: BINARY32 }, results), inputs },
    };
  });
}

/** A winner from the middle of the range, among smaller values and those that are not finite. */
export function amaxCase(conversion: Conversion): object {
  const size = (code: bigint): number => Math.abs(numberOf(conversion.from, code));
  const codes = [...scaledInputs(conversion, "multiply", 1)];
  const finite = codes
    .filter((code) => Number.isFinite(size(code)))
    .sort((a, b) => size(a) - size(b));
  const middle = finite.length >> 1;
  const specials = codes.filter((code) => !Number.isFinite(size(code)));
  const losers = [finite[0]!, finite[middle >> 1]!, ...specials.slice(0, 2), ...specials.slice(-2)];
  const { name, from, only } = factsOf(conversion, false);
  return {
    name,
    title: `${name}_amax`,
    only,
    from,
    winner: Number(finite[middle]),
    losers: losers.map(Number),
    amax: size(finite[middle]!),
  };
}

export const scaledTests: SuiteWriter = async (spec, options) => {
  const conversions = spec.conversions.filter(({ scaled }) => scaled);
  if (conversions.length === 0) return [];
  const subjects = conversions.flatMap((conversion) => scaledSubjects(conversion, options.wasm));
  const columns = subjects.flatMap(({ facts, cases }) => columnsOf(facts.name, cases));
  return goldenFiles(spec, options, {
    kind: "scaled",
    what: "scaled conversions",
    path: `test/scaled/${spec.stem}.test.ts`,
    vectors: [`test/scaled/${spec.stem}.txt`, render("golden/vectors", { spec, columns })],
    reader: ["withVectors", "conversions/subject.ts"],
    facts: subjects.map(({ facts }) => JSON.stringify(facts)),
    searches: conversions.filter(hasAmax).map(amaxCase),
  });
};
