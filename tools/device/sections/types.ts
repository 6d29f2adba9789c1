/** Describes a spec's types to program/types.cuh, which holds their checks. */
import { typeCases, type OperationCases } from "../../../generator/emit/golden/type-cases.ts";
import { bitLength } from "../../../generator/model/format.ts";
import { operandCount } from "../../../templates/golden/support/types/subject.ts";
import { switchOver } from "../../../templates/golden/support/types/cpp.ts";
import {
  includeBoth,
  SOFTWARE_NAMESPACE,
  sourceFile,
  type Files,
  type Section,
} from "../section.ts";

/** Little-endian, in as few whole bytes as hold the largest. */
function narrowed(numbers: BigUint64Array): Uint8Array {
  const width = Math.ceil(bitLength(numbers.reduce((all, each) => all | each, 1n)) / 8);
  return new Uint8Array(numbers.buffer).filter((_, at) => at % 8 < width);
}

function subject(name: string, cases: readonly OperationCases[]): string {
  const operations = cases.map(({ operation, source }) => {
    return `{"${operation}", "${source}", ${operandCount(operation)}}`;
  });
  return `template <typename Number>
struct ${name}_ops {
  using T = Number;
  static ANYWHERE u64 apply(unsigned operation, u64 input, T a, T b, T c) {
${switchOver(cases.map(({ operation }) => operation))}
  }
};
const bool ${name}_added =
    add_type<${name}_ops<narrowcast::${name}_t>, ${name}_ops<${SOFTWARE_NAMESPACE}::${name}_t>, narrowcast::packed_ref>(
        "${name}", {${operations.join(", ")}});
`;
}

export const typeSection: Section = (spec) => {
  const files: Files = new Map();
  if (spec.types.length === 0) return files;
  const subjects = spec.types.map((type) => {
    const cases = typeCases(type);
    for (const { operation, source, inputs, addends, results } of cases) {
      files.set(`data/${type.name}.on_${source}`, new Uint8Array(inputs.buffer));
      if (addends) files.set(`data/${type.name}.addends`, new Uint8Array(addends.buffer));
      files.set(`data/${type.name}.${operation}`, narrowed(results));
    }
    return subject(type.name, cases);
  });
  const includes = [`#include "types.cuh"`, includeBoth(spec)];
  return files.set(`src/types-${spec.stem}.cu`, sourceFile(includes, subjects));
};
