/** A float is rounded to a wide integer, and a store then clamps that. Rounding straight to a narrow one costs far less. */
import { integerRange, type IntegerFormat } from "../../model/format.ts";
import { boundsOf } from "../../model/formula/bounds.ts";
import type { Formula, Store } from "../../model/formula/formula.ts";
import { binary, decode, encode, memoised, variable } from "../../model/formula/term.ts";
import type { Term, TermOf } from "../../model/formula/term.ts";
import { rewriter } from "../spelling.ts";

const WIDEST = 16;
const NARROW_FORMATS = Array.from({ length: WIDEST - 1 }, (_, at) => at + 2).flatMap((bits) =>
  [false, true].map((signed): IntegerFormat => ({
    kind: "integer",
    name: `${signed ? "i" : "u"}${bits}`,
    bits,
    signed,
  })),
);
/** Only its bounds matter, which are those of any word. */
const ANY_WORD = variable("random");

/** The wide roundings that an integer is made from, by integer operations alone. */
function wholesOf(root: Term): Term[] {
  return memoised((term, of): Term[] => {
    const [code] = term.args;
    if (term.type === "float") return [];
    if (term.op !== "decode" || code?.op !== "encode") return [...new Set(term.args.flatMap(of))];
    const { format } = term;
    const isWide = format.kind === "integer" && format.signed && format.bits > WIDEST;
    return isWide && code.cast.to === format && code.cast.overflow !== "wrap" ? [term] : [];
  })(root);
}

function replaced(root: Term, old: Term, fresh: Term): Term {
  return rewriter((term) => (term === old ? fresh : undefined))(root);
}

export function storesWithNarrowWholes(formula: Formula): Store[] {
  const bounds = boundsOf(formula);
  const narrowed = (choice: Term, whole: Term): Term => {
    const isSettledBy = (range: Term): boolean => {
      const { lo, hi } = bounds(replaced(choice, whole, range));
      return lo === hi;
    };
    const to = NARROW_FORMATS.find((format) => {
      const { min, max } = integerRange(format);
      return (
        isSettledBy(binary(Number(max), "+", ANY_WORD)) &&
        isSettledBy(binary(Number(min), "-", ANY_WORD))
      );
    });
    const { cast, args } = whole.args[0] as TermOf<"encode">;
    return to ? replaced(choice, whole, decode(to, encode({ ...cast, to }, args[0]!))) : choice;
  };
  const rewritten = rewriter((term) => {
    if (term.op !== "when" || term.type === "float") return undefined;
    const { lo, hi } = bounds(term);
    return hi - lo < 2 ** WIDEST ? wholesOf(term).reduce(narrowed, term) : undefined;
  });
  return formula.quantizer!.stores.map(({ place, code }) => ({ place, code: rewritten(code) }));
}
