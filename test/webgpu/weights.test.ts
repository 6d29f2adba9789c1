import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { gpuDevice } from "../../templates/golden/support/gpu.ts";
import { bytesOf, symbol } from "../../templates/golden/support/modules.ts";
import { scratchSuite } from "../support/scratch.ts";
import { hasSharedData, readShared, readSharedJson } from "../support/shared.ts";
import { castBetween, named } from "../support/specs.ts";
import { describeOnDawn, importKernels } from "./support.ts";

const EXPECTED = hasSharedData ? readSharedJson("weights/expected.json").conversions : [];

describe.skipIf(!hasSharedData)("real weights", () => {
  describeOnDawn("through WebGPU", () => {
    const suite = scratchSuite(
      EXPECTED.flatMap(({ to, rounding, overflow }) => [
        named(`to_${to}`, castBetween("f32", to, { rounding, overflow })),
        named(`from_${to}`, castBetween(to, "f32")),
      ]),
      { targets: ["wgsl"] },
    );

    test("have digests", () => expect(EXPECTED.length).toBeGreaterThanOrEqual(7));

    test.for(EXPECTED)("to $to and back", async ({ to, encoded, decoded }) => {
      const file = readShared("weights/silero_vad_16k.safetensors");
      const data = Uint8Array.from(file.subarray(8 + Number(file.readBigUInt64LE(0))));
      const weights = new Float32Array(data.buffer);
      const [device, kernels] = [await gpuDevice(), await importKernels(suite)];
      const convert = (name, src) =>
        kernels[symbol({ name }, "OnGpu")](device, src, { count: weights.length });
      const digest = (array) => createHash("sha256").update(bytesOf(array)).digest("hex");

      const codes = await convert(`to_${to}`, weights);
      expect(digest(codes)).toBe(encoded);
      expect(digest(await convert(`from_${to}`, codes))).toBe(decoded);
    });
  });
});
