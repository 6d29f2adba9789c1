/** The conversions whose arrays are timed, and their tasks. */
import type { FloatFormat } from "../../generator/index.ts";
import { dyadicToNumber, extent } from "../../generator/model/format.ts";
import { camelCase } from "../../generator/model/names.ts";
import type { Task } from "./contest.ts";
import { taskOf, type Generated } from "./conversions.ts";
import { valuesFor, type DataKind } from "./data.ts";

export interface Setting {
  readonly data: DataKind;
  readonly power: number;
}

const FORMATS = ["f16", "bf16", "e4m3", "e3m2", "e2m1", "own8"];
/** No library has this one. */
const OWN_FORMAT = { exponentBits: 3, mantissaBits: 4, bias: 4, nanEncoding: "negative-zero" };
export const PAIRS = [
  ...FORMATS.map((to) => ({ from: "f32", to })),
  { from: "f64", to: "f16" },
  ...FORMATS.map((from) => ({ from, to: "f32" })),
];
export const ARRAY_SPEC = { formats: { own8: OWN_FORMAT }, conversions: PAIRS };

/** Longer arrays repeat the values of this one. */
export const MAIN_POWER = 20;

export function makeTask(generated: Generated, name: string, { data, power }: Setting): Task {
  const conversion = generated.conversions.find((each) => each.name === name)!;
  const isEncoding = conversion.to.name !== "f32";
  const narrow = (isEncoding ? conversion.to : conversion.from) as FloatFormat;
  const count = 2 ** Math.min(power, MAIN_POWER);
  // The peers disagree on overflow.
  const largest = dyadicToNumber(extent(narrow, false));
  const values = valuesFor(data, narrow, count).map((x) =>
    Math.max(Math.min(x, largest), -largest),
  );
  const floats = conversion.from.name === "f64" ? values : Float32Array.from(values);
  const encode = generated.exports[camelCase(`f32_to_${narrow.name}_array`)]!;
  return taskOf(generated, conversion, isEncoding ? floats : encode(floats), 2 ** power / count);
}
