import { describe, expect, test } from "vitest";
import { referenceCast } from "../../generator/reference/index.ts";
import { hasSharedData, reportedFaults, requiredResult, vectorFiles } from "../support/shared.ts";

describe.skipIf(!hasSharedData)("the reference agrees with outside implementations", () => {
  test.for([
    ["vectors", () => vectorFiles("vectors")],
    ["P3109 value tables", () => vectorFiles("p3109")],
    ["stochastic vectors", () => vectorFiles("stochastic")],
    ["reported faults", reportedFaults],
  ] as const)("%s", ([, load]) => {
    const files = load();
    const disagreements = files.flatMap(({ title, cast, read }) =>
      read()
        .filter(
          ({ input, random, output }) =>
            referenceCast(cast, input, random) !== requiredResult(cast, input, random, output),
        )
        .slice(0, 1)
        .map(({ input, output }) => `${title}: ${input.toString(16)} is ${output.toString(16)}`),
    );
    expect(files.length).toBeGreaterThan(0);
    expect(disagreements).toEqual([]);
  });
});
