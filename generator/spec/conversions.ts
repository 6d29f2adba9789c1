/** The `conversions` section. */
import { z } from "zod";
import {
  CONVERSION_FORMS,
  SCALINGS,
  defaultCast,
  MAX_WIDTH,
  type Cast,
  type Conversion,
  type ConversionForm,
  type NanRule,
  type Outside,
  type Overflow,
  type Scaling,
} from "../model/conversion.ts";
import { codeBits, isExactInBinary32, isNormalized, type Format } from "../model/format.ts";
import { snakeCase } from "../model/names.ts";
import { PACKINGS, defaultPacking, fillsUnit, storageOf, type Packing } from "../model/storage.ts";
import type { Field } from "./document.ts";
import type { FormatTable } from "./format-table.ts";
import { LIMITS } from "./limits.ts";
import { defaultName, identifierFault } from "./names.ts";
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
import { choice, flagOr, integer, oneOrMore, record, scalarOr, text } from "./values.ts";

interface Entry {
  readonly from: Format[];
  readonly to: Format[];
  readonly rounding?: RoundStyle[] | undefined;
  readonly randomBits?: number | undefined;
  readonly overflow?: Overflow[] | undefined;
  readonly nan?: NanRule | undefined;
  readonly outside?: Outside | undefined;
  readonly via?: Format | undefined;
  readonly packing?: Packing | Partial<Record<"from" | "to", Packing | undefined>> | undefined;
  readonly width?: number[] | undefined;
  readonly scaled?: Scaling[] | undefined;
  readonly only?: ConversionForm[] | undefined;
  readonly name?: string | undefined;
}

const scaledSchema = scalarOr(
  flagOr(SCALINGS),
  z.array(choice(SCALINGS), { error: "multiply, divide or a list of them" }),
).transform((given) => {
  const asked = [given === true ? "multiply" : given].flat();
  const scalings = SCALINGS.filter((scaling) => asked.includes(scaling));
  return scalings.length > 0 ? scalings : undefined;
});

export function conversionSchema(formats: FormatTable): z.ZodType<Entry> {
  const format = formats.reference();
  const packing = choice(PACKINGS);
  return record({
    from: oneOrMore(format).describe("The source format, or a list of them."),
    to: oneOrMore(format).describe("The target format, or a list of them."),
    rounding: oneOrMore(roundingSchema).optional().describe("Default: nearest-even."),
    randomBits: integer(1, 32).optional().describe("For stochastic rounding. Default: 16."),
    overflow: oneOrMore(overflowSchema)
      .optional()
      .describe("Default: ieee where the target has infinity, else saturate."),
    nan: nanSchema.optional().describe("What a NaN input becomes. Default: canonical."),
    outside: outsideSchema
      .optional()
      .describe("For a sign or a zero that the target float lacks. Default: magnitude."),
    via: format.optional().describe("A format to round through first."),
    packing: scalarOr(packing, record({ from: packing.optional(), to: packing.optional() }))
      .optional()
      .describe("How narrow codes lie in memory. Default: dense for 1, 2, 4 and 6 bits."),
    width: oneOrMore(integer(1, MAX_WIDTH))
      .optional()
      .describe("Vector widths. Default: as many of the narrower side as fit 32 bits."),
    scaled: scaledSchema
      .optional()
      .describe(
        "Add forms that multiply or divide by a run-time f32, and an amax. true is multiply.",
      ),
    only: oneOrMore(choice(CONVERSION_FORMS))
      .optional()
      .describe("The forms to generate. Default: all."),
    name: text.optional().describe("Default: <from>_to_<to>, with suffixes for other options."),
  });
}

/** Reads the entries of one run, which share its formats and its limit. */
export class ConversionReader {
  readonly #schema: z.ZodType<Entry>;
  #count = 0;

  constructor(formats: FormatTable) {
    this.#schema = conversionSchema(formats);
  }

