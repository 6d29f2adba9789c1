/** The comment above a reader: what it takes, and where its results may differ from a bulk converter's. */
import { exactnessOf, isExactAndNormal } from "../../kernels/floats.ts";
import { BINARY32, precisionOf } from "../../model/format.ts";
import { boundsOf } from "../../model/formula/bounds.ts";
import { isRecord, RUN, type Formula } from "../../model/formula/formula.ts";
import { withPlainValue } from "../../model/formula/shorthand.ts";
import { termsOf, type Term } from "../../model/formula/term.ts";

const OPERATION_NAMES: Record<string, string> = {
  "*": "product",
  "+": "sum",
  "-": "difference",
  "/": "quotient",
};

/** The float operations whose results f32 may not hold, and whether any float may leave its normal range. */
export function inexactnessOf(given: Formula): { rounded: Term[]; leavesRange: boolean } {
  const formula = withPlainValue(given);
  const exactness = exactnessOf(boundsOf(formula));
  const floats = termsOf([formula.value]).filter(
    ({ type, op }) => type === "float" && op !== "step",
  );
  return {
    rounded: floats.filter(
      (term) => term.op in OPERATION_NAMES && exactness(term).precision > precisionOf(BINARY32),
    ),
    leavesRange: floats.some((term) => !isExactAndNormal({ ...exactness(term), precision: 1 })),
  };
}

function shaderPromise(formula: Formula): string[] {
  const { rounded, leavesRange } = inexactnessOf(formula);
  const names = rounded.map(
    ({ op, name }) => `the ${OPERATION_NAMES[op]}${name ? ` ${name}` : ""}`,
  );
  const list = new Intl.ListFormat("en").format(names);
  const quotients = rounded.some(({ op }) => op === "/") ? ", or 2.5 for a quotient" : "";
  return [
    rounded.length === 0
      ? "Results: no operation rounds, so every GPU gives the bulk converter's values."
      : `Results: a GPU may round ${list} either way, or fuse ${rounded.length > 1 ? "them, so each" : "it, so it"} may be off by one unit in its last place${quotients}. All else is exact.`,
    `Edges:   a zero may have either sign, and an infinite or NaN field gives any value.${leavesRange ? " So does an overflow, and a subnormal f32 may count as zero." : ""}`,
  ];
}

export function readerContract(formula: Formula, target: "cuda" | "wgsl"): string {
  const where = isRecord(formula)
    ? `Values ${RUN} * run to ${RUN} * run + ${RUN - 1} of ${formula.name}, whose blocks must exist.`
    : `Columns ${RUN} * run to ${RUN} * run + ${RUN - 1} of row r of ${formula.name}. Those past the row's end are 0. It is fast only if cols is a multiple of ${RUN}.`;
  const promise =
    target === "wgsl"
      ? shaderPromise(formula)
      : [
          "Input:   each tensor starts at a multiple of 16 bytes.",
          "Results: the bulk converter's bits in the default float state, but a NaN may be any NaN.",
        ];
  return [where, "", ...promise].join("\n");
}
