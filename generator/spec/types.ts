/** The `types` section. */
import type { z } from "zod";
import { defaultCast, type NanRule, type Outside, type Overflow } from "../model/conversion.ts";
import { BINARY64, codeBits, isFractional, type Format } from "../model/format.ts";
import { camelCase, snakeCase } from "../model/names.ts";
import { nativeType, PACKINGS, type Packing } from "../model/storage.ts";
import { functionName, MAX_TYPE_BITS, type NumberType, type TypeOperation } from "../model/type.ts";
import { checkName, checkRoundStyle, resolvePacking } from "./conversions.ts";
import type { Field } from "./document.ts";
import type { FormatTable } from "./format-table.ts";
import { conversionsOnly } from "./normalized.ts";
import {
  NEAREST_SATURATING,
  nanSchema,
  outsideSchema,
  overflowSchema,
  resolvePolicy,
  roundingSchema,
  type RoundStyle,
} from "./policy.ts";
import { validate } from "./validate.ts";
import { choice, record, text } from "./values.ts";

const MAX_DENSE_BITS = 16;
/** The first release had arithmetic only for floats of up to this width. */
const RELEASED_ARITHMETIC_BITS = 16;

interface Entry {
  readonly format: Format;
  readonly name?: string | undefined;
  readonly rounding?: RoundStyle | undefined;
  readonly overflow?: Overflow | undefined;
  readonly nan?: NanRule | undefined;
  readonly outside?: Outside | undefined;
  readonly packing?: Packing | undefined;
}

export function typeSchema(formats: FormatTable): z.ZodType<Entry> {
  return record({
    format: formats.reference().describe("A format of at most 32 bits, other than f32."),
    name: text.optional().describe("Default: the format's name."),
    rounding: roundingSchema.optional().describe("Any but stochastic. Default: nearest-even."),
    overflow: overflowSchema
      .optional()
      .describe("Default: ieee where the format has infinity, else saturate."),
    nan: nanSchema
      .optional()
      .describe("What a NaN operand or an invalid operation gives. Default: canonical."),
    outside: outsideSchema
      .optional()
      .describe("For a sign or a zero that the float lacks. Default: magnitude."),
    packing: choice(PACKINGS)
      .optional()
      .describe("How the elements of an array lie in memory. Default: dense up to 16 bits."),
  });
}

export function readType(field: Field, schema: z.ZodType<Entry>): NumberType | undefined {
  const entry = validate(field, schema);
  if (!entry) return undefined;
  const { format, rounding, overflow } = entry;
  const styles = { rounding: rounding && [rounding], overflow: overflow && [overflow] };
  const checks = [
    checkName(entry.name, 1, field.at("name")),
    checkRoundStyle(styles, field.at("overflow")),
    checkBuildable(entry, field),
  ];
  if (checks.includes(false)) return undefined;

  // An f64 stands for all that a type is given: any sign, zero, infinity and NaN.
  const defaults = defaultCast(BINARY64, format);
  const cast = resolvePolicy(
    {
      ...defaults,
      ...(rounding === NEAREST_SATURATING
        ? { overflow: "saturate" }
        : { rounding: rounding ?? defaults.rounding, overflow: overflow ?? defaults.overflow }),
      nan: entry.nan ?? defaults.nan,
      outside: entry.outside ?? defaults.outside,
    },
    field,
  );
  const usual = codeBits(format) <= MAX_DENSE_BITS ? "dense" : "padded";
  const packing = resolvePacking(format, entry.packing ?? usual, field.at("packing"));
  if (!cast || !packing) return undefined;
  return {
    name: snakeCase(entry.name ?? format.name),
    format,
    packing,
    rounding: cast.rounding,
    randomBits: cast.randomBits,
    overflow: cast.overflow,
    nan: cast.nan,
    outside: cast.outside,
  };
}

/** The operations whose names the first release left to specs. */
function laterOperations(format: Format): TypeOperation[] {
  const arithmetic = ["add", "sub", "mul", "div", "fma"] as const;
  if (format.kind === "integer") return ["neg", "abs", ...arithmetic];
  return codeBits(format) > RELEASED_ARITHMETIC_BITS ? [...arithmetic] : ["fma"];
}

/**
 * A function that types gained later gives way to an entry of its name, as a helper does: an older
 * spec must keep its meaning. Names count as equal if any target spells them alike.
 */
export function givingWay(type: NumberType, entries: readonly string[]): NumberType {
  const taken = new Set(entries.map(camelCase));
  const renamed = laterOperations(type.format).flatMap((operation) => {
    const wanted = functionName(type, operation);
    let name = wanted;
    for (let copy = 2; taken.has(camelCase(name)); copy++) name = `${wanted}_${copy}`;
    return name === wanted ? [] : [[operation, name] as const];
  });
  return renamed.length > 0 ? { ...type, renamed: Object.fromEntries(renamed) } : type;
}

export function canBeType(format: Format): boolean {
  return !isFractional(format) && codeBits(format) <= MAX_TYPE_BITS && nativeType(format) !== "f32";
}

function checkBuildable({ format, rounding }: Entry, field: Field): boolean {
  if (isFractional(format)) {
    const fix = "Ask for conversions to and from it, or for the type of a plain integer.";
    field.at("format").report(conversionsOnly(format, "a type", fix));
    return false;
  }
  const isNative = !canBeType(format);
  if (isNative) {
    field.at("format").report({
      cause: `${format.name} is a type of the languages themselves; generated ones have at most ${MAX_TYPE_BITS} bits and are not f32`,
      fix: "Use the language's own type, with conversions to and from it.",
    });
  }
  if (rounding === "stochastic") {
    field.at("rounding").report({
      cause: "a type cannot round stochastically, since its operators take no random number",
      fix: "Choose another rounding, and add a stochastic conversion to this format.",
    });
  }
  return !isNative && rounding !== "stochastic";
}
