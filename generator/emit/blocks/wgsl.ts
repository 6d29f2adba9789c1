/** A spec's blocks in WGSL. */
import { WORD_BITS } from "../../ir/node.ts";
import type { Block } from "../../model/block.ts";
import { snakeCase } from "../../model/names.ts";
import { printWgsl } from "../../print/wgsl.ts";
import { named, type Feature, type Name, type Piece } from "../feature.ts";
import { render } from "../templates.ts";
import { floatHelperNames, floatHelpers } from "../wgsl/float.ts";
import { factsOf, STEP_NAMES, stepsOf } from "./plan.ts";
import { hasWordDecoder, wordCodes } from "./words.ts";

/** The f32 operations that the block needs are its support, named `<helperPrefix>mul_f32` and so on. */
export function wgslBlock(
  block: Block,
  name: string,
  helperPrefix: string,
): Required<Omit<Piece, "kernels">> {
  const facts = factsOf(block);
  const steps = stepsOf(block, { strategy: "integer", multiplies: false });
  const words = Math.ceil((facts.elementBytes * 8) / WORD_BITS);
  const whole = {
    unit: "block",
    summary: "The values of one block, from the words of its elements.",
    parameter: `words: array<u32, ${words}>`,
    argument: "words",
    count: block.size,
    codes: false,
  };
  const word = hasWordDecoder(block) && wordCodes(block, printWgsl);
  const code = render("blocks/wgsl", {
    ...facts,
    name,
    steps: steps.map(({ step, summary, program }) => ({
      name: `${name}_${step}`,
      summary,
      parameters: program.inputs.map((input) => `${snakeCase(input.text!)}: u32`),
      body: printWgsl(program, helperPrefix),
    })),
    decoders: word
      ? [
          {
            ...word,
            unit: "word",
            parameter: "word: u32",
            argument: "word",
            count: word.codes.length,
          },
          whole,
        ]
      : [whole],
    straddles: !hasWordDecoder(block),
    lastWord: words - 1,
  });
  const programs = steps.map(({ program }) => program);
  return { code, support: floatHelpers(programs, helperPrefix) };
}

function blockNames(block: Block, prefix: string): Name[] {
  const decoders = [...(hasWordDecoder(block) ? ["word"] : []), "block"];
  const ends = [
    ...STEP_NAMES,
    ...decoders.flatMap((unit) => [`decode_${unit}_bits`, `decode_${unit}`]),
  ];
  const names = ends.map((end) => `${prefix}${block.name}_${end}`);
  return named("public", names, block);
}

export const wgslBlocks: Feature = {
  names: ({ blocks, identifier }, { wgslPrefix }) => [
    ...named("private", blocks.length > 0 ? floatHelperNames(`${wgslPrefix}${identifier}_`) : []),
    ...blocks.flatMap((block) => blockNames(block, wgslPrefix)),
  ],
  pieces: ({ blocks, identifier }, { wgslPrefix }) =>
    blocks.map(
      (block) => () => wgslBlock(block, wgslPrefix + block.name, `${wgslPrefix}${identifier}_`),
    ),
};
