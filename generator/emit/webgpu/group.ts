/** What one invocation of a conversion's kernel does: load a group, convert it, store it. */
import { isInWords } from "../../algorithms/packing.ts";
import { WORD_BITS } from "../../ir/node.ts";
import { entryKey } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { elementsFilling } from "../../model/storage.ts";
import { printWgsl } from "../../print/wgsl.ts";
import { packing, unpacking } from "../packing.ts";
import { times, type Plan, type Side, type Sides } from "../plan.ts";
import { render } from "../templates.ts";
import { wordsHolding } from "../vectors.ts";
import { repaysStaging, type KernelPlan } from "./kernel.ts";

/** The fewest elements that fill whole words on both sides. */
export function groupSizeOf({ from, to }: Sides): number {
  return Math.max(elementsFilling(from, WORD_BITS), elementsFilling(to, WORD_BITS));
}

/** The indices of `count` words, for the item at `index` of an array of such items. */
function wordIndices(index: string, count: number): string[] {
  if (count === 1) return [index];
  const base = `${index.includes(" ") ? `(${index})` : index} * ${count}u`;
  return times(count, (word) => (word === 0 ? base : `${base} + ${word}u`));
}

function loads(index: string, count: number): string[] {
  return wordIndices(index, count).map((word) => `load_src(${word})`);
}

export function putsOf(sides: Sides): KernelPlan["puts"] {
  const most = (groupSizeOf(sides) * sides.to.storedBits) / WORD_BITS;
  return repaysStaging(most) ? { most, words: `${most}u` } : undefined;
}

function stores(store: string, index: string, values: readonly string[]): string[] {
  return wordIndices(index, values.length).map((word, at) => `${store}(${word}, ${values[at]});`);
}

/** Narrow codes are taken out of their words before the loop. */
function reading(from: Side, size: number, element: string): { before: string[]; input: string } {
  if (!isInWords(from)) {
    const words = loads(element, from.isWide ? 2 : 1).join(", ");
    return { before: [], input: from.isWide ? `vec2(${words})` : words };
  }
  const words = loads("id.x", wordsHolding(from, size));
  const isSingle = words.length === 1;
  const word = (at: number): string => (isSingle ? "word" : `words[${at}]`);
  const before = [
    isSingle ? `let word = ${words[0]};` : `let words = array(${words.join(", ")});`,
    `var inputs = array(${unpacking(printWgsl, from, size, WORD_BITS, word).join(", ")});`,
  ];
  return { before, input: "inputs[lane]" };
}

/** Narrow codes are put into their words after the loop. */
function writing(
  store: string,
  to: Side,
  size: number,
  element: string,
  code: string,
): Record<"before" | "during" | "after", string[]> {
  if (!isInWords(to)) {
    const words = to.isWide ? ["code.x", "code.y"] : ["code"];
    return {
      before: [],
      during: [`let code = ${code};`, ...stores(store, element, words)],
      after: [],
    };
  }
  const codes = times(size, (lane) => `codes[${lane}]`);
  return {
    before: [`var codes: array<u32, ${size}>;`],
    during: [`codes[lane] = ${code};`],
    after: stores(store, "id.x", packing(printWgsl, to, codes, WORD_BITS)),
  };
}

/** `extras` are passed after the code. */
export function groupStatements(
  plan: Plan,
  wgslName: string,
  extras: readonly string[] = [],
): string {
  const size = groupSizeOf(plan);
  const element = size > 1 ? "first + lane" : "first";
  const read = reading(plan.from, size, element);
  const random = plan.isStochastic ? `, random_word(${element})` : "";
  const write = writing(
    putsOf(plan) ? "put_dst" : "store_dst",
    plan.to,
    size,
    element,
    `${refer(entryKey(`${wgslName}_bits`))}(${[read.input, ...extras].join(", ")}${random})`,
  );
  const before = [...read.before, ...write.before];
  return render("webgpu/group", { ...write, before, size, isLoop: size > 1 });
}
