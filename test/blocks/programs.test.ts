import { expect, test } from "vitest";
import { blockInputs, storedBlocks } from "../../generator/reference/block-inputs.ts";
import { dequantizeBlock, quantizeBlock } from "../../generator/reference/blocks.ts";
import { builtInShorthands, drawBlocks } from "./draw.ts";
import { interpret, METHODS } from "./interpret.ts";

const TENSOR_SCALE = Math.fround(0.0127);

const { blocks } = drawBlocks(Number(process.env.NARROWCAST_SEED ?? 1), 40);

test.each([...builtInShorthands(), ...blocks])("$name matches the reference", (whole) => {
  const block = { ...whole, size: 8 };
  const inputs = [...blockInputs(block)];
  for (const run of METHODS.map((method) => interpret(block, method))) {
    for (let start = 0; start < inputs.length; start += block.size) {
      const values = inputs.slice(start, start + block.size);
      const expected = quantizeBlock(block, values, { tensorScale: TENSOR_SCALE });
      expect({ whole, values, ...run.quantize(values, TENSOR_SCALE) }).toEqual({
        whole,
        values,
        ...expected,
      });
    }
    for (const codes of storedBlocks(block)) {
      expect({ whole, codes, values: run.dequantize(codes, TENSOR_SCALE) }).toEqual({
        whole,
        codes,
        values: dequantizeBlock(block, codes, TENSOR_SCALE),
      });
    }
  }
});
