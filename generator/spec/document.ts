/** A spec file as plain data in which every value knows its line. */
import { isAlias, isMap, isScalar, parse, type ParsedNode, type YAMLMap } from "yaml";
import { LIMITS } from "./limits.ts";
import { quote, type Fault, type Location, type Problems } from "./problems.ts";
import { parseSyntax, TOO_DEEP, type SyntaxTree } from "./syntax.ts";
import type { SpecSource } from "./text.ts";

interface Value {
  readonly offset: number;
  /** A string, an array or a record; undefined where the file gives nothing. */
  readonly data: unknown;
  /** Where a scalar's own text starts and ends, quotes included. */
  readonly span?: readonly [start: number, end: number];
  readonly children?: ReadonlyMap<PropertyKey, Value>;
  /** How many values it holds, itself included, once aliases are expanded. */
  readonly size: number;
}

/** A place in a spec file: what stands there, and where to report its faults. */
export class Field {
  readonly #tree: SyntaxTree;
  readonly #problems: Problems;
  readonly #value: Value;
  readonly #name: string;

  constructor(tree: SyntaxTree, problems: Problems, value: Value, name = "") {
    this.#tree = tree;
    this.#problems = problems;
    this.#value = value;
    this.#name = name;
  }

  get data(): unknown {
    return this.#value.data;
  }

