/** Levels in WGSL, four at a time. Codes are masked where they lie: a software driver shifts slowly, and a GPU no faster. */
import { floatBits, INFINITY } from "../../algorithms/binary32.ts";
import { callOf } from "../../algorithms/callees.ts";
import { isNan, magnitudeOf, signAt } from "../../algorithms/unpack.ts";
import { isVector, LANES } from "../../ir/floats.ts";
import { natural, type Natural, type Operand } from "../../ir/natural.ts";
import { isConstant, WORD_BITS } from "../../ir/node.ts";
import { isExactAndNormal, type Exactness } from "../../kernels/floats.ts";
import { BINARY32, codeBits, magnitudeBits, maxFiniteMagnitude } from "../../model/format.ts";
import { minNormalExponent, nanIsNegativeZero, ones, signMask } from "../../model/format.ts";
import type { FloatFormat } from "../../model/format.ts";
import type { Term } from "../../model/formula/term.ts";
import { variableName } from "../../model/names.ts";
import { spacingsOf } from "../registers/integers.ts";
import { HALF_BITS } from "../registers/operations.ts";
import type { Loaded } from "./codes.ts";
import { onFloats, type Reader } from "./frame.ts";
import type { Level } from "./levels.ts";

export const QUAD = [0, 1, 2, 3];
/** Within 2 to this power, a step stays a normal number wherever its code lies. */
const STEP_RANGE = 64;

export function lanesOf(reader: Reader, lane: (at: number) => Operand): Natural {
  const words = QUAD.map((at) => natural(reader.graph, lane(at)));
  const { word: first } = words[0]!;
  const isSame = ({ word }: Natural): boolean =>
    word === first || (isConstant(first) && isConstant(word, first.lo));
  if (words.every(isSame)) return words[0]!;
  const largest = words.map(({ hi }) => hi).reduce((a, b) => (a > b ? a : b));
  return callOf({ key: LANES, routine: LANES }, words).atMost(largest);
}

/** The word in which a lane has its code, and that code's lowest bit there. */
interface Spot {
  readonly word: Natural;
  readonly bit: number;
}

/** Gives nothing if a field straddles two words. */
function spotsOf(reader: Reader, window: Loaded, quad: number): Spot[] | undefined {
  const spots = QUAD.map((at) => {
    const { quotient, remainder } = reader.number(window.offsets[4 * quad + at]!).divide(WORD_BITS);
    return { word: window.wordAt(quotient), bit: remainder.value! };
  });
  return spots.every(({ bit }) => bit + window.read.width <= WORD_BITS) ? spots : undefined;
}

export function fieldOf(reader: Reader, window: Loaded, quad: number): Natural {
  const spots = spotsOf(reader, window, quad);
  if (!spots) return lanesOf(reader, (at) => window.field(reader.number(4 * quad + at)));
  const words = lanesOf(reader, (at) => spots[at]!.word);
  return words.shr(lanesOf(reader, (at) => spots[at]!.bit)).low(window.read.width);
}

interface Placed {
  /** A constant for each lane, from its code's lowest bit. */
  each(constant: (bit: number) => Operand): Natural;
  masked(mask: bigint, name: string): Natural;
}

/** Four codes that have each been moved down by what `drop` says. */
function placed(reader: Reader, spots: readonly Spot[], drop: (bit: number) => number): Placed {
  const words = lanesOf(reader, (at) => spots[at]!.word.shr(drop(spots[at]!.bit)));
  const each = (constant: (bit: number) => Operand): Natural =>
    lanesOf(reader, (at) => constant(spots[at]!.bit - drop(spots[at]!.bit)));
  const masked = (mask: bigint, name: string): Natural =>
    words.and(each((bit) => mask << BigInt(bit)).named(name));
  return { each, masked };
}

/** The steps are powers of two, so a `factor` can take their product once, if it stays normal. */
function spacedLevels(
  reader: Reader,
  level: Level,
  spots: readonly Spot[],
  factor?: Factor,
): Natural | undefined {
  const width = level.sources.at(-1)!.storage.codeBits;
  const [spacing] = spacingsOf(width, level.values);
  if (!spacing || Math.abs(Math.log2(spacing.step)) > STEP_RANGE) return undefined;
  const { flip, first, step } = spacing;
  if (factor && !takesSteps(factor.exactness, step)) return undefined;

  // The conversion is from a signed word, whose top bit a code must not reach.
  const isAtTop = (bit: number): boolean => bit + width === WORD_BITS;
  const allDrop = spots.some(({ bit }) => isAtTop(bit)) && spots.every(({ bit }) => bit > 0);
  const { each, masked } = placed(reader, spots, (bit) => Number(allDrop || isAtTop(bit)));
  const codes = masked(ones(width), "masks").xor(
    each((bit) => BigInt(flip) << BigInt(bit)).named("flips"),
  );
  const floats = (name: string, value: (bit: number) => number): Natural =>
    onFloats(
      "number",
      each((bit) => floatBits(value(bit))),
    ).named(name);
  const steps = floats("steps", (bit) => step / 2 ** bit);
  const offset = (counted: Natural, size: () => Natural): Natural =>
    first === 0 ? counted : onFloats(first < 0 ? "minus" : "plus", counted, size());
  if (!factor) {
    const counted = onFloats("times", codes.toFloat(), steps);
    return offset(counted, () => natural(reader.graph, floatBits(Math.abs(first))));
  }
  const origins = (): Natural => floats("origins", (bit) => (Math.abs(first) / step) * 2 ** bit);
  const units = onFloats("times", steps, factor.value).named("units");
  return onFloats("times", offset(codes.toFloat(), origins), units);
}

