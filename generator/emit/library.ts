/**
 * A library is a folder of run-time code. In its files a line of `---` starts each declaration, and
 * can give it attributes. `$$name` marks a name that it declares, and `$name` one that it uses.
 */
import { readdirSync } from "node:fs";
import type { Declaration } from "../link/module.ts";
import { renderText, templatePath, templateText, withReferences } from "./templates.ts";

export interface LibraryEntry {
  readonly names: readonly string[];
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly source: string;
}

const read = new Map<string, LibraryEntry[]>();

function entriesOf(text: string): LibraryEntry[] {
  return text
    .split(/^---/m)
    .slice(1)
    .map((part) => {
      const end = part.indexOf("\n");
      const pairs = (part.slice(0, end).match(/\S+/g) ?? []).map((word) => [
        ...word.split("="),
        "",
      ]);
      const source = part.slice(end + 1);
      return {
        names: Array.from(source.matchAll(/\$\$(\w+)/g), ([, name]) => name!),
        attributes: Object.fromEntries(pairs),
        source,
      };
    });
}

export function libraryOf(target: string): LibraryEntry[] {
  const folder = `${target}/library`;
  if (!read.has(folder)) {
    const files = readdirSync(templatePath(folder)).sort();
    read.set(
      folder,
      files.flatMap((file) => entriesOf(templateText(`${folder}/${file.replace(/\.hbs$/, "")}`))),
    );
  }
  return read.get(folder)!;
}

export function declarationOf(
  { names, attributes, source }: LibraryEntry,
  context: object = {},
): Declaration {
  return {
    names,
    ...(attributes["key"] && { key: attributes["key"] }),
    visibility: "support" in attributes ? "support" : "private",
    uses: attributes["uses"]?.split(","),
    brings: attributes["brings"]?.split(","),
    code: () => renderText(withReferences(source), context),
  };
}