  get location(): Location {
    return { ...this.#tree.locate(this.#value.offset), field: this.#name };
  }

  /** A field that the file lacks is located at its parent. */
  at(...[key, ...rest]: readonly PropertyKey[]): Field {
    if (key === undefined) return this;
    const { children, offset } = this.#value;
    const value = children?.get(key) ?? { offset, data: undefined, size: 1 };
    const step = typeof key === "number" ? `[${key}]` : `.${String(key).slice(0, 80)}`;
    const name = `${this.#name}${step}`.replace(/^\./, "");
    return new Field(this.#tree, this.#problems, value, name).at(...rest);
  }

  entries(): [key: string, field: Field][] {
    return [...(this.#value.children?.keys() ?? [])].map((key) => [String(key), this.at(key)]);
  }

  report(fault: Fault): undefined {
    this.#problems.add(this.location, fault);
  }

  /** Reports a fault at one character of a scalar, whatever quotes and line breaks it was written with. */
  reportAt(index: number, fault: Fault): undefined {
    const { span, data } = this.#value;
    if (!span || typeof data !== "string") return this.report(fault);
    const written = withoutEscapes(this.#tree.text.slice(...span));
    let next = /^(?:["']|[|>].*)?/.exec(written)![0].length;
    for (const character of data.slice(0, index + 1).match(/\S/g) ?? []) {
      next = written.indexOf(character, next) + 1 || next;
    }
    const offset = span[0] + Math.max(next - Number(index < data.length), 0);
    this.#problems.add({ ...this.#tree.locate(offset), field: this.#name }, fault);
  }
}

/** Each escape of a double-quoted scalar becomes its character, padded so that nothing moves. */
function withoutEscapes(written: string): string {
  if (!written.startsWith('"')) return written;
  return written.replace(/\\(?:x\w{2}|u\w{4}|U\w{8}|[^])/g, (escape) =>
    (escape === "\\\n" ? "" : String(parse(`"${escape}"`))).padEnd(escape.length),
  );
}

const SPLIT_CALL: Fault = {
  cause: "within { }, YAML ends this expression at its first comma",
  fix: "Put it in quotes, or give each key its own line, without the braces.",
};

function isSplitCall(node: ParsedNode | null): boolean {
  const text = isScalar(node) && node.type === "PLAIN" ? node.source : "";
  return text.split("(").length > text.split(")").length;
}

export function readDocument(source: SpecSource, problems: Problems): Field | undefined {
  const tree = parseSyntax(source, problems);
  if (!tree) return undefined;
  const reader = new ValueReader(tree, problems);
  const root = reader.read(tree.root, 0);
  return reader.gaveUp ? undefined : new Field(tree, problems, root);
}

class ValueReader {
  gaveUp = false;
  readonly #tree: SyntaxTree;
  readonly #problems: Problems;
  readonly #anchors = new Map<string, Value>();
  #aliasedValues = 0;

  constructor(tree: SyntaxTree, problems: Problems) {
    this.#tree = tree;
    this.#problems = problems;
  }

  read(node: ParsedNode | null, depth: number): Value {
    if (!node || this.gaveUp) return { offset: 0, data: undefined, size: 1 };
    const [offset] = node.range;
    if (depth > LIMITS.nesting) return this.#giveUp(offset, TOO_DEEP);
    if (isAlias(node)) return this.#readAlias(node.source, offset);

    let value: Value;
    if (isScalar(node)) {
      const isNull = node.type === "PLAIN" && /^(|~|null)$/i.test(node.source);
      const span = [offset, node.range[1]] as const;
      value = { offset, span, data: isNull ? undefined : node.source.trim(), size: 1 };
    } else if (isMap(node)) {
      const children = this.#readPairs(node, depth);
      const pairs = [...children].map(([key, child]) => [key, child.data]);
      value = collection(offset, children, Object.fromEntries(pairs));
    } else {
      const items = node.items.map((item) => this.read(item, depth + 1));
      const data = items.map((item) => item.data);
      value = collection(offset, new Map(items.entries()), data);
    }
    if (node.anchor) this.#anchors.set(node.anchor, value);
    return value;
  }

  #readAlias(anchor: string, offset: number): Value {
    const value = this.#anchors.get(anchor);
    if (!value) {
      return this.#giveUp(offset, {
        cause: `the alias ${quote(`*${anchor}`)} has no finished anchor above it`,
        fix: "Define the anchor first, and use it outside its own value.",
      });
    }
    this.#aliasedValues += value.size;
    if (this.#aliasedValues <= LIMITS.aliasedValues) return { ...value, offset };
    return this.#giveUp(offset, {
      cause: `YAML aliases expand to more than the limit of ${LIMITS.aliasedValues} values`,
      fix: "Nest fewer aliases in each other.",
    });
  }

  #readPairs(map: YAMLMap.Parsed, depth: number): Map<PropertyKey, Value> {
    const children = new Map<PropertyKey, Value>();
    const merged: Value[] = [];
    for (const pair of map.items) {
      const { data, offset } = this.read(pair.key, depth + 1);
      const key = isScalar(pair.key) ? pair.key.source.trim() : data;
      const value = this.read(pair.value, depth + 1);
      if (map.flow && isSplitCall(pair.value) && pair !== map.items.at(-1)) {
        this.#giveUp(value.offset, SPLIT_CALL);
      }
      const earlier = typeof key === "string" ? children.get(key) : undefined;
      if (typeof key !== "string" || key === "__proto__") {
        this.#report(offset, { cause: "this cannot be a key", fix: "Use a plain name." });
      } else if (earlier) {
        this.#report(offset, {
          cause: `the key ${quote(key)} is repeated from line ${this.#tree.locate(earlier.offset).line}`,
          fix: 'Keep one of the two. A new entry of a list starts with "- ".',
        });
      } else if (key === "<<") {
        merged.push(value);
      } else {
        // A fault is shown at its key, which is where a block value starts to a reader.
        children.set(key, { ...value, offset });
      }
    }
    for (const value of merged) this.#merge(value, children);
    return children;
  }

  /** YAML's `<<`: the mapping's own keys win, then those of earlier sources. */
  #merge(value: Value, into: Map<PropertyKey, Value>): void {
    const sources = Array.isArray(value.data) ? (value.children?.values() ?? []) : [value];
    for (const source of sources) {
      if (!source.children || Array.isArray(source.data)) {
        this.#report(source.offset, { cause: '"<<" merges mappings', fix: "Write <<: *anchor." });
        continue;
      }
      for (const [key, child] of source.children) if (!into.has(key)) into.set(key, child);
    }
  }

  #report(offset: number, fault: Fault): void {
    if (!this.gaveUp) this.#problems.add(this.#tree.locate(offset), fault);
  }

  #giveUp(offset: number, fault: Fault): Value {
    this.#report(offset, fault);
    this.gaveUp = true;
    return { offset, data: undefined, size: 1 };
  }
}

function collection(offset: number, children: Map<PropertyKey, Value>, data: unknown): Value {
  const size = [...children.values()].reduce((sum, child) => sum + child.size, 1);
  return { offset, data, children, size };
}
