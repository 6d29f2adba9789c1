/** Writes the golden tests of a spec's types. */
import type { NumberType } from "../../model/type.ts";
import { render } from "../templates.ts";
import { compressColumn } from "./columns.ts";
import { sideFacts } from "./subjects.ts";
import { goldenFiles, type SuiteWriter } from "./suite.ts";
import { typeCases } from "./type-cases.ts";

function columnsOf(type: NumberType): { heading: string; text: string }[] {
  const columns = new Map<string, BigUint64Array>();
  for (const { operation, source, inputs, addends, results } of typeCases(type)) {
    columns.set(source, inputs);
    if (addends) columns.set(`${source} addends`, addends);
    columns.set(`${operation} of ${source}`, results);
  }
  return Array.from(columns, ([heading, numbers]) => ({
    heading: `${type.name} ${heading}`,
    text: compressColumn(numbers),
  }));
}

export const typeTests: SuiteWriter = async (spec, options) => {
  const { types, stem } = spec;
  if (types.length === 0) return [];
  const vectors = render("golden/type-vectors", { spec, columns: types.flatMap(columnsOf) });
  return goldenFiles(spec, options, {
    kind: "types",
    what: "types and their packed arrays",
    path: `test/types/${stem}.test.ts`,
    vectors: [`test/types/${stem}.txt`, vectors],
    reader: ["withOperations", "types/vectors.ts"],
    facts: types.map(({ name, format, packing, renamed }) =>
      JSON.stringify({ name, side: sideFacts(format, packing), renamed }),
    ),
  });
};
