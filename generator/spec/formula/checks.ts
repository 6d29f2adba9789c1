/** What bounds show about a formula, before anything is written. */
import {
  allTerms,
  boundsByPlace,
  boundsIn,
  boundsOf,
  branchesOf,
  exactly,
  fitsWord,
  hull,
  isWithin,
} from "../../model/formula/bounds.ts";
import {
  LARGEST_SHIFT,
  matrixSettings,
  startOf,
  type Bounds,
  type Interval,
} from "../../model/formula/bounds.ts";
import { isRecord, recordBytes, storedTerms } from "../../model/formula/formula.ts";
import type { Formula, RecordFormula, ShapeLimits } from "../../model/formula/formula.ts";
import { mentions, needsData, readsOf, type Term } from "../../model/formula/term.ts";
import type { Fault } from "../problems.ts";
import { AT_KEY } from "./definition.ts";
import { refuse } from "./parse.ts";
import type { Site, Sites } from "./resolve.ts";

const LARGEST_EXACT = 2 ** 24;

/** The limits of every matrix format, and the least that its integers may lower them to. */
export const WIDEST_SHAPE: ShapeLimits = { side: 2 ** 31, values: 2 ** 31 };
const NARROWEST_SHAPE: ShapeLimits = { side: 2 ** 12, values: 2 ** 24 };

type Blame = (term: Term, fault: Fault) => never;

function spelled({ lo, hi }: Interval): string {
  return lo === hi ? `is ${lo}` : `can be ${lo} to ${hi}`;
}

function faultIn(term: Term, of: Bounds, formula: Formula): Fault | undefined {
  const [a, b] = term.args as [Term, Term];
  const unless = (holds: boolean, cause: () => string, fix: string): Fault | undefined =>
    holds ? undefined : { cause: cause(), fix };
  switch (term.op) {
    case "float": {
      const { lo, hi } = of(a);
      const isExact =
        isWithin(of(a), -LARGEST_EXACT, LARGEST_EXACT) || (lo === hi && Math.fround(lo) === lo);
      return unless(
        isExact,
        () => `an integer that ${spelled(of(a))} is too wide to be exact as an f32`,
        "Keep it within 2^24, or read its bits as a float: f32(code).",
      );
    }
    case "/":
    case "%":
      return unless(
        term.type === "float" || of(b).lo >= 1,
        () => `the divisor ${spelled(of(b))}`,
        "Divide an integer by a positive one, or make one side a float.",
      );
    case "<<":
    case ">>":
      return unless(
        isWithin(of(b), 0, LARGEST_SHIFT),
        () => `the shift count ${spelled(of(b))}`,
        `Keep it from 0 to ${LARGEST_SHIFT}.`,
      );
    case "entry": {
      const { name, shape } = term.table;
      const at = shape.findIndex((size, index) => !isWithin(of(term.args[index]!), 0, size - 1));
      return unless(
        at < 0,
        () => `an index into ${name} ${spelled(of(term.args[at]!))}`,
        `Keep it from 0 to ${shape[at]! - 1}, or lengthen the table.`,
      );
    }
    case "read": {
      if (!isRecord(formula)) {
        const { key, shape } = term.tensor;
        const everywhere = boundsOf(formula);
        const at = shape.findIndex(
          (size, index) =>
            everywhere(term.args[index]!).lo >= everywhere(size).hi ||
            everywhere(term.args[index]!).hi < 0 ||
            everywhere(size).hi < 1,
        );
        if (at >= 0)
          return {
            cause: `an index into ${key} ${spelled(everywhere(term.args[at]!))}, which is outside it for every shape`,
            fix: "Correct the index, or the tensor's size.",
          };
        return unless(
          of(term.args.at(-1)!).lo >= 0,
          () => `the first bit ${spelled(of(term.args.at(-1)!))}`,
          "Count bits upward, from an earlier element.",
        );
      }
      const [{ lo, hi }, bytes] = [startOf(term, of), recordBytes(term.tensor)];
      const cause = (): string =>
        `this reads byte ${Math.floor((lo < 0 ? lo : hi + term.width - 1) / 8)} of a record of ${bytes} bytes`;
      return unless(
        lo >= 0 && hi + term.width <= 8 * bytes,
        cause,
        `Keep it within bytes 0 to ${bytes - 1}, or correct the record's size.`,
      );
    }
    default:
      return undefined;
  }
}

/** Only the branches that a `when` can take count. */
function checkOperations(formula: Formula, blame: Blame): void {
  const roots = [
    formula.value,
    ...storedTerms(formula),
    ...formula.tensors.flatMap(({ shape }) => shape),
  ];
  for (const [i, of] of boundsByPlace(formula).entries()) {
    const seen = new Set<Term>();
    const visit = (term: Term): void => {
      if (seen.has(term)) return;
      seen.add(term);
      (term.op === "when" ? [term.args[0]!, ...branchesOf(term, of)] : term.args).forEach(visit);
      const fault = faultIn(term, of, formula);
      const place = fault && isRecord(formula) && mentions([term], "i") ? `at i = ${i}, ` : "";
      if (fault) blame(term, { ...fault, cause: place + fault.cause });
    };
    roots.forEach(visit);
  }
}

