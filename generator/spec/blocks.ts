/** The `blocks` section. */
import { z } from "zod";
import { BLOCK_LAYOUTS, BLOCK_PACKINGS, SCALE_RULES, type Block } from "../model/block.ts";
import { codeBits, type Format } from "../model/format.ts";
import { snakeCase } from "../model/names.ts";
import { defaultPacking, fillsUnit } from "../model/storage.ts";
import { blockFaults } from "./block-checks.ts";
import type { Field } from "./document.ts";
import type { FormatTable } from "./format-table.ts";
import { identifierFault } from "./names.ts";
import { NEAREST_SATURATING, roundingSchema, type RoundStyle } from "./policy.ts";
import { quote } from "./problems.ts";
import { didYouMean } from "./suggest.ts";
import { validate } from "./validate.ts";
import { choice, flag, integer, record, scalarOr, text } from "./values.ts";

type Options = Omit<Block, "scale" | "rounding"> & { scale: Format; rounding: RoundStyle };
type Entry = { readonly [Key in keyof Options]?: Options[Key] | undefined } & {
  readonly extends?: string | undefined;
};

const DEFAULTS = {
  fractionBits: 0,
  size: 32,
  scaleRule: "floor",
  rounding: "nearest-even",
  randomBits: 16,
  outside: "magnitude",
  negativeZero: true,
  layout: "separate",
} as const;

const NO_OVERFLOW = {
  cause: "elements always saturate, since the scale may leave the largest one out of range",
  fix: "Remove overflow, or choose scaleRule: round-up, under which nothing is clipped.",
};

export function blockSchema(formats: FormatTable): z.ZodType<Entry> {
  const format = formats.reference();
  const rule = choice(SCALE_RULES, { ocp: "floor", rceil: "round-up", nvfp4: "two-level" });
  const overflow = choice(
    ["saturate"],
    { satfinite: "saturate" },
    { ieee: NO_OVERFLOW, wrap: NO_OVERFLOW, "saturate-propagate": NO_OVERFLOW },
  );
  const options = record({
    extends: text.optional().describe("A built-in or earlier block to take the defaults from."),
    name: text.optional().describe("Default: the name of the block that it extends."),
    element: format.optional().describe("The elements' format, of at most 16 bits."),
    fractionBits: integer(0, 16).optional().describe("An integer element's binary places."),
    scale: format.optional().describe("The scale's float format. Default: ue8m0."),
    size: integer(8, 256).optional().describe("Elements in a block. Default: 32."),
    scaleRule: rule.optional().describe("How the scale is chosen. Default: floor."),
    rounding: roundingSchema.optional().describe("For the elements. Default: nearest-even."),
    randomBits: integer(1, 32).optional().describe("For stochastic rounding. Default: 16."),
    overflow: overflow.optional().describe("Elements always saturate."),
    outside: choice(["magnitude", "clamp"]).optional().describe("For an unsigned float element."),
    negativeZero: flag.optional().describe("False: -0 is never written, and reads as +0."),
    layout: choice(BLOCK_LAYOUTS).optional().describe("Default: separate scales and elements."),
    packing: choice(BLOCK_PACKINGS, { "low-first": "dense" })
      .optional()
      .describe("How narrow elements lie in bytes. Default: dense for 1, 2, 4 and 6 bits."),
  });
  return scalarOr(text, options).transform((entry) =>
    typeof entry === "string" ? { extends: entry } : entry,
  );
}

/** Reads the entries of one run. Each can extend those before it. */
export class BlockReader {
  readonly #schema: z.ZodType<Entry>;
  readonly #formats: FormatTable;
  readonly #known: Map<string, Block>;

  constructor(formats: FormatTable, builtIn: readonly Block[] = []) {
    this.#schema = blockSchema(formats);
    this.#formats = formats;
    this.#known = new Map(builtIn.map((block) => [block.name, block]));
  }

  read(field: Field): Block[] {
    const entry = validate(field, this.#schema);
    if (!entry) return [];
    const baseName = entry.extends ?? (entry.element ? undefined : entry.name);
    const base = baseName === undefined ? undefined : this.#find(baseName);
    if (entry.extends !== undefined && !base) {
      const advice = `The blocks so far are ${[...this.#known.keys()].join(", ")}.`;
      const fix = didYouMean(entry.extends, this.#known.keys(), advice);
      field.at("extends").report({ cause: `unknown block ${quote(entry.extends)}`, fix });
      return [];
    }

    const block = this.#resolve(entry, base, field);
    const faults = block ? blockFaults(block) : [];
    for (const [key, fault] of faults) field.at(key).report(fault);
    if (!block || faults.length > 0) return [];
    if (!this.#known.has(block.name)) this.#known.set(block.name, block);
    return [block];
  }

  #find(name: string): Block | undefined {
    return this.#known.get(name.toLowerCase()) ?? this.#known.get(snakeCase(name));
  }

  #resolve(entry: Entry, base: Block | undefined, field: Field): Block | undefined {
    const pick = <Key extends keyof typeof DEFAULTS>(key: Key): Options[Key] =>
      (entry[key] ?? base?.[key] ?? DEFAULTS[key]) as Options[Key];
    const name = entry.name ?? base?.name;
    const element = entry.element ?? base?.element;
    const scale = entry.scale ?? base?.scale ?? this.#formats.find("ue8m0")!;
    if (name === undefined || element === undefined) {
      const key = element ? "name" : "element";
      const fix = `Give "${key}", or "extends" with a built-in block such as mxfp4.`;
      return field.at(key).report({ cause: "a value is missing", fix });
    }
    const nameFault = identifierFault(name);
    if (nameFault) return field.at("name").report(nameFault);
    if (scale.kind !== "float" || codeBits(scale) > 32) {
      const cause = `a scale must be a float of at most 32 bits, which ${scale.name} is not`;
      return field.at("scale").report({ cause, fix: "Use one such as ue8m0, ue4m3, f16 or f32." });
    }

    // A packing that follows from the base's width goes with it. An order of nibbles is a choice,
    // so it stays, and is refused if the new element has no such order.
    const isSameWidth = base !== undefined && codeBits(base.element) === codeBits(element);
    const isOrder = base?.packing === "halves" || base?.packing === "high-first";
    // Two-bit elements do have an order, but released specs that change to them mean dense.
    const wasDense = base?.packing === "high-first" && [2, 4].includes(codeBits(element));
    const inherits = isSameWidth || (isOrder && !fillsUnit(element) && !wasDense);
    const packing = entry.packing ?? (inherits ? base.packing : defaultPacking(element));
    const rounding = pick("rounding");
    return {
      name: snakeCase(name),
      element,
      fractionBits: entry.fractionBits ?? (base?.element === element ? base.fractionBits : 0),
      scale,
      size: pick("size"),
      scaleRule: pick("scaleRule"),
      rounding: rounding === NEAREST_SATURATING ? "nearest-even" : rounding,
      randomBits: pick("randomBits"),
      outside: pick("outside"),
      negativeZero: pick("negativeZero"),
      layout: pick("layout"),
      packing: fillsUnit(element) && packing !== "halves" ? "padded" : packing,
    };
  }
}
