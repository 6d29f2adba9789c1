/** Writes the golden tests of a spec's types. */
import type { EmitOptions, Spec } from "../../model/spec.ts";
import type { NumberType } from "../../model/type.ts";
import { formatTypeScript } from "../format.ts";
import { render } from "../templates.ts";
import { compressColumn } from "./columns.ts";
import { sideFacts } from "./subjects.ts";
import { supportFiles } from "./support.ts";
import { typeCases } from "./type-cases.ts";

function columnsOf(type: NumberType): { heading: string; text: string }[] {
  const columns = new Map<string, BigUint64Array>();
  for (const { operation, source, inputs, results } of typeCases(type)) {
    columns.set(source, inputs).set(`${operation} of ${source}`, results);
  }
  return Array.from(columns, ([heading, numbers]) => ({
    heading: `${type.name} ${heading}`,
    text: compressColumn(numbers),
  }));
}

export async function emitTypeTests(
  { types, stem, fileName }: Spec,
  { targets, cudaNamespace, wgslPrefix, onProgress }: EmitOptions,
): Promise<Map<string, string>> {
  if (types.length === 0) return new Map();
  const columns = types.flatMap((type, done) => {
    onProgress?.(done / types.length);
    return columnsOf(type);
  });
  const test = render("golden/types", {
    fileName,
    stem: JSON.stringify(stem),
    cudaNamespace,
    wgslPrefix,
    targets: JSON.stringify(targets),
    types: types.map(({ name, format, packing }) =>
      JSON.stringify({ name, side: sideFacts(format, packing) }),
    ),
  });
  return new Map([
    [`test/types/${stem}.test.ts`, await formatTypeScript(test)],
    [`test/types/${stem}.txt`, render("golden/type-vectors", { fileName, columns })],
    ...(await supportFiles("types/")),
  ]);
}
