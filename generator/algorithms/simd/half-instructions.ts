/** F16C and NEON round to f16 as IEEE 754 does, and quiet a NaN's payload. What a spec adds is done after that. */
import { Graph } from "../../ir/graph.ts";
import { input, type Natural } from "../../ir/natural.ts";
import { finish } from "../../ir/program.ts";
import { named, type SimdUnit } from "../../ir/simd/vector.ts";
import { vectorise } from "../../ir/simd/vectorise.ts";
import type { Cast, Conversion, Rounding } from "../../model/conversion.ts";
import { BINARY16, BINARY32, sameEncoding, type FloatFormat } from "../../model/format.ts";
import { convert } from "../convert.ts";
import { encodeNan } from "../nan.ts";
import { isNan } from "../unpack.ts";
import { requestFor, type Kernel } from "./kernel.ts";

/** In the order of `toHalf`'s numbers for them. */
const ROUNDINGS: readonly Rounding[] = [
  "nearest-even",
  "toward-negative",
  "toward-positive",
  "toward-zero",
];

function finished(cast: Cast, to: FloatFormat, code: Natural): Natural {
  if (cast.overflow === "saturate") return convert({ ...cast, from: to }, code, code, "integer");
  if (cast.nan === "payload-quiet") return code;
  return isNan(to, code)
    .named("isNan")
    .select(encodeNan(code, to, to, cast.nan), code);
}

/** Gives nothing where the instructions lose something that the spec keeps. */
export function halfKernel(conversion: Conversion, unit: SimdUnit): Kernel | undefined {
  const { from, to, rounding, overflow, via, nan } = conversion;
  const encodes = sameEncoding(from, BINARY32) && sameEncoding(to, BINARY16);
  const decodes = sameEncoding(from, BINARY16) && sameEncoding(to, BINARY32);
  const value = ROUNDINGS.indexOf(rounding);
  const confusesInfinities = encodes && overflow === "saturate-propagate";
  if (!(encodes || decodes) || value < 0 || confusesInfinities || via || nan === "payload")
    return undefined;

  const { inputs, resultBits } = requestFor(conversion, unit);
  const op = encodes ? "toHalf" : "fromHalf";
  const converted = named("converted", { op, bits: resultBits, args: inputs, value });
  const graph = new Graph();
  const result = finished(conversion, to as FloatFormat, input(graph, "bits", resultBits));
  return { inputs, results: vectorise(finish(graph, result.words(1)), [converted], resultBits) };
}
