import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { bytesOf, importFresh, symbol } from "../../templates/golden/support/modules.ts";
import { watchWebAssembly, withWebAssembly } from "../../templates/golden/support/webassembly.ts";
import { scratchSuite } from "../support/scratch.ts";
import { hasSharedData, readSharedJson, readWeights } from "../support/shared.ts";
import { castBetween, named } from "../support/specs.ts";

const FORMATS = ["f16", "bf16", "e4m3", "e5m2", "e3m2", "e2m3", "e2m1"];

describe.skipIf(!hasSharedData)("real weights, through WebAssembly", () => {
  const suite = scratchSuite(
    FORMATS.flatMap((format) => [
      named(`to_${format}`, castBetween("f32", format, { overflow: "saturate" })),
      named(`from_${format}`, castBetween(format, "f32")),
    ]),
    { targets: ["ts"] },
  );

  test.for(FORMATS)("to %s and back", async (format) => {
    const exports = await importFresh(suite);
    const weights = readWeights();
    const convert = (name, src) => {
      const watch = watchWebAssembly();
      const array = exports[symbol({ name }, "Array")];
      const dst = withWebAssembly(watch.api, () =>
        array(src, undefined, { count: weights.length }),
      );
      expect(watch.calls).toBeGreaterThan(0);
      return dst;
    };
    const digest = (array) => createHash("sha256").update(bytesOf(array)).digest("hex");

    const encoded = convert(`to_${format}`, weights);
    const decoded = convert(`from_${format}`, encoded);
    const { conversions } = readSharedJson("weights/expected.json");
    expect(weights.length).toBe(309_633);
    expect(conversions.find(({ to }) => to === format)).toMatchObject({
      encoded: digest(encoded),
      decoded: digest(decoded),
    });
  });
});
