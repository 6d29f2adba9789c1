/** An output is one file of one target. Its features declare what a spec's entries could give it. */
import { entryKey, type Declaration, type Module } from "../link/module.ts";
import type { EmitOptions, Spec } from "../model/spec.ts";

export type Owner = NonNullable<Declaration["owner"]>;

export interface OutputFile<Kind extends Declaration = Declaration> {
  readonly spec: Spec;
  readonly options: EmitOptions;
  readonly module: Module<Kind>;
}

export interface Output {
  /** Known before any code is made, so that clashes are told at once. */
  readonly declarations: readonly Declaration[];
  /** Paths are relative to the output folder. Gives none where nothing is public. */
  write(onProgress: (share: number) => void): Promise<Map<string, string>>;
}

/** What references to a name start with. A helper has no owner. */
export function keyOf(name: string, owner: Owner | undefined): string {
  return owner ? entryKey(name) : name;
}

/** A form that was not asked for is still there for others to use. */
export function formOf(
  owner: Owner | undefined,
  isWanted: boolean,
  ...names: string[]
): Pick<Declaration, "names" | "owner" | "visibility"> {
  return { names, owner, visibility: owner && isWanted ? "public" : "private" };
}

/** Gives a reference to a helper, which is made when something first needs it. */
export function helper(
  module: Pick<Module, "declare">,
  name: string,
  code: (self: string) => string | Promise<string>,
  key = name,
): string {
  const self: string = module.declare({
    names: [name],
    key,
    visibility: "private",
    code: () => code(self),
  });
  return self;
}
