/** The golden test of a spec's conversions, and its vectors. */
import { pascalCase } from "../../model/names.ts";
import { testInputs } from "../../reference/index.ts";
import { render } from "../templates.ts";
import { compressColumn } from "./columns.ts";
import { casesFor, factsOf, type Cases, type SideFacts } from "./subjects.ts";
import { goldenFiles, type SuiteWriter } from "./suite.ts";

export const conversionTests: SuiteWriter = async (spec, options) => {
  if (spec.conversions.length === 0) return [];
  const columns = spec.conversions.flatMap((conversion, done, all) => {
    options.onProgress?.(done / all.length);
    return columnsOf(conversion.name, casesFor(conversion, testInputs(conversion)));
  });
  // A side is named after how it lies in memory, and stated once.
  const sides = new Map<string, string>();
  const declare = (side: SideFacts): string => {
    sides.set(sideName(side), JSON.stringify(side));
    return sideName(side);
  };
  const facts = spec.conversions.map((conversion) => {
    const { name, from, to, ...rest } = factsOf(conversion, options.wasm);
    return `{ name: "${name}", from: ${declare(from)}, to: ${declare(to)}, ${JSON.stringify(rest).slice(1)}`;
  });
  return goldenFiles(spec, options, {
    kind: "conversions",
    what: "conversions",
    path: `test/${spec.stem}.test.ts`,
    vectors: [`test/vectors/${spec.stem}.txt`, render("golden/vectors", { spec, columns })],
    reader: ["withVectors", "conversions/subject.ts"],
    facts,
    constants: Array.from(sides, ([name, facts]) => ({ name, facts })),
  });
};

function sideName({ bits, stride, unit, native, highFirst, padding }: SideFacts): string {
  if (native) return unit;
  const traits = [
    ...(stride === bits ? [] : [`in${stride}`]),
    ...(highFirst ? ["high_first"] : []),
    ...(padding ? [`padding${padding}`] : []),
  ];
  return `code${bits}${traits.map(pascalCase).join("")}`;
}

export function columnsOf(name: string, cases: Cases): { heading: string; text: string }[] {
  const { inputs, results, stochastic } = cases;
  return Object.entries({ inputs, results, ...stochastic }).map(([column, numbers]) => ({
    heading: `${name} ${column}`,
    text: compressColumn(numbers),
  }));
}
