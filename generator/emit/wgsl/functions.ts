/** The WGSL functions of one conversion. */
import { isInWords } from "../../algorithms/packing.ts";
import { WORD_BITS } from "../../ir/node.ts";
import { entryKey } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { printWgsl } from "../../print/wgsl.ts";
import { packing, unpacking } from "../packing.ts";
import { times, type Plan, type Side, type Sides } from "../plan.ts";
import { render } from "../templates.ts";
import { vectorSummary, wordsHolding } from "../vectors.ts";

/** WGSL's own type for a side's values. */
export function numberType(side: Side): string | undefined {
  return side.isNative && side.unitBits === WORD_BITS ? side.unitType : undefined;
}

export function hasValueForm({ from, to }: Sides): boolean {
  return numberType(from) !== undefined || numberType(to) !== undefined;
}

export function codeType(side: Side): string {
  return side.isWide ? "vec2<u32>" : "u32";
}

function lanesType(lane: string, count: number): string {
  if (count === 1) return lane;
  return count <= 4 && !lane.startsWith("vec")
    ? `vec${count}<${lane}>`
    : `array<${lane}, ${count}>`;
}

export function vectorType(side: Side, width: number, lane = codeType(side)): string {
  if (!isInWords(side)) return lanesType(lane, width);
  const words = wordsHolding(side, width);
  return words === 1 ? "u32" : `array<u32, ${words}>`;
}

function item(name: string, count: number, index: number): string {
  return count === 1 ? name : `${name}[${index}]`;
}

function construct(type: string, items: readonly string[]): string {
  return items.length === 1 ? items[0]! : `${type}(${items.join(", ")})`;
}

/** Reads the lanes of `value` as another type. */
export function bitcast(value: string, lane: string, width: number): string {
  if (width <= 4) return `bitcast<${lanesType(lane, width)}>(${value})`;
  const lanes = times(width, (index) => `bitcast<${lane}>(${value}[${index}])`);
  return construct(lanesType(lane, width), lanes);
}

/** The form that takes and returns WGSL's own numbers, around the exact form `<name>_bits`. */
export function valueForm(plan: Plan, name: string, width?: number): string {
  const { from, to, isStochastic } = plan;
  const count = width ?? 1;
  const typeOf = (side: Side): string =>
    width ? vectorType(side, width, numberType(side)) : (numberType(side) ?? codeType(side));
  const needsCast = (side: Side): boolean => (numberType(side) ?? "u32") !== "u32";
  const parameter = numberType(from) ? (count > 1 ? "values" : "value") : "bits";
  const argument = needsCast(from) ? bitcast(parameter, "u32", count) : parameter;
  const call = `${name}_bits(${argument}${isStochastic ? ", random" : ""})`;
  const isBound = needsCast(to) && count > 4;
  const result = isBound ? "codes" : call;
  return render("wgsl/value", {
    name,
    parameter,
    fromType: typeOf(from),
    toType: typeOf(to),
    randomType: isStochastic && lanesType("u32", count),
    hasNumbers: hasValueForm(plan),
    hasFloat: from.unitType === "f32" || to.unitType === "f32",
    codes: isBound && call,
    result: needsCast(to) ? bitcast(result, to.unitType, count) : result,
  });
}

/** From `bits`, and any `random`, by way of the scalar form: the lanes' codes, if they need a name, and the result. */
export function vectorParts(
  plan: Plan,
  scalar: string,
  width: number,
): { codes: string | false; result: string } {
  const { from, to, isStochastic } = plan;
  const word = (index: number): string => item("bits", wordsHolding(from, width), index);
  const inputs = isInWords(from)
    ? unpacking(printWgsl, from, width, WORD_BITS, word)
    : times(width, (lane) => item("bits", width, lane));
  const calls = inputs.map(
    (code, lane) => `${scalar}(${code}${isStochastic ? `, ${item("random", width, lane)}` : ""})`,
  );
  const isBound = isInWords(to) && width > 1;
  const codes = isBound ? times(width, (lane) => `codes[${lane}]`) : calls;
  const words = isInWords(to) ? packing(printWgsl, to, codes, WORD_BITS) : codes;
  return {
    codes: isBound && construct(lanesType("u32", width), calls),
    result: construct(vectorType(to, width), words),
  };
}

export function exactVectorForm(plan: Plan, name: string, width: number): string {
  const { from, to, isStochastic } = plan;
  return render("wgsl/vector", {
    name,
    key: entryKey(name),
    width,
    summary: vectorSummary(from, to, width),
    fromType: vectorType(from, width),
    toType: vectorType(to, width),
    randomType: isStochastic && lanesType("u32", width),
    ...vectorParts(plan, refer(entryKey(`${name}_bits`)), width),
  });
}

export function scalarFunction(plan: Plan, key: string): string {
  const body = printWgsl(plan.program);
  return render("wgsl/scalar", {
    ...plan,
    key,
    fromType: codeType(plan.from),
    toType: codeType(plan.to),
    statements: body.statements,
    result: construct(codeType(plan.to), body.results),
  });
}
