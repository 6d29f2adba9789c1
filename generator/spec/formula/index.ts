/** From a block format's keys to its formula. docs/blocks.md describes the language. */
import type { Formula } from "../../model/formula/formula.ts";
import { asFloat } from "../../model/formula/term.ts";
import type { Field } from "../document.ts";
import type { FormatTable } from "../format-table.ts";
import { checked, WIDEST_SHAPE } from "./checks.ts";
import { wordingOf, type Definition } from "./definition.ts";
import { attempt } from "./parse.ts";
import { readQuantizer } from "./quantize.ts";
import { resolve, Sites } from "./resolve.ts";
import { scopesOf } from "./scopes.ts";

/** Reports every field's first fault, and gives nothing if there is any. */
export function readFormula(
  name: string,
  definition: Definition,
  entry: Field,
  formats: FormatTable,
): Formula | undefined {
  const { record, tensors, fields, value: source } = definition;
  if (Boolean(record) === tensors.size > 0) {
    const cause = `a format needs "record" or "tensors"${record ? ", and cannot have both" : ""}`;
    const fix =
      'Give "record" for a run of equal blocks, or "tensors" for a matrix stored in several arrays.';
    return entry.report({ cause, fix });
  }
  if (!source)
    return entry
      .at("value")
      .report({ cause: "a value is missing", fix: 'Give "value", an expression such as d * q.' });

  const sites = new Sites();
  const scopes = attempt(() => scopesOf(definition, formats, sites));
  if (!scopes) return undefined;
  const whole = { source, index: 0 };
  const resolved = [...fields.keys()].map((field) =>
    attempt(() => scopes.fields.term(field, whole)),
  );
  const value = attempt(() => asFloat(resolve(source, scopes.fields, sites)));
  if (!value || resolved.includes(undefined)) return undefined;
  return attempt(() => {
    const draft = {
      name,
      tensors: scopes.places.record ? [scopes.places.record] : [...scopes.places.tensors.values()],
      extent: record?.values ?? WIDEST_SHAPE,
      value,
      quantizer: definition.quantize && readQuantizer(definition, value, scopes, sites),
      source: wordingOf(definition),
    };
    return checked(draft, sites, whole, tensors);
  });
}
