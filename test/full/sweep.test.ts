import { describe, expect, test } from "vitest";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { judgeOf, referenceJudge } from "../../tools/sweep/expected.ts";
import { planSweep, sweep } from "../../tools/sweep/sweep.ts";
import { runsAll } from "../support/extent.ts";
import { hasSharedData } from "../support/shared.ts";
import { castBetween } from "../support/specs.ts";

const SWEEPS = [
  ["wasm", "ts", ["f16", "e2m3"]],
  ["cuda", "cuda", ["e4m3"]],
  ["wgsl", "wgsl", runsAll ? ["e4m3"] : []],
] as const;

for (const [name, backend, targets] of SWEEPS.filter(([, , targets]) => targets.length > 0)) {
  describeBackend({ name }, `every f32 on ${backend}`, () => {
    test.for(targets)("to %s", async (to) => {
      const { wrongBuckets } = await sweep(planSweep({ to }), backend);
      expect(wrongBuckets).toEqual([]);
    });
  });
}

describe.skipIf(!hasSharedData)("the reference's digests", () => {
  test.for([0x00, 0x33, 0x3f, 0x47, 0x7f, 0xb8, 0xff])("are F16C's in bucket %i", (bucket) => {
    const cast = castBetween("f32", "f16");
    const outside = judgeOf(cast);
    expect(outside.name).toContain("F16C");
    expect(referenceJudge(cast).digest(bucket)).toEqual(outside.digest(bucket));
  });
});

test("a sweep sees a conversion that rounds another way", async () => {
  const { conversion } = planSweep({ to: "e2m1" });
  const { sources } = planSweep({ to: "e2m1", rounding: "nearest-away" });
  const { wrongBuckets } = await sweep({ conversion, sources }, "cuda");
  // They differ only on the ties 0.25, 1.25, 2.5 and 5, of either sign.
  expect(wrongBuckets).toEqual([0x3e, 0x3f, 0x40, 0xbe, 0xbf, 0xc0]);
});
