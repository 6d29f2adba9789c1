/**
 * The ways in which instructions can perform a conversion. A route widens the source without loss
 * to a type that the hardware has, then rounds once. NaN inputs are left to the route's user.
 */
import {
  canExceedRange,
  defaultCast,
  hasFractionalFormat,
  isStochastic,
  type Cast,
} from "../../model/conversion.ts";
import {
  codeBits,
  hasInfinity,
  precisionOf,
  sameEncoding,
  unitExponent,
  type FloatFormat,
  type Format,
} from "../../model/format.ts";
import { escapesUnder, holdsExactly, ignoresRounding, takesMagnitudes } from "./exactness.ts";
import * as ptx from "../../machines/ptx/formats.ts";
import * as steps from "./steps.ts";
import type { Step } from "./steps.ts";
import { INSTRUCTIONS, type Instruction } from "../../machines/ptx/table.ts";

export type Route = readonly Step[];

const SOURCES = [...new Map(INSTRUCTIONS.map(({ from }) => [from.name, from])).values()];
const BY_SOURCE = new Map(
  SOURCES.map((type) => [type, INSTRUCTIONS.filter(({ from }) => from.name === type.name)]),
);

function instructionsFrom(format: Format): readonly Instruction[] {
  return BY_SOURCE.get(SOURCES.find((type) => sameEncoding(type, format))!) ?? [];
}

function isEmbeddedIn(from: FloatFormat, type: FloatFormat): boolean {
  const { mantissaBits, signed, paddingBits } = type;
  const fits =
    from.nanEncoding === "ieee"
      ? from.mantissaBits <= mantissaBits
      : from.mantissaBits === mantissaBits;
  const filled = { ...from, mantissaBits, signed, paddingBits };
  return fits && (signed || !from.signed) && sameEncoding(filled, type);
}

/** Steps without a conversion instruction that take the source to a type of PTX. */
function entries(from: Format): Step[] {
  if (from.kind === "integer") {
    return from.bits < 32 ? [steps.extendStep(from, ptx.S32)] : [];
  }
  const hosts = SOURCES.filter(
    (type): type is FloatFormat => type.kind === "float" && isEmbeddedIn(from, type),
  );
  const others = hosts.filter((type) => !sameEncoding(type, from));
  const scales =
    from.hasZero &&
    from.exponentBits < ptx.F32.exponentBits &&
    from.bias >= 0 &&
    from.bias < 2 * ptx.F32.bias &&
    holdsExactly(from, ptx.F32);
  return [
    ...others.map((type) => steps.embedStep(from, type)),
    ...(scales ? [steps.scaleStep(from)] : []),
  ];
}

function endOf(route: Route, from: Format): Format {
  return route.at(-1)?.to ?? from;
}

/** Exact routes to the source itself and to every type on the way to f32. */
function widenings(from: Format): Route[] {
  const extend = (route: Route): Route[] => {
    const end = endOf(route, from);
    const wider = instructionsFrom(end).filter(
      ({ to, rounding }) =>
        to.kind === "float" &&
        (end.kind === "integer"
          ? to === ptx.F32 && rounding === "nearest-even" && holdsExactly(from, to)
          : rounding === undefined && to !== ptx.F64),
    );
    const embeds = route.at(-1)?.instructions.length && end === ptx.BF16;
    const next = [
      ...wider.map(steps.instructionStep),
      ...(embeds ? [steps.embedStep(ptx.BF16, ptx.F32)] : []),
    ];
    return [route, ...next.flatMap((step) => extend([...route, step]))];
  };
  return [[], ...entries(from).map((step) => [step])].flatMap(extend);
}

function roundingToOdd(type: Format): Step[] {
  const [down, up] = (["toward-negative", "toward-positive"] as const).map((mode) =>
    instructionsFrom(type).find(({ to, rounding }) => to === ptx.F32 && rounding === mode),
  );
  return down && up && !holdsExactly(type, ptx.F32) ? [steps.toOddStep(down, up)] : [];
}

/** Whether f32 has two bits to spare at every magnitude of the target. */
function toleratesOdd(cast: Cast): boolean {
  const { to } = cast;
  return (
    to.kind === "float" &&
    !isStochastic(cast) &&
    precisionOf(to) + 2 <= precisionOf(ptx.F32) &&
    to.mantissaBits + 2 <= ptx.F32.mantissaBits &&
    unitExponent(to) - 2 >= unitExponent(ptx.F32) &&
    !canExceedRange(to, ptx.F32)
  );
}

function roundsAlike({ rounding }: Instruction, cast: Cast): boolean {
  if (rounding === undefined) return true;
  // One rounding is enough to offer where all give the same.
  if (ignoresRounding(cast)) return rounding === "nearest-even";
  return rounding === (cast.rounding === "half-ulp-truncate" ? "nearest-away" : cast.rounding);
}

