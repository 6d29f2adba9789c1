/** Adds to a YAML spec by inserting text, so that its comments and layout stay as they are. */
import { isDeepStrictEqual } from "node:util";
import { isMap, isScalar, isSeq, parseDocument, stringify, type Pair, type ParsedNode } from "yaml";
import { readDocument } from "../spec/document.ts";
import { outputOf, type OutputSettings } from "../spec/output.ts";
import { Problems } from "../spec/problems.ts";
import { plainText, type SpecSource } from "../spec/text.ts";
import { UsageError } from "./terminal.ts";

type Value = string | boolean | readonly (string | number)[];
export type Entry = string | Readonly<Record<string, Value>>;
export type SectionName = "conversions" | "types" | "blocks";

type Section = Pair<ParsedNode, ParsedNode | null>;

export function appendEntries(
  spec: SpecSource,
  name: SectionName,
  entries: readonly Entry[],
): string {
  if (entries.length === 0) return spec.text;
  const text = isEditable(spec)
    ? insert(plainText(spec), name, entries.map(printEntry))
    : undefined;
  if (text === undefined) refuse(spec, "it is not block-style YAML in UTF-8 or UTF-16");
  if (!onlyAppends(spec, { ...spec, text }, name, entries.length)) {
    refuse(spec, `its ${name} are written in a way that an added line would change`);
  }
  return withLineEndsOf(spec, text);
}

/** Leaves a spec as it is where the edit would be unsafe: its files' headers then hold the flags. */
export function setOutput(spec: SpecSource, changes: OutputSettings): string {
  if (Object.keys(changes).length === 0 || !isEditable(spec)) return spec.text;
  let text = plainText(spec).replace(/(?<=[^\n])$/, "\n");
  for (const [key, value] of Object.entries(changes)) text = withSetting(text, key, value);
  const [old, now] = [spec, { ...spec, text }].map((source) => ({ ...dataOf(source), output: 0 }));
  const wanted = { ...outputOf(spec), ...changes };
  const isRight =
    isDeepStrictEqual(old, now) && isDeepStrictEqual(outputOf({ ...spec, text }), wanted);
  return isRight ? withLineEndsOf(spec, text) : spec.text;
}

function withSetting(text: string, key: string, value: Value): string {
  const root = parseDocument(text, { schema: "failsafe" }).contents;
  const splice = (start: number, end: number, inserted: string): string =>
    text.slice(0, start) + inserted + text.slice(end);
  const pair = `${key}: ${printValue(value)}`;
  const output = sectionIn(root, "output")?.value;
  if (output === undefined) {
    const start = isMap(root) ? root.range[0] : text.length;
    return splice(start, start, `output: { ${pair} }\n${indentAt(text, start)}`);
  }
  const last = isMap(output) ? output.items.at(-1)?.value : undefined;
  if (!isMap(output) || !last) return text;
  const own = sectionIn(output, key);
  if (own?.value) {
    const [start, end] = [own.key.range[0], own.value.range[1]];
    return splice(start, start + text.slice(start, end).trimEnd().length, pair);
  }
  if (output.flow) return splice(last.range[1], last.range[1], `, ${pair}`);
  const end = lineAfter(text, last.range[1]);
  return splice(end, end, `${indentAt(text, output.range[0])}${pair}\n`);
}

function refuse({ path }: SpecSource, reason: string): never {
  throw new UsageError(
    `cannot extend ${path}: ${reason}`,
    "Add the entry by hand, then run narrowcast generate.",
  );
}

function isEditable({ path, text }: SpecSource): boolean {
  return /\.ya?ml$/i.test(path) && !text.includes("\ufffd");
}

function withLineEndsOf(spec: SpecSource, text: string): string {
  return spec.text.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}

function dataOf(source: SpecSource): Record<string, unknown> {
  return (readDocument(source, new Problems())?.data ?? {}) as Record<string, unknown>;
}

function indentAt(text: string, offset: number): string {
  return " ".repeat(offset - text.slice(0, offset).lastIndexOf("\n") - 1);
}

function lineAfter(text: string, offset: number): number {
  return text.indexOf("\n", offset - 1) + 1;
}

/** YAML has many ways to say a list, so the edit is judged by what the spec's reader makes of it. */
function onlyAppends(
  before: SpecSource,
  after: SpecSource,
  name: SectionName,
  count: number,
): boolean {
  const [old, now] = [before, after].map((source) => {
    const { [name]: list, ...rest } = dataOf(source);
    return { rest, list: Array.isArray(list) ? list : [] };
  });
  const isLonger = now!.list.length === old!.list.length + count;
  return isLonger && isDeepStrictEqual(old, { ...now, list: now!.list.slice(0, -count) });
}

/** As `<<` has it: a mapping's own key, or else that of the first mapping merged into it. */
function sectionIn(node: ParsedNode | null | undefined, name: string): Section | undefined {
  if (isSeq(node)) return node.items.map((item) => sectionIn(item, name)).find(Boolean);
  const pairAt = (wanted: string): Section | undefined =>
    isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === wanted) : undefined;
  return node ? (pairAt(name) ?? sectionIn(pairAt("<<")?.value, name)) : undefined;
}

function printValue(value: Value): string {
  if (typeof value === "object") return `[${value.join(", ")}]`;
  // As an item of a list in brackets, it gets the quotes that it would need within braces.
  const options = {
    collectionStyle: "flow",
    flowCollectionPadding: false,
    lineWidth: 0,
    doubleQuotedAsJSON: true,
  } as const;
  return stringify([value], options).trim().slice(1, -1);
}

function printEntry(entry: Entry): string {
  if (typeof entry === "string") return printValue(entry);
  const pairs = Object.entries(entry).map(([key, value]) => `${key}: ${printValue(value)}`);
  return `{ ${pairs.join(", ")} }`;
}

function insert(original: string, name: SectionName, items: readonly string[]): string | undefined {
  const text = original.replace(/(?<=[^\n])$/, "\n");
  const { contents: root, errors } = parseDocument(text, { schema: "failsafe" });
  if (errors.length > 0 || (isMap(root) && root.flow)) return undefined;

  const splice = (start: number, end: number, inserted: string): string =>
    text.slice(0, start) + inserted + text.slice(end);
  const lines = (indent: string): string => items.map((item) => `${indent}- ${item}\n`).join("");

  const pairs = isMap(root) ? root.items : [];
  const section = sectionIn(root, name);
  const margin = pairs[0] ? indentAt(text, pairs[0].key.range[0]) : "";
  if (!section) {
    const end = isMap(root) ? lineAfter(text, root.range[1]) : text.length;
    return splice(end, end, `${margin}${name}:\n${lines(`${margin}  `)}`);
  }

  const list = section.value;
  const last = isSeq(list) ? list.items.at(-1) : undefined;
  if (isSeq(list) && last) {
    if (list.flow) return splice(last.range[1], last.range[1], `, ${items.join(", ")}`);
    const end = lineAfter(text, last.range[1]);
    return splice(end, end, lines(indentAt(text, list.range[0])));
  }

  // An empty section: its `[]` or `~` goes, and a comment after it stays.
  const [start, end] = list?.range ?? section.key.range;
  const next = lineAfter(text, end);
  const head = text.slice(0, start) + text.slice(end, next);
  return (
    head.replace(/ +\n$/, "\n") +
    lines(`${indentAt(text, section.key.range[0])}  `) +
    text.slice(next)
  );
}
