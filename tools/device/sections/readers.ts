/** Describes a spec's readers to program/readers.cu, which holds their check. */
import { floatBits } from "../../../generator/algorithms/binary32.ts";
import { blockCases } from "../../../generator/emit/golden/blocks.ts";
import type { StoredCase } from "../../../generator/emit/golden/stored.ts";
import {
  BFLOAT16,
  BINARY16,
  BINARY32,
  codeBits,
  infinityMagnitude,
} from "../../../generator/model/format.ts";
import type { FloatFormat } from "../../../generator/model/format.ts";
import {
  hasForm,
  isRecord,
  RUN,
  takesTensorScale,
  type Formula,
} from "../../../generator/model/formula/formula.ts";
import { formulaOf } from "../../../generator/model/formula/shorthand.ts";
import { numbers, sized, sourceFile, type Files, type Section } from "../section.ts";

type Case = StoredCase &
  Partial<Record<"count" | "rows" | "cols" | "firstRow" | "tensorScale", number>>;

/** The shape, the first row and the tensor scale; then the values and each tensor. */
function record(known: Case, format: FloatFormat): Uint8Array[] {
  const {
    count = 0,
    rows = 1,
    cols = count - (count % RUN),
    firstRow = 0,
    tensorScale = 1,
  } = known;
  const values = known.cols
    ? known.values
    : known.values.subarray(0, (cols * codeBits(format)) / 8);
  if (values.length === 0) return [];
  const head = numbers(rows, cols, firstRow, Number(floatBits(tensorScale)));
  return [head, ...[values, ...known.stored].flatMap(sized)];
}

function subject(formula: Formula, format: FloatFormat, name: string): string {
  const args = [
    ...formula.tensors.map((_, at) => `job.tensors[${at}]`),
    isRecord(formula) ? "run" : "row, run, job.rows, job.cols",
    ...(takesTensorScale(formula) ? ["job.tensor_scale"] : []),
  ];
  const facts = [codeBits(format) / 8, formula.tensors.length, infinityMagnitude(format)];
  return `struct ${name}_reading {
  static ANYWHERE auto run(const ReaderJob& job, unsigned${isRecord(formula) ? "" : " row"}, unsigned run) {
    return narrowcast::${name}(${args.join(", ")});
  }
};
const bool ${name}_added = add_reader({"${name}", ${facts.join(", ")}, read_each<${name}_reading>});
`;
}

export const readerSection: Section = (spec) => {
  const files: Files = new Map();
  const subjects = spec.blocks.map(formulaOf).flatMap((formula) => {
    const cases = hasForm(formula, "reader") ? (blockCases(formula) as Case[]) : [];
    return [BINARY32, BINARY16, BFLOAT16].flatMap((format) => {
      const name = `${formula.name}_read_x32${format === BINARY32 ? "" : `_${format.name}`}`;
      const own = cases.filter(
        (each) => each.direction === "dequantize" && each.format === format.name,
      );
      const data = own.flatMap((each) => record(each, format));
      if (data.length === 0) return [];
      files.set(`data/${name}.runs`, Buffer.concat(data));
      return subject(formula, format, name);
    });
  });
  const includes = ["readers.cuh", `cuda/${spec.stem}.cuh`].map((path) => `#include "${path}"`);
  if (subjects.length > 0) files.set(`src/readers-${spec.stem}.cu`, sourceFile(includes, subjects));
  return files;
};
