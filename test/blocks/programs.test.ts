// Interprets the block programs, which also checks every bound that their folding relied on.
import { expect, test } from "vitest";
import { blockPrograms } from "../../generator/algorithms/blocks/index.ts";
import { evaluator } from "../../generator/ir/evaluate.ts";
import { lowerForSimd } from "../../generator/ir/lower.ts";
import { blockInputs, storedBlocks } from "../../generator/reference/block-inputs.ts";
import { dequantizeBlock, quantizeBlock } from "../../generator/reference/blocks.ts";
import { randomWord } from "../../generator/reference/index.ts";
import { builtInBlocks } from "../../generator/spec/built-in.ts";
import { drawBlocks } from "./draw.ts";

const METHODS = [
  { strategy: "integer", multiplies: false },
  { strategy: "float", multiplies: true },
];
const TENSOR_SCALE = Math.fround(0.0123);
const bitsOf = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];

function interpret(block, method) {
  const programs = Object.entries(blockPrograms(block, method)).map(([name, program]) => {
    const run = evaluator(method.multiplies ? lowerForSimd(program) : program);
    return [name, (...inputs) => run(inputs)[0]];
  });
  return Object.fromEntries(programs);
}

const { blocks } = drawBlocks(Number(process.env.NARROWCAST_SEED ?? 1), 40);

test.each([...builtInBlocks(), ...blocks])("$name matches the reference", (whole) => {
  const block = { ...whole, size: 8 };
  const inputs = [...blockInputs(block)];
  const tensorScale = bitsOf(TENSOR_SCALE);
  for (const run of METHODS.map((method) => interpret(block, method))) {
    for (let start = 0; start < inputs.length; start += block.size) {
      const values = inputs.slice(start, start + block.size);
      const size = (value) => bitsOf(value) & 0x7fffffff;
      const extreme = bitsOf(values.reduce((best, x) => (size(x) > size(best) ? x : best)));
      const multiplier = run.multiplier(extreme, tensorScale);
      const encode = (value, at) =>
        run.encode(bitsOf(value), multiplier, randomWord(0, BigInt(at)));
      const actual = {
        scale: BigInt(run.scale(extreme, tensorScale)),
        elements: values.map(encode).map(BigInt),
      };
      const expected = quantizeBlock(block, values, { tensorScale: TENSOR_SCALE });
      expect({ whole, values, ...actual }).toEqual({ whole, values, ...expected });
    }
    for (const codes of storedBlocks(block)) {
      const factor = run.factor(Number(codes.scale), tensorScale);
      const values = codes.elements.map((code) => run.decode(Number(code), factor));
      expect({ whole, codes, values }).toEqual({
        whole,
        codes,
        values: dequantizeBlock(block, codes, TENSOR_SCALE),
      });
    }
  }
});
