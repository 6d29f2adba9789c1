// The property: any format that a spec can describe gives the reference's bits on every backend.
import { describe } from "vitest";
import { drawFormulas, formulaSpec } from "../blocks/draw-formulas.ts";
import { byKind, testBlocksEverywhere } from "../blocks/scratch.ts";
import { blackwell } from "../cuda/emulator/machine.ts";
import { Dice } from "../support/draw.ts";
import { arm, fastMathArm, fastMathAvx2, fastMathPortable } from "../support/machines.ts";
import { RUNNERS } from "../support/runners.ts";
import { inBatches } from "../support/scratch.ts";

const seed = Number(process.env.NARROWCAST_SEED ?? 1);

for (const [index, entries] of inBatches(drawFormulas(new Dice(seed), 16), 8).entries()) {
  describe(`invented formats, seed ${seed}, batch ${index + 1}`, () => {
    const machines = [
      ...(index === 0 ? [fastMathAvx2, arm] : [fastMathPortable, fastMathArm]),
      blackwell,
    ];
    const suite = testBlocksEverywhere(formulaSpec(entries), undefined, machines);
    if (index === 0) for (const [kind, part] of byKind(suite)) RUNNERS[kind].cuda.testFile(part);
  });
}

const SPELLINGS = `
blocks:
  - name: near_names
    record: { values: 32, bytes: 24 }
    tables: { t_a_b: [1, 2, 3, 5], t_ab: [2, 7, 1, 8], tAb: [3, 1, 4, 1] }
    fields:
      d: f16(bits(0, 0, 16))
      D: bf16(bits(2, 0, 16))
      a_b_c: bits(4, 0, 2)
      a_bc: bits(5, 0, 2)
      aBc: bits(6, 0, 2)
      q_2: bits(8, 4*i, 2)
      q2: bits(8, 4*i + 2, 2)
    value: d * (q2 - t_a_b[a_b_c]) * q2 + D * (t_ab[a_bc] + q_2) * q_2 + tAb[aBc] * d + D
  - name: near_tensors
    tensors:
      weight_g_idx: u2[cols]
      weight_scale_2: f32
      weight_scale2: f16[4]
      B: i8[rows][cols]
      b: u4[rows][cols]
      SCB: bf16[rows]
    value: (B[r][c] - b[r][c]) * weight_scale2[weight_g_idx[c]] * weight_scale_2 * SCB[r]
  - name: near_stores
    tensors: { w_q_4: "i4[rows][cols]", w_s_1: "f16[rows]" }
    fields: { Q: "w_q_4[r][c]", q: "w_s_1[r]" }
    value: Q * q
    quantize: { store: { q: amax(x) / 7, Q: x / q } }
`;

describe("names that differ only in case or underscores", () => {
  testBlocksEverywhere(SPELLINGS, undefined, [arm, blackwell]);
});
