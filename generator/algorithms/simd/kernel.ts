/** A conversion as vectors, by the cheapest method that its formats allow. */
import { WORD_BITS } from "../../ir/node.ts";
import { reachable } from "../../ir/program.ts";
import { withShortcuts } from "../../ir/simd/shortcuts.ts";
import {
  costOf,
  inputVector,
  laneBitsFor,
  named,
  resize,
  type LaneBits,
  type SimdUnit,
  type Vector,
} from "../../ir/simd/vector.ts";
import { vectorise } from "../../ir/simd/vectorise.ts";
import {
  hasFractionalFormat,
  isStochastic,
  type Cast,
  type Conversion,
} from "../../model/conversion.ts";
import type { IntegerFormat } from "../../model/format.ts";
import { storageOf, type Storage } from "../../model/storage.ts";
import { scalarProgram } from "../convert.ts";
import { laneProgram } from "../lanes.ts";
import { byCarrying, byMoving, byOverlay } from "./halves.ts";
import { fromShortInteger, toShortInteger } from "./integers.ts";
import { lookUp } from "./lookups.ts";

export interface Request {
  readonly cast: Cast;
  /** The words of the source's codes, then a random word if the rounding is stochastic. */
  readonly inputs: readonly Vector[];
  /** Nothing lies above these bits of a code's lane. */
  readonly storedBits: number;
  readonly resultBits: LaneBits;
  readonly unit: SimdUnit;
}

export interface Kernel {
  readonly inputs: readonly Vector[];
  /** A vector for each word of the target's codes. */
  readonly results: readonly Vector[];
}

type Method = (request: Request) => Vector[] | undefined;

/** The narrowest lanes that hold a side's code, or a word of it. */
export function laneBitsOf({ storedBits }: Storage): LaneBits {
  return laneBitsFor(2 ** storedBits - 1);
}

export function requestFor(conversion: Conversion, unit: SimdUnit): Request {
  const from = storageOf(conversion.from, conversion.packing.from);
  const words = from.storedBits > WORD_BITS ? ["low", "high"] : ["bits"];
  const inputs = words.map((name) => inputVector(laneBitsOf(from), name));
  if (isStochastic(conversion)) inputs.push(inputVector(32, "random"));
  const resultBits = laneBitsOf(storageOf(conversion.to, conversion.packing.to));
  return { cast: conversion, inputs, storedBits: from.storedBits, resultBits, unit };
}

const byArithmetic: Method = ({ cast, inputs, storedBits, resultBits, unit }) =>
  vectorise(laneProgram(cast, storedBits, unit), inputs, resultBits);

/** One widening of the codes can cost less than one of every value made from them. */
const widenedFirst: Method = (request) => {
  const {
    inputs: [code, ...rest],
    resultBits,
  } = request;
  if (code!.bits >= resultBits) return undefined;
  return byArithmetic({ ...request, inputs: [resize(code!, resultBits), ...rest] });
};

/** Saturating to a narrower signed integer on the way changes nothing, and is one instruction. */
const narrowedFirst: Method = (request) => {
  const {
    cast,
    inputs: [code, ...rest],
    resultBits,
  } = request;
  const { from, to } = cast;
  if (from.kind !== "integer" || to.kind !== "integer" || cast.via) return undefined;
  if (hasFractionalFormat(cast)) return undefined;
  if (!from.signed || from.bits !== code!.bits || cast.overflow === "wrap") return undefined;
  const bits = ([8, 16] as const).find((each) => each >= to.bits + Number(!to.signed));
  if (bits === undefined || bits >= from.bits || bits < resultBits) return undefined;

  const narrower: IntegerFormat = { ...from, bits };
  const inputs = [named("narrowed", resize(code!, bits, true)), ...rest];
  return byArithmetic({ ...request, cast: { ...cast, from: narrower }, inputs, storedBits: bits });
};

/** SSE has helpers that shift any word by a lane's own count. They beat the lowered shifts of long words. */
const byShiftHelpers: Method = (request) =>
  request.unit === "sse" ? byArithmetic({ ...request, unit: "avx2" }) : undefined;

const byLookups: Method = ({ cast, inputs, storedBits, resultBits }) => {
  if (storedBits > 8) return undefined;
  const program = scalarProgram(cast);
  if (reachable(program.results).some(({ text }) => text === "random")) return undefined;
  return lookUp(program, cast.from, inputs[0]!, storedBits, resultBits);
};

const METHODS = [
  byArithmetic,
  widenedFirst,
  narrowedFirst,
  byMoving,
  byCarrying,
  byOverlay,
  byLookups,
  fromShortInteger,
  toShortInteger,
  byShiftHelpers,
];

export function conversionKernel(conversion: Conversion, unit: SimdUnit): Kernel {
  const request = requestFor(conversion, unit);
  const results = METHODS.map((method) => method(request))
    .filter((vectors) => vectors !== undefined)
    .map((vectors) => withShortcuts(vectors, unit))
    .reduce((best, next) => (costOf(next, unit) < costOf(best, unit) ? next : best));
  return { inputs: request.inputs, results };
}
