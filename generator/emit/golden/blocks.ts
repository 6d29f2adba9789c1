/** The golden tests of a spec's record and matrix formats, and their vectors. */
import {
  BLOCK_FORMS,
  hasForm,
  isRecord,
  recordBytes,
  shorthandOf,
  type Formula,
} from "../../model/formula/formula.ts";
import { formulaOf, type BlockEntry } from "../../model/formula/shorthand.ts";
import type { Spec } from "../../model/spec.ts";
import { render } from "../templates.ts";
import { matrixCases, recordCases } from "./formula-cases.ts";
import { withLeeways } from "./leeway.ts";
import { rowCases } from "./row-cases.ts";
import { shorthandCases, shorthandFacts } from "./shorthand-cases.ts";
import type { StoredCase } from "./stored.ts";
import { goldenFiles, type GoldenTest, type SuiteWriter } from "./suite.ts";

/** What the runners in templates/golden/support are told about a format. */
export function blockFacts(entry: BlockEntry, wasm: boolean): object {
  const formula = formulaOf(entry);
  const { name, tensors } = formula;
  const block = shorthandOf(formula);
  const only = BLOCK_FORMS.filter((form) => hasForm(formula, form));
  const layout = !isRecord(formula)
    ? { keys: tensors.map(({ key }) => key) }
    : block
      ? shorthandFacts(block)
      : {
          size: formula.extent,
          scaleBytes: 0,
          elementBytes: recordBytes(tensors[0]!),
          interleaved: true,
        };
  return {
    name,
    ...layout,
    ...(wasm && { wasm }),
    ...(only.length < BLOCK_FORMS.length && { only }),
  };
}

function casesOf(formula: Formula): StoredCase[] {
  if (formula.rowsOf) return rowCases(formula.rowsOf);
  const block = shorthandOf(formula);
  if (block) return shorthandCases(block);
  return isRecord(formula) ? recordCases(formula) : matrixCases(formula);
}

export function blockCases(entry: BlockEntry): StoredCase[] {
  const formula = formulaOf(entry);
  const isRead = hasForm(formula, "reader");
  const cases = casesOf(formula).filter(
    ({ direction }) => hasForm(formula, direction) || (direction === "dequantize" && isRead),
  );
  return isRead ? withLeeways(formula, cases) : cases;
}

/** JSON with the bytes in base64, and a case to a line. */
function vectorsOf(entries: readonly BlockEntry[], spec: Spec): string {
  const asText = (_: string, value: unknown): unknown =>
    value instanceof Uint8Array ? Buffer.from(value).toString("base64") : value;
  const lists = entries.map((entry) => {
    const lines = blockCases(entry).map((each) => `    ${JSON.stringify(each, asText)}`);
    return `  "${entry.name}": [\n${lines.join(",\n")}\n  ]`;
  });
  const comment = JSON.stringify(render("header", { spec }).trim().replaceAll("\n", " "));
  return `{\n  "$comment": ${comment},\n${lists.join(",\n")}\n}\n`;
}

function testsOf(
  areRecords: boolean,
  test: Pick<GoldenTest, "kind" | "what" | "reader">,
): SuiteWriter {
  return async (spec, options) => {
    const entries = spec.blocks.filter((entry) => isRecord(formulaOf(entry)) === areRecords);
    if (entries.length === 0) return [];
    const stem = `test/${test.kind}/${spec.stem}`;
    return goldenFiles(spec, options, {
      ...test,
      path: `${stem}.test.ts`,
      vectors: [`${stem}.json`, vectorsOf(entries, spec)],
      facts: entries.map((entry) => JSON.stringify(blockFacts(entry, options.wasm))),
    });
  };
}

export const blockTests = testsOf(true, {
  kind: "blocks",
  what: "record formats",
  reader: ["withBlockCases", "blocks/subject.ts"],
});

export const matrixTests = testsOf(false, {
  kind: "matrices",
  what: "matrix formats",
  reader: ["withMatrixCases", "matrices/subject.ts"],
});
