/** Renders templates/<name>.hbs. Any template serves as a partial under the same name. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { runInThisContext } from "node:vm";
import type Handlebars from "handlebars";
import { refer } from "../link/reference.ts";
import { levelTest } from "../machines/ptx/table.ts";
import { ownRoot } from "../package/root.ts";
import { keep, prepared, preparedKey } from "./prepared.ts";

const LINE_WIDTH = 100;

let engine: typeof Handlebars | undefined;
const compiled = new Map<string, Handlebars.TemplateDelegate>();

export function templatePath(name: string): string {
  return join(ownRoot(), "templates", name);
}

export function templateText(name: string): string {
  return readFileSync(templatePath(`${name}.hbs`), "utf8");
}

/** `$name` refers to a declaration, and so does `${{key}}_bits`. WebAssembly text has its own use for the sign. */
export function withReferences(text: string): string {
  return text.replace(/\$\$?((?:\w|\{\{(?!else|\/)[\w./]+\}\})+)/g, (_, key: string) => refer(key));
}

export function renderText(text: string, context: object): string {
  return text.includes("{{") ? compile(text)(context) : text;
}

/** Handlebars turns a template into JavaScript, which takes longer than running that. */
function compile(text: string): Handlebars.TemplateDelegate {
  engine ??= createEngine();
  const key = preparedKey("handlebars", text);
  const code =
    prepared(key) ?? keep(key, String(engine.precompile(text, { strict: true, noEscape: true })));
  return engine.template(runInThisContext(`(${code})`));
}

/** Wraps text as comment lines. A line that starts `Label:  ` keeps its indent when it wraps, and a command stays whole. */
export function commentLines(text: string, prefix: string): string {
  const width = LINE_WIDTH - prefix.length;
  const wrap = (line: string, indent: string): string[] => {
    const end = line.length > width && !line.includes("`npx ") ? line.lastIndexOf(" ", width) : -1;
    if (end <= indent.length) return [line];
    return [line.slice(0, end), ...wrap(indent + line.slice(end + 1), indent)];
  };
  return text
    .split("\n")
    .flatMap((line) => wrap(line, " ".repeat(/^\w+: +/.exec(line)?.[0].length ?? 0)))
    .map((line) => (prefix + line).trimEnd())
    .join("\n");
}

function createEngine(): typeof Handlebars {
  const created = (createRequire(import.meta.url)("handlebars") as typeof Handlebars).create();
  const block = (options: Handlebars.HelperOptions, context: unknown): string =>
    options.fn(context).trim();
  created.registerHelper({
    comment(this: unknown, options: Handlebars.HelperOptions) {
      return `${commentLines(block(options, this), options.hash.prefix ?? "// ")}\n`;
    },
    doc(this: unknown, options: Handlebars.HelperOptions) {
      const text = block(options, this);
      const fitsLine = !text.includes("\n") && `/** ${text} */`.length <= LINE_WIDTH;
      return fitsLine ? `/** ${text} */\n` : `/**\n${commentLines(text, " * ")}\n */\n`;
    },
    atLevel: (level: number) => levelTest(refer("NARROWCAST_ISA"), level),
    list: (items: readonly unknown[]) => items.join(", "),
  });
  return created;
}

function load(name: string): Handlebars.TemplateDelegate {
  engine ??= createEngine();
  if (!compiled.has(name)) {
    const text = /^(wasm|golden)\//.test(name)
      ? templateText(name)
      : withReferences(templateText(name));
    compiled.set(name, compile(text));
    for (const [, partial] of text.matchAll(/\{\{~?>\s*([\w/-]+)/g)) {
      engine.registerPartial(partial!, load(partial!));
    }
  }
  return compiled.get(name)!;
}

export function render(name: string, context: object): string {
  return load(name)(context);
}
