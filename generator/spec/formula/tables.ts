/** The `tables` of a block format. */
import { hull, fitsWord } from "../../model/formula/bounds.ts";
import type { Table } from "../../model/formula/term.ts";
import { LIMITS } from "../limits.ts";
import { quote } from "../problems.ts";
import { readWholeNumber } from "../values.ts";
import { AT_KEY, type Definition, type Rows } from "./definition.ts";
import { refuse, withPlainSigns, type Source } from "./parse.ts";

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

function numberOf(source: Source): { value: number; isFloat: boolean } {
  const text = withPlainSigns(source.text);
  const whole = text.includes(".") ? undefined : readWholeNumber(text);
  if (whole !== undefined) return { value: Number(whole), isFloat: false };
  if (DECIMAL.test(text) && Number.isFinite(Math.fround(Number(text))))
    return { value: Number(text), isFloat: true };
  return refuse(
    source,
    0,
    `${quote(source.text)} is not a finite number`,
    "Give a whole number, or a decimal that f32 can hold.",
  );
}

function readTable(name: string, site: Source, rows: Rows): Table {
  const lengths = new Set(rows.map((row) => ("text" in row ? undefined : row.length)));
  const [length] = lengths;
  if (lengths.size > 1)
    refuse(
      site,
      AT_KEY,
      `the rows of ${name} differ in length`,
      "Give every row the same count of numbers.",
    );
  const numbers = rows.flat().map(numberOf);
  const isFloat = numbers.some((each) => each.isFloat);
  const entries = numbers.map(({ value }) => (isFloat ? Math.fround(value) : value));
  if (isFloat ? !entries.every(Number.isFinite) : !fitsWord(hull(entries))) {
    refuse(
      site,
      AT_KEY,
      `the entries of ${name} do not fit 32 bits`,
      "Use smaller ones, or add .0 to make them floats.",
    );
  }
  const shape = length === undefined ? [rows.length] : [rows.length, length];
  return { name, type: isFloat ? "float" : "integer", shape, entries };
}

export function readTables({ tables }: Definition): Map<string, Table> {
  let total = 0;
  return new Map(
    [...tables].map(([name, { site, rows }]) => {
      total += rows.flat().length;
      const cause = `the tables have more than the limit of ${LIMITS.tableEntries} entries`;
      if (total > LIMITS.tableEntries)
        refuse(site, AT_KEY, cause, "Store the table in a tensor instead.");
      return [name, readTable(name, site, rows)];
    }),
  );
}
