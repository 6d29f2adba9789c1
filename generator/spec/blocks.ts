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
import type { Loans } from "./loans.ts";
import { identifierFault } from "./names.ts";
import { quote, type Fault } from "./problems.ts";
import { ROW_KEYS, rowLayoutOf, withRows, type RowKeys } from "./rows.ts";
import { didYouMeanName } from "./respell.ts";
import { readShorthand, shorthandKeys, type ShorthandKeys } from "./shorthand.ts";
import { validate } from "./validate.ts";
import { choice, oneOrMore, record, scalarOr, text } from "./values.ts";

interface Entry extends ShorthandKeys, FormulaKeys, RowKeys {
  readonly extends?: string | undefined;
  readonly name?: string | undefined;
  readonly only?: BlockForm[] | undefined;
}

/** A block that later entries can extend. */
export interface KnownBlock {
  readonly block: BlockEntry;
  readonly definition?: Definition;
  /** The same before it was given rows, if it was. */
  readonly flat?: KnownBlock;
}

export interface BlockLibrary {
  names(): string[];
  find(name: string): KnownBlock | undefined;
}

const COMMON_KEYS = {
  extends: text.optional().describe("A built-in or earlier block to take the defaults from."),
  name: text.optional().describe("Default: the name of the block that it extends."),
  only: oneOrMore(choice(BLOCK_FORMS, { quantise: "quantize", dequantise: "dequantize" }))
    .optional()
    .describe("The forms to generate. Default: all that the format has."),
  ...ROW_KEYS,
};

const LACKS: Partial<Record<BlockForm, string>> = {
  quantize: 'Say under "quantize" how values are stored, or ask for dequantize.',
  reader: "A matrix has one only if a row's codes lie side by side; ask for dequantize.",
};

/** An editor offers the `names`. */
export function blockSchema(formats: FormatTable, names: readonly string[] = []): z.ZodType<Entry> {
  const base = text.meta({ examples: names });
  const options = record({
    ...COMMON_KEYS,
    extends: base.optional().describe(COMMON_KEYS.extends.description!),
    ...shorthandKeys(formats),
    ...FORMULA_KEYS,
  });
  return scalarOr(base, options).transform((entry) =>
    typeof entry === "string" ? { extends: entry } : entry,
  );
}

/** Reads the entries of one run. Each can extend those before it. */
export class BlockReader implements BlockLibrary {
  readonly #own = new Map<string, { known: KnownBlock; file: string }>();
  readonly #loans: Loans | undefined;
  readonly #builtIn: BlockLibrary;
  readonly #formats: FormatTable;
  #schema: z.ZodType<Entry> | undefined;

  constructor(formats: FormatTable, builtIn: BlockLibrary, loans?: Loans) {
    this.#loans = loans;
    this.#builtIn = builtIn;
    this.#formats = formats;
  }

  names(): string[] {
    return [...new Set([...this.#builtIn.names(), ...this.#own.keys()])];
  }

  find(name: string): KnownBlock | undefined {
    const exactly = (key: string): KnownBlock | undefined => {
      const own = this.#own.get(key);
      if (own) this.#loans?.note(own.file);
      return own?.known ?? this.#builtIn.find(key);
    };
    return exactly(name.toLowerCase()) ?? exactly(snakeCase(name));
  }

  read(field: Field): BlockEntry[] {
    const entry = validate(field, (this.#schema ??= blockSchema(this.#formats)));
    if (!entry) return [];
    const isWhole = entry.element !== undefined || entry.value !== undefined;
    const baseName = entry.extends ?? (isWhole ? undefined : entry.name);
    const base = baseName === undefined ? undefined : this.find(baseName);
    if (entry.extends !== undefined && !base) {
      field.at("extends").report(unknownBlock(entry.extends, this));
      return [];
    }

    const flat = this.#define(entry, base?.flat ?? base, field);
    const layout = rowLayoutOf(entry, base && formulaOf(base.block).rowsOf?.scaleLayout);
    const inRows = flat && layout && withRows(flat.block, layout, entry, field);
    const defined = layout ? inRows && { ...flat, block: inRows, flat } : flat;
    if (!defined) return [];
    const { block } = defined;
    if (this.#takesName(block.name, base, field.location.file))
      this.#own.set(block.name, { known: defined, file: field.location.file });
    const lacked = entry.only?.find((form) => !hasForm(formulaOf(block), form));
    if (!lacked) return [entry.only ? { ...block, only: entry.only } : block];
    field.at("only").report({ cause: `${block.name} has no form ${lacked}`, fix: LACKS[lacked]! });
    return [];
  }

  /**
   * Whether later entries that extend the name mean this one. Built-in formulas grow in number, so
   * they give way to a spec's own block: a new one must not change what an older spec means.
   */
  #takesName(name: string, base: KnownBlock | undefined, file: string): boolean {
    const earlier = this.#own.get(name);
    // A spec that only lends may have a block of the same name.
    if (earlier) return earlier.file !== file && earlier.known !== base;
    const builtIn = this.#builtIn.find(name);
    return !builtIn || (builtIn !== base && !isShorthand(builtIn.block));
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
    if (stray) return field.at(stray).report(strayKey(stray, isFormula));

    const name = snakeCase(given);
    if (base && keys.length === 0) return { ...base, block: { ...base.block, name } };
    if (!isFormula) {
      const defaults = base && isShorthand(base.block) ? base.block : undefined;
      const block = readShorthand(name, entry, defaults, field, this.#formats);
      return block && { block };
    }
    const definition = definitionOf(entry, field, base?.definition);
    const block = readFormula(name, definition, field, this.#formats);
    return block && { block, definition };
  }
}

function unknownBlock(name: string, library: BlockLibrary): Fault {
  const advice =
    'Define it in an earlier entry, or run "narrowcast describe --blocks" for the built-in ones.';
  return {
    cause: `unknown block ${quote(name)}`,
    fix: didYouMeanName(name, library.names(), advice),
  };
}

function strayKey(key: string, isFormula: boolean): Fault {
  const [notation, remedy] = isFormula
    ? ["fields and a value", 'say it under "params" or "fields"']
    : ["an element and a scale", "write the format out as fields and a value"];
  const cause = `${quote(key)} does not go with a format that is given by ${notation}`;
  return { cause, fix: `Remove it, or ${remedy}.` };
}