function firstTooWide(
  formula: Formula,
  places: readonly Bounds[],
): { term: Term; bounds: Interval } | undefined {
  for (const term of allTerms(formula)) {
    const bounds = hull(places.flatMap((of) => [of(term).lo, of(term).hi]));
    if (!fitsWord(bounds)) return { term, bounds };
  }
  return undefined;
}

/** The most values first, and then the longest side. */
function limitsOf(formula: Formula): ShapeLimits {
  const fits = (limits: ShapeLimits): boolean =>
    !firstTooWide(formula, matrixSettings(limits).map(boundsIn));
  let { side, values } = { side: 2 ** 20, values: WIDEST_SHAPE.values };
  while (side > NARROWEST_SHAPE.side && !fits({ side, values: NARROWEST_SHAPE.values })) side /= 2;
  while (values > NARROWEST_SHAPE.values && !fits({ side, values })) values /= 2;
  while (side < values && fits({ side: 2 * side, values })) side *= 2;
  return { side, values };
}

/** Each bit of a record may be written once, or again with what depends only on the same group. */
function checkStores(formula: RecordFormula, blame: Blame): void {
  const { group, stores } = formula.quantizer!;
  const writers = new Map<number, string>();
  for (const [index, { place, code }] of stores.entries()) {
    const isShared = !mentions([code], "x", "i");
    for (const [i, of] of boundsByPlace(formula).entries()) {
      const writer = `${index} ${!needsData([code]) && isShared ? 0 : isShared && "values" in group ? Math.floor(i / group.values) : i}`;
      for (let bit = startOf(place, of).lo; bit < startOf(place, of).lo + place.width; bit++) {
        if ((writers.get(bit) ?? writer) !== writer) {
          const fix =
            'Give each value its own bits. A field that a group shares can depend only on reductions over it; see "over".';
          blame(code, {
            cause: `at i = ${i}, this writes bit ${bit % 8} of byte ${bit >> 3} a second time`,
            fix,
          });
        }
        writers.set(bit, writer);
      }
    }
  }
}

/** A matrix's addresses depend on its shape, so its stores are tried at the corner of a large one. */
function checkMatrixStores(formula: Formula, blame: Blame): void {
  const { group, stores } = formula.quantizer!;
  const side = 3 * 2 ** 10;
  const steps = [0, 1, 2, 3, ...Object.values(group).filter((size) => size < side)];
  const writers = new Map<string, string>();
  for (const [r, c] of steps.flatMap((r) => steps.map((c) => [r, c] as const))) {
    const n = r * side + c;
    const of = boundsIn({
      r: exactly(r),
      c: exactly(c),
      n: exactly(n),
      rows: exactly(side),
      cols: exactly(side),
    });
    const owner =
      "values" in group
        ? Math.floor(n / group.values)
        : [Math.floor(r / group.rows), Math.floor(c / group.cols)];
    for (const [index, { place, code }] of stores.entries()) {
      const { shape, stride, key } = place.tensor;
      const element = shape.reduce(
        (start, size, at) => start * of(size).lo + of(place.args[at]!).lo,
        0,
      );
      const address = `${key} ${element * stride + of(place.args.at(-1)!).lo}`;
      const writer = `${index} ${mentions([code], "x", "r", "c", "n") ? `at ${n}` : needsData([code]) ? owner : ""}`;
      if ((writers.get(address) ?? writer) !== writer) {
        const fix =
          'Give each value its own bits. A field that a group shares can depend only on reductions over it; see "over".';
        blame(code, {
          cause: `at r = ${r} and c = ${c}, this writes a place in ${key} a second time`,
          fix,
        });
      }
      writers.set(address, writer);
    }
  }
}

/** Gives the formula with its limits, or refuses it. `whole` takes the faults that have no place of their own. */
export function checked(
  draft: Formula,
  sites: Sites,
  whole: Site,
  tensorSites: ReadonlyMap<string, Site["source"]>,
): Formula {
  const blame: Blame = (term, { cause, fix }) => {
    const { source, index } = sites.of(term) ?? whole;
    return refuse(source, index, cause, fix);
  };
  const formula = isRecord(draft) ? draft : { ...draft, extent: limitsOf(draft) };
  const wide = firstTooWide(formula, boundsByPlace(formula));
  if (wide) {
    const cause = `an integer here ${spelled(wide.bounds)}, which does not fit 32 bits`;
    blame(wide.term, { cause, fix: "Divide before you multiply, or make one side a float." });
  }
  checkOperations(formula, blame);

  const read = readsOf([formula.value]).map(({ tensor }) => tensor);
  const unread = formula.tensors.find((tensor) => !read.includes(tensor));
  if (unread) {
    const fix = isRecord(formula) ? "Read the record with bits()." : "Use it, or remove it.";
    refuse(
      tensorSites.get(unread.key) ?? whole.source,
      AT_KEY,
      `the value never reads ${unread.key}`,
      fix,
    );
  }
  if (formula.quantizer) {
    if (isRecord(formula)) checkStores(formula, blame);
    else checkMatrixStores(formula, blame);
  }
  return formula;
}