/** What multiplies all four levels. */
export interface Factor {
  readonly value: Natural;
  readonly exactness: Exactness;
}

function takesSteps({ unit, largest }: Exactness, step: number): boolean {
  const least = unit + Math.log2(step) - WORD_BITS;
  return isExactAndNormal({ precision: 1, unit: least, largest: largest * step, isSpecial: false });
}

/** The format of a term that decodes a float whose every value is a normal f32, with room to spare. */
export function narrowFormatOf(reader: Reader, term: Term): FloatFormat | undefined {
  if (term.op !== "decode" || term.format.kind !== "float" || !term.format.hasZero)
    return undefined;
  const { precision, unit, largest } = reader.exactness(term);
  return isExactAndNormal({ precision, unit: unit - 1, largest: 8 * largest, isSpecial: false })
    ? term.format
    : undefined;
}

const footOf = ({ mantissaBits, paddingBits }: FloatFormat): number =>
  BINARY32.mantissaBits - mantissaBits - paddingBits;
const magnitudeMask = (format: FloatFormat): bigint =>
  ones(magnitudeBits(format)) << BigInt(format.paddingBits);

/** From a magnitude whose fields lie where f32 has them. No subnormal f32 arises, which a GPU may flush. */
function sizeOf(format: FloatFormat, fields: Natural): Natural {
  const rebias = BigInt(BINARY32.bias - format.bias) << BigInt(BINARY32.mantissaBits);
  const normal = onFloats("number", fields.plus(rebias).low(WORD_BITS)).named("asNormal");
  // A subnormal has no leading one. Any other value only grows by this.
  const least = natural(fields.graph, floatBits(2 ** minNormalExponent(format)));
  return onFloats("smaller", normal, onFloats("minus", onFloats("plus", normal, normal), least));
}

export function narrowFloat(format: FloatFormat, code: Natural): Natural {
  const size = sizeOf(format, code.and(magnitudeMask(format)).shl(footOf(format)));
  const sign = format.signed ? signAt(format, code, WORD_BITS - 1) : natural(code.graph, 0);
  // A scale that is no number should not pass for one, and that costs little once in a run.
  const isSpecial = nanIsNegativeZero(format)
    ? isNan(format, code)
    : magnitudeOf(format, code).exceeds(maxFiniteMagnitude(format));
  const marks = isVector(code.word) ? 0 : isSpecial.select(INFINITY, 0);
  return onFloats("number", size.or(sign.or(marks)));
}

function minifloatLevels(
  reader: Reader,
  level: Level,
  spots: readonly Spot[],
): Natural | undefined {
  const format = narrowFormatOf(reader, level.term);
  const width = level.sources.at(-1)!.storage.codeBits;
  if (!format || level.term.args[0] !== level.code || codeBits(format) > width) return undefined;
  const foot = footOf(format);
  const { each, masked } = placed(reader, spots, (bit) => (bit > foot ? HALF_BITS : 0));
  const raisers = each((bit) => 1n << BigInt(foot - bit)).named("raisers");
  const size = sizeOf(format, masked(magnitudeMask(format), "masks").times(raisers)).named("size");
  if (!format.signed) return size;
  return masked(signMask(format), "signs").equals(0).select(size, onFloats("negated", size));
}

/** `window` holds the level's code, if that is a single field. With a `factor`, it gives the products. */
export function levelsAt(
  reader: Reader,
  level: Level,
  window: Loaded | undefined,
  quad: number,
  factor?: Factor,
): Natural | undefined {
  const bytes = (): Natural => level.sources.at(-1)!.wordsOf(reader.number(quad))[0]!;
  const spots = window
    ? spotsOf(reader, window, quad)
    : QUAD.map((at) => ({ word: bytes(), bit: 8 * at }));
  if (factor) return spots && spacedLevels(reader, level, spots, factor);
  const levels =
    spots && (spacedLevels(reader, level, spots) ?? minifloatLevels(reader, level, spots));
  return levels?.named(variableName(level.term.name ?? "levels"));
}
