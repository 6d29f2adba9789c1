/** The formats of a run, by name and alias. */
import { z } from "zod";
import type { Format } from "../model/format.ts";
import type { Loans } from "./loans.ts";
import { NORMALIZED, NORMALIZED_NAMES, USUAL_NORMALIZED } from "./normalized.ts";
import { fileAndLine, quote, type Fault, type Location } from "./problems.ts";
import { didYouMeanName } from "./respell.ts";
import { explainedIssue } from "./validate.ts";

interface Definition {
  /** Absent when the definition is faulty; its uses are then not reported as well. */
  readonly format: Format | undefined;
  readonly location: Location;
  readonly isBuiltIn: boolean;
}

const LIBRARY_PREFIX = /^(?:torch|ml_dtypes|numpy|np|jnp|(?:onnx\.)?tensorproto)\./;

export class FormatTable {
  readonly #definitions: Map<string, Definition>;
  readonly #loans: Loans | undefined;

  constructor(base?: FormatTable, loans?: Loans) {
    this.#loans = loans;
    this.#definitions = new Map(base ? base.#definitions : []);
  }

  /** Gives the reason if the name is taken. */
  define(name: string, definition: Definition): Fault | undefined {
    const earlier = this.#definitions.get(name.toLowerCase());
    if (!earlier) return void this.#definitions.set(name.toLowerCase(), definition);
    const cause = earlier.isBuiltIn
      ? `${quote(name)} is already the built-in format ${earlier.format?.name ?? name}`
      : `the format ${quote(name)} is already defined at ${fileAndLine(earlier.location)}`;
    return { cause, fix: "Choose another name, or remove this definition and use that one." };
  }

  /** A definition goes before a normalised format of its name, which released specs were free to use. */
  find(name: string): Format | undefined {
    const definition = this.#definitions.get(lookupKey(name));
    if (definition && !definition.isBuiltIn) this.#loans?.note(definition.location.file);
    return definition ? definition.format : NORMALIZED.get(lookupKey(name));
  }

  /** Each format once, in the order of definition. */
  all(): Format[] {
    return [...new Set([...this.#definitions.values()].flatMap(({ format }) => format ?? []))];
  }

  /** With the aliases. */
  names(): string[] {
    return [...this.#definitions.keys()];
  }

  aliasesOf(format: Format): string[] {
    return this.names().filter((name) => name !== format.name && this.find(name) === format);
  }

  unknown(name: string): Fault {
    const advice = 'Define it under "formats", or run "narrowcast describe" for the built-in ones.';
    const cause = `unknown format ${quote(name)}`;
    if (/^[us]?norm\d*$/i.test(name)) return { cause, fix: `There are ${NORMALIZED_NAMES}.` };
    const fix = name.includes(",")
      ? "A list needs brackets: [a, b]."
      : didYouMeanName(lookupKey(name), this.names(), advice);
    return { cause, fix };
  }

  /** The schema of a field that names a format. */
  reference(): z.ZodType<Format> {
    return z
      .string({ error: "the name of a format" })
      .meta({ examples: [...this.all().map(({ name }) => name), ...USUAL_NORMALIZED] })
      .transform((name, context) => {
        const format = this.find(name);
        if (format) return format;
        const isReported = this.#definitions.has(lookupKey(name));
        context.issues.push(explainedIssue(() => (isReported ? undefined : this.unknown(name))));
        return z.NEVER;
      });
  }
}

export function lookupKey(name: string): string {
  return name.toLowerCase().replace(LIBRARY_PREFIX, "");
}
