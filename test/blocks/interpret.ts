/** Runs a block's programs as they are, which also checks every bound that their folding relied on. */
import { blockPrograms, tensorScaleProgram } from "../../generator/algorithms/blocks/index.ts";
import { evaluator } from "../../generator/ir/evaluate.ts";
import { lowerForSimd } from "../../generator/ir/lower.ts";
import { randomWord } from "../../generator/reference/index.ts";

export const METHODS = [
  { strategy: "integer", multiplies: false },
  { strategy: "float", multiplies: true },
];

export const bitsOf = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];
export const floatOf = (bits) => new Float32Array(Uint32Array.of(bits).buffer)[0];

/** Its functions take and give what the reference's do. */
export function interpret(block, method) {
  const scalar = (program) => {
    const run = evaluator(method.multiplies ? lowerForSimd(program) : program);
    return (...inputs) => run(inputs)[0];
  };
  const run = Object.fromEntries(
    Object.entries(blockPrograms(block, method)).map(([name, each]) => [name, scalar(each())]),
  );
  return {
    tensorScale: (amax) => floatOf(scalar(tensorScaleProgram(block))(bitsOf(amax))),
    quantize(values, tensorScale) {
      const size = (value) => bitsOf(value) & 0x7fffffff;
      const extreme = bitsOf(values.reduce((best, x) => (size(x) > size(best) ? x : best)));
      const multiplier = run.multiplier(extreme, bitsOf(tensorScale));
      const encode = (value, at) =>
        run.encode(bitsOf(value), multiplier, randomWord(0, BigInt(at)));
      return {
        scale: BigInt(run.scale(extreme, bitsOf(tensorScale))),
        elements: values.map(encode).map(BigInt),
      };
    },
    dequantize({ scale, elements }, tensorScale) {
      const factor = run.factor(Number(scale), bitsOf(tensorScale));
      return elements.map((code) => run.decode(Number(code), factor));
    },
  };
}
