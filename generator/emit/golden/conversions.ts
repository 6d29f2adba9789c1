/** The golden test of a spec's conversions, and its vectors. */
import { pascalCase } from "../../model/names.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { testInputs } from "../../reference/index.ts";
import { formatTypeScript } from "../format.ts";
import { render } from "../templates.ts";
import { compressColumn } from "./columns.ts";
import { casesFor, factsOf, type Cases, type SideFacts } from "./subjects.ts";
import { suiteContext, type SuiteWriter } from "./suite.ts";

export const conversionTests: SuiteWriter = async (spec, options) => {
  if (spec.conversions.length === 0) return [];
  const columns = spec.conversions.flatMap((conversion, done, all) => {
    options.onProgress?.(done / all.length);
    return columnsOf(conversion.name, casesFor(conversion, testInputs(conversion)));
  });
  const vectors = render("golden/vectors", { fileName: spec.fileName, columns });
  return [
    [`test/${spec.stem}.test.ts`, await formatTypeScript(testFile(spec, options))],
    [`test/vectors/${spec.stem}.txt`, vectors],
  ];
};

function testFile(spec: Spec, options: EmitOptions): string {
  // A side is named after how it lies in memory, and stated once.
  const sides = new Map<string, string>();
  const declare = (side: SideFacts): string => {
    sides.set(sideName(side), JSON.stringify(side));
    return sideName(side);
  };
  const conversions = spec.conversions.map((conversion) => {
    const { name, from, to, ...rest } = factsOf(conversion, options.wasm);
    return { name, from: declare(from), to: declare(to), rest: JSON.stringify(rest).slice(1, -1) };
  });
  return render("golden/test", {
    ...suiteContext(spec, options),
    sides: Array.from(sides, ([name, facts]) => ({ name, facts })),
    conversions,
  });
}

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
