// What torchao, gfloat and gguf-py answered, on every backend.
import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { storeBlocks } from "../../generator/reference/blocks.ts";
import { bytesOf, importFresh, symbol } from "../../templates/golden/support/modules.ts";
import { testBlocksEverywhere } from "../blocks/scratch.ts";
import { fromHex, hasSharedData, readSharedJson, readWeights } from "../support/shared.ts";

const POWER_RULES = ["floor", "round-up", "ceil", "even"];

const nameOf = (file) => file.replace(".json", "").replaceAll("-", "_");
const codes = (text) => text.split(" ").map(fromHex);
const floats = (text) => Uint32Array.from(codes(text), Number);

/** The outside data leaves a NaN's bits open; ours are documented. */
const withOurNan = (bits) => ((bits & 0x7fffffff) > 0x7f800000 ? 0x7fffffff : bits);

/** Runs of cases that share a tensor scale become one array. */
function observedCases(block, file) {
  const binding = readSharedJson(`conformance/blocks/${file}`).cases.filter(
    ({ check }) => check !== "oracle-specific",
  );
  expect(binding.length).toBeGreaterThan(20);
  return [...new Set(binding.map((each) => each.tensor_scale))].flatMap((scaleBits) => {
    const cases = binding.filter((each) => each.tensor_scale === scaleBits);
    const joined = (key) => floats(cases.map((each) => each[key]).join(" "));
    const stored = cases[0].bytes
      ? [Uint8Array.from(Buffer.from(cases.map(({ bytes }) => bytes).join(""), "hex"))]
      : storeBlocks(
          block,
          cases.map((each) => ({ scale: fromHex(each.scale), elements: codes(each.elements) })),
        );
    const tensorScale = new Float32Array(floats(scaleBits ?? "3f800000").buffer)[0];
    const shared = {
      format: "f32",
      count: cases.length * block.size,
      stored,
      ...(block.scaleRule === "two-level" && { tensorScale }),
    };
    return [
      { ...shared, direction: "quantize", values: bytesOf(joined("input")) },
      {
        ...shared,
        direction: "dequantize",
        values: bytesOf(joined("dequantized").map(withOurNan)),
      },
    ];
  });
}

describe.skipIf(!hasSharedData)("blocks of outside implementations", () => {
  const index = hasSharedData ? readSharedJson("conformance/blocks/index.json") : [];
  const blocks = index.map(({ file, format, scale_rule: rule }) => ({
    extends: format,
    name: nameOf(file),
    ...(POWER_RULES.includes(rule) && { scaleRule: rule }),
  }));
  testBlocksEverywhere(JSON.stringify({ blocks: blocks.length ? blocks : ["mxfp4"] }), (block) =>
    observedCases(block, index.find(({ file }) => nameOf(file) === block.name).file),
  );
});

describe.skipIf(!hasSharedData)("real weights in blocks", () => {
  const NAMES = ["gguf_q8_0", "gguf_q4_0", "gguf_mxfp4", "mxfp8_e4m3", "mxfp4"];
  const digest = (array) => createHash("sha256").update(bytesOf(array)).digest("hex");
  const verified = new Map();

  // The outside data has only digests. Bytes that match them are what every backend must give.
  describe("digests", () => {
    test.for(NAMES)("%s", async (name) => {
      const exports = await importFresh(suite);
      const weights = readWeights().subarray(0, 309_632);
      const result = exports[symbol({ name }, "Quantize")](weights);
      const decoded = exports[symbol({ name }, "Dequantize")](result);
      const arrays = result instanceof Uint8Array ? { bytes: result } : result;
      const digests = Object.entries({ ...arrays, decoded }).map(([key, array]) => [
        key,
        digest(array),
      ]);
      const { blocks } = readSharedJson("weights/expected.json");
      expect(blocks.find(({ format }) => format === name)).toMatchObject(
        Object.fromEntries(digests),
      );

      const shared = { format: "f32", count: weights.length, stored: Object.values(arrays) };
      verified.set(name, [
        { ...shared, direction: "quantize", values: bytesOf(weights) },
        { ...shared, direction: "dequantize", values: bytesOf(decoded) },
      ]);
    });
  });
  const suite = testBlocksEverywhere(JSON.stringify({ blocks: NAMES }), ({ name }) =>
    verified.get(name),
  );
});
