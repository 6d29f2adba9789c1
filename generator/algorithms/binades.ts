/**
 * Narrows a float by a table with an entry for each sign and exponent. Within one binade, rounding
 * adds a constant and drops a constant count of bits.
 */
import { Graph } from "../ir/graph.ts";
import { flag, input, natural, type Natural } from "../ir/natural.ts";
import { WORD_BITS, type Node } from "../ir/node.ts";
import { finish, type Program } from "../ir/program.ts";
import { isStochastic, type Cast } from "../model/conversion.ts";
import {
  codeBits,
  maxFiniteMagnitude,
  minNormalExponent,
  nanIsNegativeZero,
  ones,
  type FloatFormat,
  type Format,
} from "../model/format.ts";
import { align, normalField } from "./align.ts";
import { round } from "./round.ts";
import { gridOf, signAt, unpack, type Source } from "./unpack.ts";

/** An entry's low bits hold the count to drop. The constant has zeros there. */
const COUNT_BITS = 5;
/** Narrower targets often meet their top binade, which no entry serves. */
const TARGET_BITS = { least: 9, most: 16 };
/** Keeps half a unit clear of the count. */
const FEWEST_DROPPED = COUNT_BITS + 1;
/** A table of 16 KB. */
const MOST_INDEX_BITS = 12;

export interface BinadeTable {
  readonly length: number;
  /** Whether every binade drops as many bits. For one word, arithmetic is then quicker. */
  readonly isUniform: boolean;
  /** From the code to its entry's index. */
  readonly index: Program;
  /** From `index` to its entry, which is 0 for a binade that the table does not serve. */
  readonly entry: Program;
  /** From the code and `entry` to the result; and for a wide code, to a word that is 0 where that may be wrong. */
  readonly lookup: Program;
}

/** The source is the format of the code's top word. */
interface Narrowing extends Cast {
  readonly from: FloatFormat;
  readonly to: FloatFormat;
}

function isPlain(format: Format): format is FloatFormat {
  if (format.kind !== "float") return false;
  return format.signed && format.hasZero && format.paddingBits === 0 && !nanIsNegativeZero(format);
}

function narrowingOf(cast: Cast): Narrowing | undefined {
  const { from, to } = cast;
  if (cast.via || isStochastic(cast) || !isPlain(from) || !isPlain(to)) return undefined;
  const top = { ...from, mantissaBits: from.mantissaBits - (codeBits(from) - WORD_BITS) };
  const suits =
    codeBits(from) % WORD_BITS === 0 &&
    WORD_BITS - top.mantissaBits <= MOST_INDEX_BITS &&
    codeBits(to) >= TARGET_BITS.least &&
    codeBits(to) <= TARGET_BITS.most &&
    top.mantissaBits - to.mantissaBits >= FEWEST_DROPPED;
  return suits ? { ...cast, from: top, to } : undefined;
}

/** What the rounding makes of a count of quarters. */
function roundQuarters(policy: Cast, isNegative: boolean, quarters: number): number {
  const graph = new Graph();
  const [significand, dropped, zero] = [quarters, 2, 0].map((each) => natural(graph, each));
  const context = { policy, isNegative: flag(graph, isNegative), random: zero! };
  const fraction = { significand: significand!, dropped: dropped!, precision: 3 };
  return Number(round(fraction, context, zero!).lo);
}

/** A rounding adds some halves of a unit, less a borrow of the lowest bit. */
function incrementOf(policy: Cast, sign: Natural): Record<"halves" | "borrow", Natural> {
  // Rounding to odd truncates, and the lookup then sets the last bit.
  const tried = policy.rounding === "to-odd" ? [] : [1, 2, 3];
  const [positive, negative] = [false, true].map(
    (isNegative) => tried.filter((each) => roundQuarters(policy, isNegative, each) > 0).length,
  ) as [number, number];
  const isFixed = positive === negative;
  const isOutward = positive > negative ? sign.xor(1) : sign;
  return isFixed
    ? {
        halves: natural(sign.graph, (positive + 1) >> 1),
        borrow: natural(sign.graph, positive & 1),
      }
    : { halves: isOutward.shl(1), borrow: isOutward };
}