/** The step, with whatever makes it overflow as the cast does; nothing if that cannot be had. */
function withOverflow(step: Step, does: Cast["overflow"], type: Format, cast: Cast): Step[] {
  const [has, wants] = [escapesUnder(does, cast), escapesUnder(cast.overflow, cast)];
  if (has.finite === wants.finite && has.infinite === wants.infinite) return [step];
  if (does === "ieee") {
    return hasInfinity(cast.to) ? [steps.saturating(step, type, wants.infinite)] : [];
  }
  const isSymmetric = !wants.finite || cast.rounding === "nearest-even";
  return isSymmetric ? [steps.overflowing(step, type as FloatFormat, wants.finite)] : [];
}

function floatEndings(type: Format, to: FloatFormat, cast: Cast): Route[] {
  if (!takesMagnitudes(cast)) return [];
  const ending = (target: Format): Route[] =>
    instructionsFrom(type)
      .filter((each) => sameEncoding(each.to, target) && roundsAlike(each, cast))
      .flatMap((each) => withOverflow(steps.instructionStep(each), each.overflow, type, cast))
      .map((step) => [step]);
  const toOdd =
    sameEncoding(to, ptx.F32) && cast.rounding === "to-odd"
      ? roundingToOdd(type).flatMap((step) => withOverflow(step, "ieee", type, cast))
      : [];

  // A format that lacks only the sign has the codes of its signed twin.
  const hasTwin = !to.signed && (!cast.from.signed || type.kind === "float");
  const dropSign = hasTwin && cast.from.signed ? [steps.dropSignStep(type as FloatFormat)] : [];
  const viaTwin = hasTwin ? ending({ ...to, signed: true }) : [];
  return [
    ...ending(to),
    ...toOdd.map((step) => [step]),
    ...viaTwin.map((route) => [...dropSign, ...route]),
  ];
}

function integerEndings(type: Format, cast: Cast): Route[] {
  const { from, to } = cast;
  if (cast.overflow === "wrap" && (canExceedRange(from, to) || hasInfinity(from))) return [];
  if (cast.rounding === "nearest-away" && !ignoresRounding(cast) && sameEncoding(type, ptx.F32)) {
    const truncations = integerEndings(type, { ...cast, rounding: "toward-zero" });
    return truncations.map((route) => [steps.halfAwayStep(), ...route]);
  }
  const towards = (source: Format, target: Format): Step[] =>
    instructionsFrom(source)
      .filter((each) => sameEncoding(each.to, target) && roundsAlike(each, cast))
      .map(steps.instructionStep);
  const direct = towards(type, to).map((step) => [step]);
  if (type.kind === "integer" || codeBits(to) >= 32) return direct;

  // Saturating twice is saturating once.
  const clamps = [...towards(ptx.S32, to), steps.softwareStep(defaultCast(ptx.S32, to), "integer")];
  const clamped = towards(type, ptx.S32).flatMap((step) => clamps.map((clamp) => [step, clamp]));
  return [...direct, ...clamped];
}

function softwareEndings(type: Format, cast: Cast): Route[] {
  // Without a rounding to do, truncation is the least work.
  const rounding = ignoresRounding(cast) ? "toward-zero" : cast.rounding;
  const rest: Cast = { ...cast, from: type, rounding };
  return (["integer", "float"] as const).map((strategy) => [steps.softwareStep(rest, strategy)]);
}

function directRoutes(cast: Cast): Route[] {
  const { from, to } = cast;
  const exact = widenings(from);
  const odd =
    toleratesOdd(cast) && !holdsExactly(from, ptx.F32)
      ? exact.flatMap((route) => roundingToOdd(endOf(route, from)).map((step) => [...route, step]))
      : [];
  return [...exact, ...odd].flatMap((start) => {
    const type = endOf(start, from);
    const isThere = sameEncoding(type, to) && !(hasInfinity(from) && cast.overflow === "saturate");
    if (isThere) return [start];
    const endings = to.kind === "float" ? floatEndings(type, to, cast) : integerEndings(type, cast);
    const inSoftware = start.length === 0 || type === ptx.F32 ? softwareEndings(type, cast) : [];
    return [...endings, ...inSoftware].map((ending) => [...start, ...ending]);
  });
}

/** Routes without any instruction are among them. `prune` keeps those worth joining to others. */
export function routesOf(cast: Cast, prune: (cast: Cast, routes: Route[]) => Route[]): Route[] {
  // The table's integers are plain ones.
  if (hasFractionalFormat(cast)) return [];
  const { from, via } = cast;
  const rest = { ...cast, via: undefined };
  if (!via) return directRoutes(rest);
  const keepsZeros = via.kind === "float" && via.nanEncoding === "ieee";
  if (keepsZeros && holdsExactly(from, via)) return directRoutes(rest);

  const [firsts, seconds] = [defaultCast(from, via), { ...rest, from: via }].map((leg) =>
    prune(leg, directRoutes(leg)),
  );
  return firsts!.flatMap((first) => seconds!.map((second) => [...first, ...second]));
}
