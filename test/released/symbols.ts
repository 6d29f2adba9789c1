/**
 * Reads an output folder's public symbols as { signature: { file: names } }. In a signature, `$`
 * stands for the name, so that symbols of one shape share an entry.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

export const COMPILER_OPTIONS = {
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.ES2022,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  allowImportingTsExtensions: true,
  types: [],
  strict: true,
};

const oneLine = (text) => text.replace(/\s+/g, " ").replace(/\( /g, "(").trim();

/** Types that are not exported come too, since signatures name them. */
function inTypeScript(path) {
  const options = { declaration: true, emitDeclarationOnly: true, removeComments: true };
  let text;
  ts.createProgram([path], { ...COMPILER_OPTIONS, ...options }).emit(
    undefined,
    (_, emitted) => (text = emitted),
  );
  const file = ts.createSourceFile("file.d.ts", text, ts.ScriptTarget.ES2022, true);
  return file.statements
    .filter((node) => !ts.isExportDeclaration(node))
    .map((node) => {
      const name = (node.name ?? node.declarationList.declarations[0].name).text;
      const shown = node
        .getText()
        .replace(/^ *(private|protected) .*\n/gm, "")
        .replace(/^(export declare const \w+) = ".*";$/, "$1: string;");
      return [name, oneLine(shown).replace(new RegExp(`\\b${name}\\b`, "g"), "$")];
    });
}

function inWgsl(path) {
  const found = readFileSync(path, "utf8").matchAll(
    /^(?:fn (\w+)(\([^{]*)\{|const (\w+)( = .*);)/gm,
  );
  return [...found].map(([, fn, shape, constant, value]) =>
    fn
      ? [fn, `fn $${oneLine(shape).replace(/\w+: |,? (?=\))/g, "")}`]
      : [constant, `const $${value}`],
  );
}

/** Overloads whose parameters are deduced have no one signature; the programs use those. */
function inCuda(path) {
  const text = readFileSync(path, "utf8");
  const functions = text.matchAll(
    /^(?:NARROWCAST_INLINE|inline|(?=cudaError_t|void|float))([^(\n;]*)\s(\w+)\(([^)]*)\) \{/gm,
  );
  return [
    ...[...functions]
      .filter(([, , , parameters]) => !parameters.includes("Src*"))
      .map(([, result, name, parameters]) => {
        const types = oneLine(parameters).replace(/(?<!=) \w+(?=( = \w+)?(, (?!\d)|$))/g, "");
        return [name, `${result.trim()} $(${types})`];
      }),
    ...[...text.matchAll(/^(?:struct|using) (\w+)/gm)].map(([, name]) => [name, "type $"]),
  ];
}

const READERS = { ts: inTypeScript, webgpu: inTypeScript, wgsl: inWgsl, cuda: inCuda };

/** The names that a manifest's entry calls public. */
export function publicNames({ conversions, types, blocks }, target) {
  return [...conversions, ...types, ...blocks].flatMap(({ symbols }) => symbols[target] ?? []);
}

export function readSymbols(folder, kinds = Object.keys(READERS)) {
  const symbols = {};
  for (const spec of JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")).specs) {
    for (const file of spec.files) {
      const [kind] = file.split("/");
      if (!kinds.includes(kind)) continue;
      const listed = new Set(publicNames(spec, kind));
      for (const [name, signature] of READERS[kind](join(folder, file))) {
        if (READERS[kind] !== inTypeScript && !listed.has(name)) continue;
        const names = (symbols[signature] ??= {});
        names[file] = names[file] ? `${names[file]} ${name}` : name;
      }
    }
  }
  return symbols;
}

/** The reverse of the grouping: each symbol of the files in one subfolder. */
export function listSymbols(symbols, kind) {
  return Object.entries(symbols).flatMap(([signature, files]) =>
    Object.entries(files)
      .filter(([file]) => file.startsWith(`${kind}/`))
      .flatMap(([file, names]) => names.split(" ").map((name) => ({ file, name, signature }))),
  );
}
