/** The TypeScript functions on one code or one number. */
import { binadeTableOf } from "../../algorithms/binades.ts";
import type { Module } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { asksFor, type Conversion } from "../../model/conversion.ts";
import { camelCase } from "../../model/names.ts";
import { printTypeScript } from "../../print/typescript.ts";
import { formOf, helper, keyOf, type OutputFile, type Owner } from "../output.ts";
import { heldAs, planOf, sidesOf, type Plan, type Side } from "../plan.ts";
import { render } from "../templates.ts";
import { binadeLookup } from "./binades.ts";

// Calls in place of literals, which tsc refuses for targets before ES2020. They are as fast.
const BIGINT = refer("BigInt");
const [LOW_WORD, WORD_BITS] = [`${BIGINT}(0xffffffff)`, `${BIGINT}(32)`];
const SPLIT_BITS = `Number(bits & ${LOW_WORD}), Number((bits >> ${WORD_BITS}) & ${LOW_WORD})`;
const JOINED_WORDS = `(${BIGINT}(words[1]!) << ${WORD_BITS}) | ${BIGINT}(words[0]!)`;

function isFloat(side: Side): boolean {
  return side.unitType === "f32" || side.unitType === "f64";
}

function codeType(side: Side): string {
  return side.isWide ? "bigint" : "number";
}

function asValue(to: Side, code: string): string {
  if (!to.isNative || to.unitType.startsWith("u")) return code;
  if (to.isWide) return `${BIGINT}.asIntN(64, ${code})`;
  const spare = 32 - to.unitBits;
  return spare === 0 ? `${code} | 0` : `(${code} << ${spare}) >> ${spare}`;
}

/** Floats pass through scratch words, so that f64 needs no bigint. */
function valueStatements({ from, to }: Plan, key: string, random: string): string[] {
  const parameter = from.isNative ? "value" : "bits";
  const usesWords = from.unitType === "f64" || to.unitType === "f64";
  const views = new Set([from, to].filter(isFloat).map((side) => side.unitType));
  if (views.size === 0)
    return [`return ${asValue(to, `${refer(`${key}Bits`)}(${parameter}${random})`)};`];

  const statements = [`const { words, ${[...views].join(", ")} } = ${refer("scratchViews")}();`];
  let code = from.isWide && usesWords ? SPLIT_BITS.replaceAll("bits", parameter) : parameter;
  if (isFloat(from)) {
    statements.push(`${from.unitType}[0] = value;`);
    code = from.isWide ? "words[0]!, words[1]!" : "words[0]!";
  }
  const call = `${refer(key + (usesWords ? "Words" : "Bits"))}(${code}${random}`;
  if (usesWords && to.isWide) {
    const whole = asValue(to, JOINED_WORDS);
    return [...statements, `${call}, words, 0);`, `return ${isFloat(to) ? "f64[0]!" : whole};`];
  }
  if (isFloat(to)) return [...statements, `words[0] = ${call});`, "return f32[0]!;"];
  return [...statements, `return ${asValue(to, `${call})`)};`];
}

function valueForm(plan: Plan, key: string, random: string): object {
  const { from, to } = plan;
  const typeOf = (side: Side): string => (isFloat(side) ? "number" : codeType(side));
  const roles = [
    ...(from.isNative ? [`taking ${heldAs(from)} as a ${typeOf(from)}`] : []),
    ...(to.isNative ? [`returning ${heldAs(to)} as a ${typeOf(to)}`] : []),
  ];
  return {
    summary: roles.join(" and "),
    roundsFirst: from.unitType === "f32",
    parameter: from.isNative ? "value" : "bits",
    fromType: typeOf(from),
    toType: typeOf(to),
    statements: valueStatements(plan, key, random),
  };
}

function scalarContext(
  conversion: Conversion,
  owner: Owner | undefined,
): Plan & { key: string; randomArgument: string } {
  const plan = planOf(conversion);
  const { from, to, isStochastic } = plan;
  const name = camelCase(conversion.name);
  const context = {
    name,
    key: keyOf(name, owner),
    export: owner && asksFor(conversion, "scalar") ? "export " : "",
    fromCode: codeType(from),
    toCode: codeType(to),
    unusedInputs: plan.unusedInputs.filter((input) => input !== "random"),
    joinedWords: JOINED_WORDS,
    splitBits: from.isWide ? SPLIT_BITS : "bits",
    randomParameter: isStochastic ? ", random: number" : "",
    randomArgument: isStochastic ? ", random" : "",
    body: printTypeScript(plan.program),
  };
  return { ...plan, ...context };
}

function declareWords(module: Module, conversion: Conversion, owner: Owner | undefined): void {
  const name = camelCase(conversion.name);
  const key = keyOf(name, owner);
  const code = (self: string, isFallback: boolean): string =>
    render("typescript/words", { ...scalarContext(conversion, owner), self, isFallback });
  const words: string = module.declare({
    ...formOf(owner, false, `${name}Words`),
    code() {
      const table = binadeTableOf(conversion);
      if (!table) return code(words, false);
      const inFull = helper(module, `${name}InFull`, (self) => code(self, true), `${key} in full`);
      return binadeLookup(module, conversion, table, key, inFull)(words);
    },
  });
}

/** Gives a reference to the function on codes. */
export function declareScalar(
  { module }: OutputFile,
  conversion: Conversion,
  owner: Owner | undefined,
): string {
  const { from, to } = sidesOf(conversion);
  const name = camelCase(conversion.name);
  const bits = module.declare({
    ...formOf(owner, asksFor(conversion, "scalar"), `${name}Bits`),
    code: () => render("typescript/scalar", scalarContext(conversion, owner)),
  });
  if (from.isWide || to.isWide) declareWords(module, conversion, owner);
  return bits;
}

export function declareValueForm(
  { module }: OutputFile,
  conversion: Conversion,
  owner: Owner | undefined,
): void {
  const { from, to } = sidesOf(conversion);
  if (!owner || !asksFor(conversion, "scalar") || !(from.isNative || to.isNative)) return;
  module.declare({
    ...formOf(owner, true, camelCase(conversion.name)),
    code() {
      const context = scalarContext(conversion, owner);
      return render("typescript/value", {
        ...context,
        value: valueForm(context, context.key, context.randomArgument),
      });
    },
  });
}
