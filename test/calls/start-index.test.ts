/** `startIndex` reaches 2^64, in files that have no BigInt to split it with. */
import { beforeAll, describe, expect, test } from "vitest";
import { randomWord } from "../../generator/reference/random.ts";
import { importFresh } from "../../templates/golden/support/modules.ts";
import { gpuDevice } from "../../templates/golden/support/gpu.ts";
import { scratchSuite } from "../support/scratch.ts";
import { castBetween, named } from "../support/specs.ts";
import { describeOnDawn, importKernels } from "../webgpu/support.ts";

const STARTS = [
  ...[0, 2 ** 32 - 70, 2 ** 32, Number.MAX_SAFE_INTEGER],
  ...[0n, 0xabcn, 2n ** 32n - 70n, 2n ** 32n, 0xfedc_ba98_0000_0012n, 2n ** 64n - 1n],
];
const [SEED, SRC] = [7, new Float32Array(150).fill(0.5)];

describe("startIndex", () => {
  const cast = castBetween("f32", "i8", { rounding: "stochastic", randomBits: 32 });
  const suite = scratchSuite([named("dither", cast)], { targets: ["ts", "wgsl"] });
  let generated;
  beforeAll(async () => void (generated = await importFresh(suite)));

  const expected = (start) =>
    Int8Array.from(SRC, (value, at) =>
      generated.dither(value, randomWord(SEED, BigInt.asUintN(64, BigInt(start) + BigInt(at)))),
    );

  test.for(STARTS)("%s gives the reference's words", (startIndex) => {
    const results = generated.ditherArray(SRC, undefined, { seed: SEED, startIndex });
    expect(results).toEqual(expected(startIndex));
  });

  test.for([-1, -1n, 0.5, NaN, 2 ** 53, 2n ** 64n, "1", null])("%o is refused", (startIndex) => {
    expect(() => generated.ditherArray(SRC, undefined, { startIndex })).toThrow(/^startIndex must/);
  });

  describeOnDawn("in a kernel", () => {
    test.for(STARTS)("%s gives them too", async (startIndex) => {
      const { ditherOnGpu } = await importKernels(suite);
      const results = await ditherOnGpu(await gpuDevice(), SRC, { seed: SEED, startIndex });
      expect(results).toEqual(expected(startIndex));
    });
  });
});
