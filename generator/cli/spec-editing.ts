/** Adds to a YAML spec by inserting text, so that its comments and layout stay as they are. */
import { isDeepStrictEqual } from "node:util";
import { isMap, isScalar, isSeq, parseDocument, stringify, type Pair, type ParsedNode } from "yaml";
import { readDocument } from "../spec/document.ts";
import { Problems } from "../spec/problems.ts";
import { plainText, type SpecSource } from "../spec/text.ts";
import { UsageError } from "./terminal.ts";

type Value = string | readonly (string | number)[];
export type Entry = string | Readonly<Record<string, Value>>;
export type SectionName = "conversions" | "blocks";

type Section = Pair<ParsedNode, ParsedNode | null>;

export function appendEntries(
  spec: SpecSource,
  name: SectionName,
  entries: readonly Entry[],
): string {
  if (entries.length === 0) return spec.text;
  const refuse = (reason: string): never => {
    throw new UsageError(
      `cannot extend ${spec.path}: ${reason}`,
      "Add the entry by hand, then run narrowcast generate.",
    );
  };
  const isLossless = /\.ya?ml$/i.test(spec.path) && !spec.text.includes("\ufffd");
  const text = isLossless ? insert(plainText(spec), name, entries.map(printEntry)) : undefined;
  if (text === undefined) return refuse("it is not block-style YAML in UTF-8 or UTF-16");
  if (!onlyAppends(spec, { ...spec, text }, name, entries.length)) {
    return refuse(`its ${name} are written in a way that an added line would change`);
  }
  return spec.text.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}

/** YAML has many ways to say a list, so the edit is judged by what the spec's reader makes of it. */
function onlyAppends(
  before: SpecSource,
  after: SpecSource,
  name: SectionName,
  count: number,
): boolean {
  const [old, now] = [before, after].map((source) => {
    const { [name]: list, ...rest } = (readDocument(source, new Problems())?.data ?? {}) as Record<
      string,
      unknown
    >;
    return { rest, list: Array.isArray(list) ? list : [] };
  });
  const isLonger = now!.list.length === old!.list.length + count;
  return isLonger && isDeepStrictEqual(old, { ...now, list: now!.list.slice(0, -count) });
}

/** As `<<` has it: a mapping's own key, or else that of the first mapping merged into it. */
function sectionIn(node: ParsedNode | null | undefined, name: SectionName): Section | undefined {
  if (isSeq(node)) return node.items.map((item) => sectionIn(item, name)).find(Boolean);
  const pairAt = (wanted: string): Section | undefined =>
    isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === wanted) : undefined;
  return node ? (pairAt(name) ?? sectionIn(pairAt("<<")?.value, name)) : undefined;
}

function printValue(value: Value): string {
  return typeof value === "string" ? stringify(value).trim() : `[${value.join(", ")}]`;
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
  const indentAt = (offset: number): string =>
    " ".repeat(offset - text.slice(0, offset).lastIndexOf("\n") - 1);
  const lineAfter = (offset: number): number => text.indexOf("\n", offset - 1) + 1;
  const lines = (indent: string): string => items.map((item) => `${indent}- ${item}\n`).join("");

  const pairs = isMap(root) ? root.items : [];
  const section = sectionIn(root, name);
  const margin = pairs[0] ? indentAt(pairs[0].key.range[0]) : "";
  if (!section) {
    const end = isMap(root) ? lineAfter(root.range[1]) : text.length;
    return splice(end, end, `${margin}${name}:\n${lines(`${margin}  `)}`);
  }

  const list = section.value;
  const last = isSeq(list) ? list.items.at(-1) : undefined;
  if (isSeq(list) && last) {
    if (list.flow) return splice(last.range[1], last.range[1], `, ${items.join(", ")}`);
    const end = lineAfter(last.range[1]);
    return splice(end, end, lines(indentAt(list.range[0])));
  }

  // An empty section: its `[]` or `~` goes, and a comment after it stays.
  const [start, end] = list?.range ?? section.key.range;
  const next = lineAfter(end);
  const head = text.slice(0, start) + text.slice(end, next);
  return (
    head.replace(/ +\n$/, "\n") + lines(`${indentAt(section.key.range[0])}  `) + text.slice(next)
  );
}
