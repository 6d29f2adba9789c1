/** What a table of codes means as numbers, so that a technique can tell whether it fits. */
import { floatBits } from "../../algorithms/binary32.ts";
import { keyOfCast } from "../../algorithms/callees.ts";
import { scalarProgram } from "../../algorithms/convert.ts";
import { evaluator } from "../../ir/evaluate.ts";
import { defaultCast, type Cast } from "../../model/conversion.ts";
import { BINARY32, type Format } from "../../model/format.ts";

const converters = new Map<string, (code: number) => number>();

/** Runs a conversion whose sides fit a word. */
export function converterOf(cast: Cast): (code: number) => number {
  const key = keyOfCast(cast);
  if (!converters.has(key)) {
    const [run, known] = [evaluator(scalarProgram(cast)), new Map<number, number>()];
    converters.set(key, (code) => known.get(code) ?? known.set(code, run([code])[0]!).get(code)!);
  }
  return converters.get(key)!;
}

/** f32 must hold the format's values. */
export function valuesOf(format: Format, codes: readonly number[]): number[] {
  const bits = Uint32Array.from(codes, converterOf(defaultCast(format, BINARY32)));
  return [...new Float32Array(bits.buffer)];
}

/** Gives nothing unless the format holds every value. */
export function codesOf(format: Format, values: readonly number[]): number[] | undefined {
  const encode = converterOf(defaultCast(BINARY32, format));
  const codes = values.map((value) => encode(Number(floatBits(value))));
  const back = valuesOf(format, codes);
  return back.every((value, at) => Object.is(value, values[at])) ? codes : undefined;
}
