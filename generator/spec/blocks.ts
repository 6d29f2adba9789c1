/** The `blocks` section. */
import type { z } from "zod";
import { BLOCK_FORMS, hasForm, type BlockForm } from "../model/formula/formula.ts";
import { formulaOf, isShorthand, type BlockEntry } from "../model/formula/shorthand.ts";
import { snakeCase } from "../model/names.ts";
import type { Field } from "./document.ts";
import type { FormatTable } from "./format-table.ts";
import { definitionOf, type Definition } from "./formula/definition.ts";
import { readFormula } from "./formula/index.ts";
import { FORMULA_KEYS, type FormulaKeys } from "./formula/schema.ts";
import { identifierFault } from "./names.ts";
import { quote } from "./problems.ts";
import { readShorthand, shorthandKeys, type ShorthandKeys } from "./shorthand.ts";
import { didYouMean } from "./suggest.ts";
import { validate } from "./validate.ts";
import { choice, oneOrMore, record, scalarOr, text } from "./values.ts";

interface Entry extends ShorthandKeys, FormulaKeys {
  readonly extends?: string | undefined;
  readonly name?: string | undefined;
  readonly only?: BlockForm[] | undefined;
}

/** A block that later entries can extend. */
export interface KnownBlock {
  readonly block: BlockEntry;
  readonly definition?: Definition;
}

const COMMON_KEYS = {
  extends: text.optional().describe("A built-in or earlier block to take the defaults from."),
  name: text.optional().describe("Default: the name of the block that it extends."),
  only: oneOrMore(choice(BLOCK_FORMS, { quantise: "quantize", dequantise: "dequantize" }))
    .optional()
    .describe("The forms to generate. Default: all that the format has."),
};

const LACKS: Partial<Record<BlockForm, string>> = {
  quantize: 'Say under "quantize" how values are stored, or ask for dequantize.',
  reader: "A matrix format has none; ask for dequantize.",
};

export function blockSchema(formats: FormatTable): z.ZodType<Entry> {
  const options = record({ ...COMMON_KEYS, ...shorthandKeys(formats), ...FORMULA_KEYS });
  return scalarOr(text, options).transform((entry) =>
    typeof entry === "string" ? { extends: entry } : entry,
  );
}

/** Reads the entries of one run. Each can extend those before it. */
export class BlockReader {
  readonly known: Map<string, KnownBlock>;
  readonly #schema: z.ZodType<Entry>;
  readonly #formats: FormatTable;

  constructor(formats: FormatTable, builtIn: ReadonlyMap<string, KnownBlock> = new Map()) {
    this.known = new Map(builtIn);
    this.#schema = blockSchema(formats);
    this.#formats = formats;
  }

  read(field: Field): BlockEntry[] {
    const entry = validate(field, this.#schema);
    if (!entry) return [];
    const isWhole = entry.element !== undefined || entry.value !== undefined;
    const baseName = entry.extends ?? (isWhole ? undefined : entry.name);
    const base = baseName === undefined ? undefined : this.#find(baseName);
    if (entry.extends !== undefined && !base) {
      const advice = `The blocks so far are ${[...this.known.keys()].join(", ")}.`;
      const fix = didYouMean(entry.extends, this.known.keys(), advice);
      field.at("extends").report({ cause: `unknown block ${quote(entry.extends)}`, fix });
      return [];
    }

    const defined = this.#define(entry, base, field);
    if (!defined) return [];
    const { block } = defined;
    if (!this.known.has(block.name)) this.known.set(block.name, defined);
    const lacked = entry.only?.find((form) => !hasForm(formulaOf(block), form));
    if (!lacked) return [entry.only ? { ...block, only: entry.only } : block];
    field.at("only").report({ cause: `${block.name} has no form ${lacked}`, fix: LACKS[lacked]! });
    return [];
  }

  #find(name: string): KnownBlock | undefined {
    return this.known.get(name.toLowerCase()) ?? this.known.get(snakeCase(name));
  }

  #define(entry: Entry, base: KnownBlock | undefined, field: Field): KnownBlock | undefined {
    const given = entry.name ?? base?.block.name;
    const keys = Object.entries(entry).flatMap(([key, value]) =>
      value === undefined || key in COMMON_KEYS ? [] : key,
    );
    const isFormula = base ? !isShorthand(base.block) : keys.some((key) => key in FORMULA_KEYS);
    if (given === undefined) {
      const key = isFormula || entry.element ? "name" : "element";
      const fix = `Give "${key}", or "extends" with a built-in block such as mxfp4.`;
      return field.at(key).report({ cause: "a value is missing", fix });
    }
    const nameFault = identifierFault(given);
    if (nameFault) return field.at("name").report(nameFault);

    const stray = keys.find((key) => key in FORMULA_KEYS !== isFormula);
    if (stray) {
      const cause = `${quote(stray)} does not go with a format that is given by ${isFormula ? "fields and a value" : "an element and a scale"}`;
      return field
        .at(stray)
        .report({
          cause,
          fix: `Remove it, or ${isFormula ? "say it in the fields or params" : "write the format out as fields and a value"}.`,
        });
    }
    const name = snakeCase(given);
    if (!isFormula) {
      const block = readShorthand(
        name,
        entry,
        base && isShorthand(base.block) ? base.block : undefined,
        field,
        this.#formats,
      );
      return block && { block };
    }
    const definition = definitionOf(entry, field, base?.definition);
    const block = readFormula(name, definition, field, this.#formats);
    return block && { block, definition };
  }
}
