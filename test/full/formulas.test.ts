// The property: any format that a spec can describe gives the reference's bits on every backend.
import { describe } from "vitest";
import { drawFormulas, formulaSpec } from "../blocks/draw-formulas.ts";
import { byKind, testBlocksEverywhere } from "../blocks/scratch.ts";
import { blackwell } from "../cuda/emulator/machine.ts";
import { Dice } from "../support/draw.ts";
import { fastMathAvx2, sanitizedF16c } from "../support/machines.ts";
import { RUNNERS } from "../support/runners.ts";
import { inBatches } from "../support/scratch.ts";

const seed = Number(process.env.NARROWCAST_SEED ?? 1);

for (const [index, entries] of inBatches(drawFormulas(new Dice(seed), 16), 8).entries()) {
  describe(`invented formats, seed ${seed}, batch ${index + 1}`, () => {
    const machines = [index === 0 ? fastMathAvx2 : sanitizedF16c, blackwell];
    const suite = testBlocksEverywhere(formulaSpec(entries), undefined, machines);
    if (index === 0) for (const [kind, part] of byKind(suite)) RUNNERS[kind].cuda.testFile(part);
  });
}
