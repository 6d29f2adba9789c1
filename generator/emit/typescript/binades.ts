/** The TypeScript function that narrows a float by a table of its binades. */
import type { BinadeTable } from "../../algorithms/binades.ts";
import type { Module } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import type { Conversion } from "../../model/conversion.ts";
import { camelCase } from "../../model/names.ts";
import { printTypeScript } from "../../print/typescript.ts";
import { helper } from "../output.ts";
import { sidesOf } from "../plan.ts";
import { render } from "../templates.ts";

/**
 * Gives the code of a function by its name. `key` is what references to the conversion start with,
 * and `inFull` a function that takes the same words and needs no table.
 */
export function binadeLookup(
  module: Pick<Module, "declare">,
  conversion: Conversion,
  table: BinadeTable,
  key: string,
  inFull: string,
): (self: string) => string {
  const { isWide } = sidesOf(conversion).from;
  const name = camelCase(conversion.name);
  const entryOf = helper(
    module,
    `${name}Entry`,
    (self) => render("typescript/binade-entry", { self, entry: printTypeScript(table.entry) }),
    `entry of ${key}`,
  );
  const cache = helper(
    module,
    `${name}Table`,
    (self) => `const ${self}: ${refer("TableCache")} = {};`,
    `table of ${key}`,
  );
  return (self) =>
    render("typescript/binade-lookup", {
      name,
      self,
      isWide,
      inFull,
      entryOf,
      cache,
      length: table.length,
      index: printTypeScript(table.index).results[0],
      lookup: printTypeScript(table.lookup),
    });
}
