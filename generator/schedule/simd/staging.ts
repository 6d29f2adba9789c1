/**
 * A computed word can hold the codes of a few neighbours, as a point of a grid does. Such words are
 * computed once and put in a local array, from which the codes are loaded like any stored field.
 */
import { WORD_BITS, WORD_MAX } from "../../ir/node.ts";
import { varianceWithin } from "../../kernels/runs.ts";
import { boundsOf, isWithin } from "../../model/formula/bounds.ts";
import { isRecord, type Formula } from "../../model/formula/formula.ts";
import { recordTensor } from "../../model/formula/shorthand.ts";
import { binary, memoised, needsData, read, variable } from "../../model/formula/term.ts";
import type { Read, Term } from "../../model/formula/term.ts";
import { exponentOf, WIDEST_CODE } from "../spelling.ts";

/** The words of a strip of 16 codes must fit a part of a register. */
const SPANS = [16, 8, 4];

export interface StagedWord {
  readonly word: Term;
  /** The count of values that it serves. */
  readonly span: number;
}

export interface Staged {
  readonly formula: Formula;
  /** By the read that takes a code from it. */
  readonly words: ReadonlyMap<Read, StagedWord>;
}

/** Splits `word >> count & mask`, in any of its spellings. */
function fieldOf({ op, args }: Term): { shifted: Term; width: number } | undefined {
  const [a, b] = args as [Term, Term];
  if (op !== "%" && op !== "&") return undefined;
  const [shifted, mask] = op === "&" && a.op === "constant" ? [b, a] : [a, b];
  const width = exponentOf(mask, Number(op === "&"));
  return shifted.op === ">>" && width && width <= WIDEST_CODE ? { shifted, width } : undefined;
}

export function withStagedWords(formula: Formula): Staged {
  const words = new Map<Read, StagedWord>();
  if (!isRecord(formula)) return { formula, words };
  const bounds = boundsOf(formula);
  const spans = SPANS.filter((span) => formula.extent % span === 0);
  const variances = spans.map((span) => varianceWithin(formula, span));
  const staged = (term: Term): Read | undefined => {
    const field = fieldOf(term);
    if (!field) return undefined;
    const [word, count] = field.shifted.args as [Term, Term];
    const fits =
      isWithin(bounds(word), 0, WORD_MAX) && isWithin(bounds(count), 0, WORD_BITS - field.width);
    if (!fits || !needsData([word]) || needsData([count])) return undefined;
    const span = spans[variances.findIndex((varies) => varies(count) && !varies(word))];
    if (!span) return undefined;
    const name = term.name ?? "code";
    const tensor = recordTensor(`${name}_words`, (4 * formula.extent) / span);
    const byte = binary(binary(variable("i"), "/", span), "*", 4);
    const code = { ...read(tensor, [byte], count, field.width), name };
    words.set(code, { word, span });
    return code;
  };
  const value = memoised((term, of): Term => {
    const own = staged(term);
    if (own || term.op === "read") return own ?? term;
    const args = term.args.map(of);
    return args.every((arg, at) => arg === term.args[at]) ? term : { ...term, args };
  })(formula.value);
  return { formula: words.size > 0 ? { ...formula, value } : formula, words };
}
