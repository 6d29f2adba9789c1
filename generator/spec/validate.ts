/** Checks a field against a schema, and words zod's issues as causes and fixes. */
import type { z } from "zod";
import type { Field } from "./document.ts";
import { quote, type Fault } from "./problems.ts";
import { didYouMean } from "./suggest.ts";

type Explain = () => Fault | undefined;

/** An issue in our own words. They are found on demand, since a suggestion takes a search. */
export function explainedIssue(explain: Explain): z.core.$ZodRawIssue {
  return { code: "custom", input: undefined, params: { explain } };
}

export function validate<T>(field: Field, schema: z.ZodType<T>): T | undefined {
  const result = schema.safeParse(field.data);
  if (result.success) return result.data;
  for (const issue of result.error.issues) reportIssue(field, issue);
  return undefined;
}

function reportIssue(parent: Field, issue: z.core.$ZodIssue): void {
  const field = parent.at(...issue.path);
  const explain = issue.code === "custom" && (issue.params?.explain as Explain | undefined);
  if (explain) {
    const fault = explain();
    if (fault) field.report(fault);
  } else if (issue.code === "invalid_union") {
    const issues = issue.errors[typeof field.data === "object" ? 1 : 0] ?? [];
    for (const inner of issues) reportIssue(field, inner);
  } else if (issue.code === "unrecognized_keys") {
    for (const key of issue.keys) field.at(key).report(unknownKey(key, issue.message));
  } else {
    field.report(wrongValue(field.data, issue));
  }
}

function unknownKey(key: string, keys: string): Fault {
  const cause = `unknown key ${quote(key)}`;
  if (key.includes(":")) return { cause, fix: "Put a space after the colon." };
  return { cause, fix: didYouMean(key, keys.split(", "), `The keys here are ${keys}.`) };
}

function wrongValue(data: unknown, issue: z.core.$ZodIssue): Fault {
  const expected = `Give ${issue.message}.`;
  if (data === undefined) return { cause: "a value is missing", fix: expected };
  if (typeof data !== "string") {
    const list = Array.isArray(data) && (data.length === 0 ? "an empty list" : "a list");
    return { cause: `${list || "a mapping"} is not valid here`, fix: expected };
  }
  const cause = `${quote(data)} is not valid here`;
  if (data.includes(", ")) return { cause, fix: `${expected} A list needs brackets: [a, b].` };
  const choices = issue.code === "invalid_value" ? issue.values.map(String) : [];
  return { cause, fix: didYouMean(data, choices, expected) };
}
