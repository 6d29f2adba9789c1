/** A whole conversion, from code to code. */
import { Graph } from "../ir/graph.ts";
import { input, natural, type Natural } from "../ir/natural.ts";
import { WORD_BITS } from "../ir/node.ts";
import { finish, type Program } from "../ir/program.ts";
import { defaultCast, isStochastic, type Cast } from "../model/conversion.ts";
import { codeBits, codeMask, fractionBitsOf, isNormalized, ones } from "../model/format.ts";
import { sameEncoding, type Format } from "../model/format.ts";
import type { Context, Strategy, Value } from "./locate.ts";
import { encodeNan } from "./nan.ts";
import { expanded, unpackRatio, type Ratio } from "./normalized.ts";
import { encodeFloat } from "./to-float.ts";
import { convertInteger, encodeInteger } from "./to-integer.ts";
import { isNan, unpack } from "./unpack.ts";

export function wordCount(format: Format): number {
  return Math.ceil(codeBits(format) / WORD_BITS);
}

/** The code of a value that is not NaN. */
export function encode(
  value: Value | Ratio,
  to: Format,
  how: Omit<Context, "isNegative">,
): Natural {
  const context = { ...how, isNegative: value.isNegative };
  if (to.kind === "integer") return encodeInteger(value, to, context);
  return encodeFloat("count" in value ? expanded(value, to, how.policy) : value, to, context);
}

function convertNumber(cast: Cast, code: Natural, random: Natural, strategy: Strategy): Natural {
  const { from, to } = cast;
  const how = { policy: cast, random, strategy };
  if (isNormalized(from)) return encode(unpackRatio(from, code), to, how);
  if (from.kind === "integer" && to.kind === "integer") {
    const keepsStep = !to.normalized && fractionBitsOf(from) === fractionBitsOf(to);
    if (keepsStep) return convertInteger(code, from, to, cast.overflow);
  }
  return encode(unpack(from, code), to, how);
}

function convertVia(cast: Cast, code: Natural, random: Natural, strategy: Strategy): Natural {
  const { graph } = code;
  const via = cast.via!;
  const first = graph.scoped("via", () =>
    convert(defaultCast(cast.from, via), code, random, strategy).named("code"),
  );
  graph.step(`From here on the value is the ${via.name}.`);
  return convertNumber({ ...cast, from: via }, first, random, strategy);
}

/** Whether `to` has the same fields, with a mantissa no shorter, and even a NaN keeps its bits. */
export function onlyLengthens({ from, via, to, nan, overflow }: Cast): boolean {
  if (from.kind !== "float" || to.kind !== "float" || via) return false;
  const { mantissaBits, paddingBits } = to;
  const keepsSpecials = from.nanEncoding === "ieee" && nan === "payload" && overflow !== "saturate";
  return (
    keepsSpecials &&
    from.mantissaBits <= mantissaBits &&
    sameEncoding({ ...from, mantissaBits, paddingBits }, to)
  );
}

/** Bits above the code's width, padding, and random bits above `randomBits` are ignored. */
export function convert(cast: Cast, code: Natural, random: Natural, strategy: Strategy): Natural {
  const { from, to } = cast;
  if (onlyLengthens(cast)) {
    const distance = codeBits(to) - codeBits(from);
    const fields = codeMask(from) << BigInt(distance);
    const raised = code.shl(distance).low(wordCount(to) * WORD_BITS);
    return raised.and(fields);
  }
  const number = (cast.via ? convertVia : convertNumber)(cast, code, random, strategy);
  const result =
    from.kind === "float"
      ? isNan(from, code)
          .named("isNan")
          .select(encodeNan(code, from, to, cast.nan), number)
      : number;
  return result.atMost(ones(codeBits(to)));
}

/** Takes `bits`, or `low` and `high`; then `random`, if the rounding is stochastic. */
export function scalarProgram(cast: Cast, strategy: Strategy = "integer"): Program {
  const graph = new Graph();
  const code = input(graph, "bits", wordCount(cast.from) * WORD_BITS);
  const random = isStochastic(cast) ? input(graph, "random") : natural(graph, 0);
  return finish(graph, convert(cast, code, random, strategy).words(wordCount(cast.to)));
}