function entryProgram(cast: Narrowing): Program | undefined {
  const { from, to } = cast;
  const graph = new Graph();
  const code = input(graph, "index", WORD_BITS - from.mantissaBits).shl(from.mantissaBits);
  const source = unpack(from, code.named("first")) as Source;
  const grid = { ...gridOf(to), ceiling: maxFiniteMagnitude(to) };
  const normal = normalField(source, grid);
  if (normal < 1) return undefined;

  const { base, significand, precision, ...aligned } = align(source, grid, 0);
  const dropped = aligned.dropped.min(precision + 1).named("dropped");
  graph.step();
  const lifted = significand
    .plus(base.shl(Number(dropped.lo)))
    .plus(incrementOf(cast, source.signAt(0)).halves.shl(dropped.minus(1)))
    .named("lifted");
  const addend = lifted.plus(code.negated(WORD_BITS)).low(WORD_BITS).named("addend");

  graph.step("The top binades may overflow, or hold infinity and NaN.");
  const firstSpecial = Math.min(
    normal - 1 + Number(grid.ceiling >> BigInt(to.mantissaBits)),
    Number(maxFiniteMagnitude(from) >> BigInt(from.mantissaBits)),
  );
  const isServed = source.position
    .isUnder(BigInt(firstSpecial) << BigInt(from.mantissaBits))
    .named("isServed");
  return finish(graph, isServed.select(addend.or(dropped), 0).words(1));
}

function lookupProgram(cast: Narrowing, bits: number): Program {
  const { from, to, rounding } = cast;
  const graph = new Graph();
  const [code, entry] = [input(graph, "bits", bits), input(graph, "entry")];
  const top = code.shr(bits - WORD_BITS);
  const dropped = entry.low(COUNT_BITS).named("dropped");
  const lifted = top.plus(entry.and(ones(WORD_BITS) - ones(COUNT_BITS))).low(WORD_BITS);
  const remainder = lifted.and(natural(graph, 1).shl(dropped).minus(1));
  const resultOf = (sum: Natural, isInexact: Natural | 1): Node[] => {
    const rounded = sum.shr(dropped).atMost(maxFiniteMagnitude(to)).named("rounded");
    const magnitude = rounding === "to-odd" ? rounded.or(isInexact) : rounded;
    return signAt(from, top, codeBits(to) - 1)
      .or(magnitude)
      .words(1);
  };
  if (bits > WORD_BITS) {
    const result = resultOf(lifted.named("lifted"), 1);
    graph.step(
      "With two words, a value so seldom lies on a boundary that it can take the long way.",
    );
    const excess = code.low(WORD_BITS).or(remainder).named("excess");
    return finish(graph, [...result, ...excess.words(1)]);
  }

  const { borrow } = incrementOf(cast, signAt(from, top, 0));
  const sum = lifted.minus(borrow).named("lifted");
  const favoursEven = roundQuarters(cast, false, 6) - roundQuarters(cast, false, 2) === 2;
  if (favoursEven) graph.step("The last kept bit lifts only odd ties.");
  const lastKept = favoursEven ? sum.shr(dropped).low(1).named("lastKept") : 0;
  return finish(graph, resultOf(sum.plus(lastKept).low(WORD_BITS), remainder.differs(0).asBit()));
}

export function binadeTableOf(cast: Cast): BinadeTable | undefined {
  const narrowing = narrowingOf(cast);
  const entry = narrowing && entryProgram(narrowing);
  if (!narrowing || !entry) return undefined;
  const [bits, indexBits] = [codeBits(cast.from), WORD_BITS - narrowing.from.mantissaBits];
  const graph = new Graph();
  return {
    length: 2 ** indexBits,
    isUniform: minNormalExponent(narrowing.from) === minNormalExponent(narrowing.to),
    index: finish(
      graph,
      input(graph, "bits", bits)
        .shr(bits - indexBits)
        .words(1),
    ),
    entry,
    lookup: lookupProgram(narrowing, bits),
  };
}