  read(field: Field): Conversion[] {
    const entry = validate(field, this.#schema);
    if (!entry) return [];
    const lists = [entry.from, entry.to, entry.rounding, entry.overflow];
    const count = lists.reduce((product, list) => product * (list?.length ?? 1), 1);
    const isNamedWell = checkName(entry.name, count, field.at("name"));
    if (!this.#admit(count, field) || !checkRoundStyle(entry, field.at("overflow"))) return [];
    const conversions = expand(entry).flatMap((cast) => resolve(cast, entry, field) ?? []);
    return isNamedWell ? conversions : [];
  }

  #admit(count: number, field: Field): boolean {
    const wasWithinLimit = this.#count <= LIMITS.conversions;
    this.#count += count;
    if (this.#count <= LIMITS.conversions) return true;
    const cause = `this brings the run to ${this.#count} conversions, over the limit of ${LIMITS.conversions}`;
    if (wasWithinLimit) field.report({ cause, fix: "Shorten the lists, or use several runs." });
    return false;
  }
}

export function checkName(name: string | undefined, count: number, field: Field): boolean {
  if (name === undefined) return true;
  const shared = {
    cause: `one name cannot serve the ${count} conversions that the lists give`,
    fix: "Remove the name, or give each conversion its own entry.",
  };
  const fault = identifierFault(name) ?? (count > 1 ? shared : undefined);
  if (fault) field.report(fault);
  return !fault;
}

export function checkRoundStyle(
  { rounding, overflow }: Pick<Entry, "rounding" | "overflow">,
  field: Field,
): boolean {
  const other = overflow?.find((rule) => rule !== "saturate");
  if (other === undefined || !rounding?.includes(NEAREST_SATURATING)) return true;
  field.report({
    cause: `${NEAREST_SATURATING} saturates, which contradicts ${other}`,
    fix: "Remove overflow, or use rounding: nearest-even.",
  });
  return false;
}

function expand(entry: Entry): Cast[] {
  const pairs = entry.from.flatMap((from) => entry.to.map((to) => defaultCast(from, to)));
  return pairs.flatMap((defaults) =>
    (entry.rounding ?? [defaults.rounding]).flatMap((rounding) =>
      (entry.overflow ?? [defaults.overflow]).map((overflow) => ({
        ...defaults,
        ...(rounding === NEAREST_SATURATING
          ? ({ rounding: "nearest-even", overflow: "saturate" } as const)
          : { rounding, overflow }),
        randomBits: entry.randomBits ?? defaults.randomBits,
        nan: entry.nan ?? defaults.nan,
        outside: entry.outside ?? defaults.outside,
        ...(entry.via && { via: entry.via }),
      })),
    ),
  );
}

function resolve(asked: Cast, entry: Entry, field: Field): Conversion | undefined {
  const cast = resolvePolicy(asked, field);
  const [from, to] = (["from", "to"] as const).map((side) => {
    const packing = typeof entry.packing === "string" ? entry.packing : entry.packing?.[side];
    return resolvePacking(asked[side], packing, field.at("packing"));
  });
  const canScale = !entry.scaled || checkScaled(asked, field.at("scaled"));
  if (!cast || !from || !to || !canScale) return undefined;

  const narrowest = Math.min(
    storageOf(cast.from, from).storedBits,
    storageOf(cast.to, to).storedBits,
  );
  return {
    ...cast,
    name: entry.name === undefined ? defaultName(asked) : snakeCase(entry.name),
    packing: { from, to },
    widths: entry.width?.toSorted((a, b) => a - b) ?? [Math.max(Math.floor(32 / narrowest), 1)],
    ...(entry.scaled && { scaled: entry.scaled }),
    ...(entry.only && { only: entry.only }),
  };
}

function checkScaled({ from, to }: Cast, field: Field): boolean {
  // No float holds 1/255, so such a value is the nearest f32, as it is in a shader.
  const fits = isNormalized(from) || isExactInBinary32(from);
  const cause = !fits
    ? `f32 cannot hold every value of ${from.name}`
    : codeBits(to) > 32 && `${to.name} is wider than that`;
  const fix = "Remove scaled, or convert by way of f32 in two steps.";
  if (cause) field.report({ cause: `scaling is done in f32, and ${cause}`, fix });
  return !cause;
}

export function resolvePacking(
  format: Format,
  asked: Packing | undefined,
  field: Field,
): Packing | undefined {
  if (fillsUnit(format)) return "padded";
  const packing = asked ?? defaultPacking(format);
  const bits = codeBits(format);
  const allowed = { dense: bits <= 16, padded: true, "high-first": bits === 2 || bits === 4 };
  if (allowed[packing]) return packing;
  const widths = packing === "dense" ? "at most 16" : "2 or 4";
  return field.report({
    cause: `${packing} packing is for codes of ${widths} bits, and ${format.name} has ${bits}`,
    fix: `Use ${allowed.dense ? "dense or padded" : "padded"} for it; { from, to } sets each side.`,
  });
}
