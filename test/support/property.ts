/** The property: any valid conversion gives the reference's bits on every backend. */
import { join } from "node:path";
import { describe, test } from "vitest";
import { casesFor } from "../../generator/emit/golden/subjects.ts";
import { testInputs } from "../../generator/reference/index.ts";
import { hostProgram } from "../../templates/golden/support/cpp.ts";
import { buildForHost, cudaHost } from "../../templates/golden/support/cuda.ts";
import { describeBackend, testDeviceCompilation } from "../../templates/golden/support/golden.ts";
import { Dice, drawConversion } from "./draw.ts";
import { inBatches, testEverywhere, type Trialled } from "./scratch.ts";
import { specText } from "./specs.ts";

const BATCH_SIZE = 30;
const WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"];

/** NARROWCAST_SEED draws other conversions. A test's title is the spec that reproduces it. */
export function testRandomConversions(defaultSeed: number, count: number): void {
  const seed = Number(process.env["NARROWCAST_SEED"] ?? defaultSeed);
  const dice = new Dice(seed);
  const conversions = Array.from({ length: count }, (_, index): Trialled => {
    const conversion = drawConversion(dice, `drawn${index}`);
    return {
      ...conversion,
      title: specText([conversion]),
      lengths: [dice.between(0, 127), dice.between(128, 600), dice.between(600, 9000)],
      cases: () => casesFor(conversion, testInputs(conversion, { seed: index, randomCount: 1000 })),
    };
  });

  for (const [index, batch] of inBatches(conversions, BATCH_SIZE).entries()) {
    describe(`seed ${seed}, batch ${index + 1}`, () => {
      const suite = testEverywhere(batch);
      describeBackend(cudaHost, "CUDA header", () => {
        test("compiles without a warning", async () => {
          const flags = [...WARNINGS, "-I", join(suite.folder, "cuda")];
          (await buildForHost(hostProgram(suite), flags)).remove();
        });
      });
      if (index % 4 === 0) testDeviceCompilation(suite);
    });
  }
}
