/** Finds the declarations of an output that nothing public leads to. */
import ts from "typescript";
import { publicNames } from "../released/symbols.ts";
import { inHeader, inTypeScript, inWgsl, type Declared } from "./declarations.ts";

type IsPublic = (name: string) => boolean;

const WGSL_LITERAL = /\/\* wgsl \*\/ `((?:\\.|[^`\\])*)`/g;

/** Each scope is some of `all` that are compiled together. A use within any one is enough. */
function unreached(all: readonly Declared[], scopes = [all]): string[] {
  const used = new Set<Declared>();
  for (const scope of scopes) {
    const byName = new Map<string, Declared[]>();
    for (const each of scope) {
      for (const name of each.names) byName.set(name, [...(byName.get(name) ?? []), each]);
    }
    const reached = new Set(scope.filter(({ isRoot }) => isRoot));
    for (const { uses } of reached) {
      for (const name of uses) byName.get(name)?.forEach((each) => reached.add(each));
    }
    reached.forEach((each) => used.add(each));
  }
  return [...new Set(all.filter((each) => !used.has(each)).flatMap(({ names }) => names))];
}

/** Runs a module, and gives the values of its constants, private ones included. */
function constantsOf(text: string): unknown[] {
  const names = text.replace(WGSL_LITERAL, "").match(/(?<=^(export )?const )\w+/gm) ?? [];
  const script = ts.transpile(text.replace(/^export /gm, ""), { target: ts.ScriptTarget.ES2022 });
  return new Function(`${script}\nreturn [${names.join()}];`)() as unknown[];
}

/** Each kernel's WGSL, and the strings of the tables from which kernels take more at run time. */
function kernelsOf(text: string): { kernels: string[]; extras: string[] } {
  const objects = constantsOf(text).filter((each) => typeof each === "object") as {
    code?: () => string;
  }[];
  const tables = objects.filter(({ code }) => !code);
  return {
    kernels: objects.flatMap(({ code }) => code?.() ?? []),
    extras: tables.flatMap(Object.values).filter((each) => typeof each === "string"),
  };
}

function inShaders(text: string, isPublic: IsPublic): string[] {
  const pieces = Array.from(text.matchAll(WGSL_LITERAL), ([, literal]) => {
    // A reader's text has its caller's names put in.
    const source = literal!
      .replace(/\\(.)/g, "$1")
      .replace(/\$\{(?:prefix|variables\.(\w+))\}/g, "$1");
    const isOffered = (name: string): boolean => isPublic(name.replace(/(?<=_read_x32)_f16$/, ""));
    return { source, declared: inWgsl(source, isOffered) };
  });
  const { kernels, extras } = kernelsOf(text);
  const joined = kernels.flatMap((kernel) => ["", ...extras].map((extra) => kernel + extra));
  const scopes = [...pieces.map(({ source }) => source), ...joined].map((shader) =>
    pieces.filter(({ source }) => shader.includes(source)).flatMap(({ declared }) => declared),
  );
  return unreached(
    pieces.flatMap(({ declared }) => declared),
    scopes,
  );
}

const FINDERS: Record<string, (text: string, isPublic: IsPublic) => string[]> = {
  ts: (text) => unreached(inTypeScript(text)),
  wgsl: (text, isPublic) => unreached(inWgsl(text, isPublic)),
  webgpu: (text, isPublic) => [...unreached(inTypeScript(text)), ...inShaders(text, isPublic)],
  cuda: (text) => unreached(inHeader(text)),
};

export const KINDS = Object.keys(FINDERS);

/** `spec` is an entry of a manifest, which says what is public in WGSL. */
export function unusedIn(path: string, text: string, spec: object): string[] {
  const listed = new Set(publicNames(spec, "wgsl"));
  return FINDERS[path.split("/")[0]!]?.(text, (name) => listed.has(name)) ?? [];
}
