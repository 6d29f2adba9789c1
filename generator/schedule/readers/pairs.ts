/** Readers that work on pairs of f16 or bf16, where that rounds as going through f32 would. */
import { floatBits } from "../../algorithms/binary32.ts";
import { convertBy } from "../../algorithms/callees.ts";
import type { KernelFunction } from "../../ir/kernel/function.ts";
import { natural, type Natural } from "../../ir/natural.ts";
import type { Exactness } from "../../kernels/floats.ts";
import type { Dialect } from "../../kernels/frame.ts";
import { varianceWithin } from "../../kernels/runs.ts";
import { defaultCast, type Overflow } from "../../model/conversion.ts";
import { BINARY32, extent, floorLog2, precisionOf, unitExponent } from "../../model/format.ts";
import type { FloatFormat } from "../../model/format.ts";
import { isRecord, type Formula } from "../../model/formula/formula.ts";
import type { Term } from "../../model/formula/term.ts";
import { gather } from "../registers/bytes.ts";
import { onPairs } from "../registers/operations.ts";
import { loadWindows } from "./codes.ts";
import { onFloats, Reader } from "./frame.ts";
import { fieldsAt, partLength, returningLanes, withFloatZeroPoints } from "./lanes.ts";
import { cheapestStaging, levelsOf, type Packer } from "./levels.ts";

const topExponent = (format: FloatFormat): number => floorLog2(extent(format, false));

function holds(format: FloatFormat, { precision, unit, largest }: Exactness): boolean {
  const isInRange = largest < 2 ** (topExponent(format) + 1);
  return precision <= precisionOf(format) && unit >= unitExponent(format) && isInRange;
}

/** An f32, in both halves of a register. */
type Doubler = (value: Natural, name: string, overflow?: Overflow) => Natural;

/** Gives the pairs to multiply levels by, one after the other, so that only the last product rounds. */
function factorsOf(
  reader: Reader,
  [levels, scale]: readonly [Term, Term],
  half: FloatFormat,
  doubled: Doubler,
): ((scale: Natural) => Natural[]) | undefined {
  const [ofLevels, ofScale] = [reader.exactness(levels), reader.exactness(scale)];
  if (holds(half, ofScale)) return (value) => [doubled(value, "scales")];

  // A power of two beyond the format's range is split. The first part keeps every level exact.
  const isPower = scale.op === "decode" && ofScale.precision === 1 && !scale.format.signed;
  const [lowest, highest] = [unitExponent(half) - Math.min(ofLevels.unit, 0), topExponent(half)];
  const reachesBothEnds = ofLevels.largest * 2 ** lowest <= 1 && ofLevels.unit + highest > 0;
  if (!isPower || !reachesBothEnds) return undefined;
  return (value) => {
    const first = value.max(floatBits(2 ** lowest)).min(floatBits(2 ** highest));
    const inverse = first.named("nearScale").below(2n * floatBits(1));
    const rest = onFloats("times", value, inverse);
    return [doubled(first, "nearScales"), doubled(rest, "restOfScales", "saturate")];
  };
}

/** For a value that is a level, perhaps less a zero point, times a scale. */
export function pairedReader(
  formula: Formula,
  half: FloatFormat,
  dialect: Dialect,
  pack: Packer,
): KernelFunction | undefined {
  // A pair shares one scale, so it must lie in one record.
  if (isRecord(formula) && formula.extent % 2 === 1) return undefined;
  const reader = new Reader(formula, dialect, "whole");
  const value = withFloatZeroPoints(reader);
  const varies = varianceWithin(reader.formula, partLength(reader));
  const split = ({ args }: Term): [own: Term, shared: Term] | undefined => {
    const [own, shared] = [args.find(varies), args.find((arg) => !varies(arg))];
    return own && shared && [own, shared];
  };
  const { precision, unit } = reader.exactness(value);
  const isExact = precision <= precisionOf(BINARY32) && unit >= unitExponent(BINARY32);
  const product = value.op === "*" && isExact ? split(value) : undefined;
  if (!product) return undefined;

  const [own, scale] = product;
  const isShifted = own.op === "+" || (own.op === "-" && varies(own.args[0]!));
  const [unshifted, shift] = (isShifted && split(own)) || [own];
  if (shift && ![own, shift].every((term) => holds(half, reader.exactness(term)))) return undefined;

  const doubled: Doubler = (word, name, overflow = "ieee") => {
    const cast = { ...defaultCast(BINARY32, half), overflow };
    const code = convertBy(dialect.method, cast, word, natural(reader.graph, 0));
    return gather([0, 1, 0, 1].map((at) => ({ word: code, at }))).named(name);
  };
  const loaded = loadWindows(reader);
  const level = levelsOf(reader, loaded, unshifted).find(({ term }) => term === unshifted);
  const staging = level && cheapestStaging(reader, level, half, pack);
  const factors = factorsOf(reader, product, half, doubled);
  if (!staging || !factors) return undefined;

  const pairAt = staging.build();
  return returningLanes(reader, 2, (lane) => {
    const at = reader.atLane(lane, fieldsAt(loaded, lane));
    const addend = shift && (own.op === "-" ? onFloats("negated", at.word(shift)) : at.word(shift));
    const levels = addend
      ? onPairs("add", half, pairAt(lane), doubled(addend, "shifts"))
      : pairAt(lane);
    return factors(at.word(scale)).reduce(
      (pair, factor) => onPairs("mul", half, pair, factor),
      levels,
    );
  });
}
