/** Decoding one 32-bit word of a block's elements, for use inside a user's own kernel. */
import { WORD_BITS } from "../../ir/node.ts";
import { geometryOf, type Block } from "../../model/block.ts";
import { unpacking, type Printer } from "../packing.ts";

/** Whether every word holds whole elements. */
export function hasWordDecoder(block: Block): boolean {
  return WORD_BITS % geometryOf(block).elements.storedBits === 0;
}

/** An expression for each code in `word`, and a sentence on their order. */
export function wordCodes(block: Block, print: Printer): { codes: string[]; summary: string } {
  const { elements } = geometryOf(block);
  const count = WORD_BITS / elements.storedBits;
  const codes = unpacking(print, elements, count, WORD_BITS, () => "word");
  const summary = `The ${count} values in one word of a block's elements`;
  if (block.packing !== "halves") return { codes, summary: `${summary}, in order.` };
  return {
    codes: [0, 1].flatMap((half) => codes.filter((_, at) => at % 2 === half)),
    summary: `${summary}: ${count / 2} of the block's first half, then ${count / 2} of its second.`,
  };
}
