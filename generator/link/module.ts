/** Everything that a file can hold is a declaration. The linker prunes, orders and names them. */
import { refer, referencesIn, relocate } from "./reference.ts";

/**
 * `public` was asked for. `support` is for users too, but is there only if something uses it, as
 * `private` is.
 */
export type Visibility = "public" | "support" | "private";

export interface Declaration {
  /** The names that its code declares, by any of which it can be referred to. */
  readonly names: readonly string[];
  /** For references, where different declarations may want one name. */
  readonly key?: string;
  readonly visibility: Visibility;
  /** The entry of the spec whose name it bears. Only a private one without an owner is ever renamed. */
  readonly owner?: { readonly name: string } | undefined;
  /** The keys of declarations that its code needs, and does not refer to. */
  readonly uses?: readonly string[] | undefined;
  /** The keys of declarations that complete it for users, and so come after it. */
  readonly brings?: readonly string[] | undefined;
  /** Runs only if the declaration is kept. It may declare more. */
  code(): string | Promise<string>;
}

export type Linked<Kind> = Kind & {
  /** Its code with every name in place. `qualify` can put something before each. */
  text(qualify?: (target: Kind, name: string) => string): string;
};

export interface LinkOptions<Kind> {
  /** The declarations to keep, with all that they use. By default the public ones. */
  readonly roots?: readonly string[];
  /** Whether each must come after those that it uses. Otherwise they keep their order. */
  readonly isOrdered?: boolean;
  /** The name that a private declaration should have, if not its own. */
  readonly wantedName?: (declaration: Kind, name: string) => string;
  readonly isRenamable?: (declaration: Kind) => boolean;
  readonly onProgress?: ((share: number) => void) | undefined;
}

export class Module<Kind extends Declaration = Declaration> {
  readonly declarations: Kind[] = [];
  readonly #byKey = new Map<string, Kind>();
  readonly #made = new Map<Kind, Promise<string>>();

  /** Gives a reference to it. A helper that is declared again is the same helper. */
  declare(declaration: Kind): string {
    const keys = this.#keysOf(declaration);
    if (declaration.owner || !this.#byKey.has(keys[0]!)) {
      this.declarations.push(declaration);
      for (const key of keys) this.#byKey.set(key, declaration);
    }
    return refer(keys[0]!);
  }

  /** Whether a helper has this name, which a function's own variables must then avoid. */
  has(name: string): boolean {
    return this.#byKey.has(name);
  }

  async link(options: LinkOptions<Kind> = {}): Promise<Linked<Kind>[]> {
    const roots =
      options.roots?.map((key) => this.#find(key)) ??
      this.declarations.filter(({ visibility }) => visibility === "public");
    const kept = new Map<Kind, { code: string; uses: Kind[] }>();
    const keep = async (declaration: Kind): Promise<void> => {
      if (kept.has(declaration)) return;
      if (!this.#made.has(declaration))
        this.#made.set(declaration, Promise.resolve(declaration.code()));
      const code = await this.#made.get(declaration)!;
      const uses = [...new Set([...(declaration.uses ?? []), ...referencesIn(code)])].map((key) =>
        this.#find(key),
      );
      kept.set(declaration, { code, uses });
      for (const used of uses) await keep(used);
      for (const key of declaration.brings ?? []) await keep(this.#find(key));
    };
    for (const [at, root] of roots.entries()) {
      await keep(root);
      options.onProgress?.((at + 1) / roots.length);
    }

    const ordered = new Set<Kind>();
    const seen = new Set<Kind>();
    const place = (declaration: Kind): void => {
      if (seen.has(declaration) || !kept.has(declaration)) return;
      seen.add(declaration);
      if (options.isOrdered) kept.get(declaration)!.uses.forEach(place);
      ordered.add(declaration);
    };
    this.declarations.forEach(place);

    const names = this.#names([...ordered], options);
    return [...ordered].map((declaration) => ({
      ...declaration,
      text: (qualify = (_, name) => name) =>
        relocate(kept.get(declaration)!.code, (key) => qualify(this.#find(key), names.get(key)!)),
    }));
  }

  /** A helper gives way to a name from the spec, and to the helpers before it. */
  #names(
    kept: readonly Kind[],
    { wantedName, isRenamable }: LinkOptions<Kind>,
  ): Map<string, string> {
    const isHelper = (each: Kind): boolean =>
      each.visibility === "private" && !each.owner && (isRenamable?.(each) ?? true);
    const taken = new Set(
      this.declarations.filter((each) => !isHelper(each)).flatMap(({ names }) => names),
    );
    const names = new Map<string, string>();
    for (const declaration of kept) {
      for (const [at, key] of this.#keysOf(declaration).entries()) {
        const own = declaration.names[at] ?? "";
        const wanted = isHelper(declaration) ? (wantedName?.(declaration, own) ?? own) : own;
        let name = wanted;
        for (let copy = 2; isHelper(declaration) && taken.has(name); copy++)
          name = `${wanted}_${copy}`;
        taken.add(name);
        names.set(key, name);
      }
    }
    return names;
  }

  /** An entry's names lie apart from the helpers', since a spec may choose any. */
  #keysOf({ key, names, owner }: Kind): readonly string[] {
    return key === undefined ? names.map((name) => (owner ? entryKey(name) : name)) : [key];
  }

  #find(key: string): Kind {
    const declaration = this.#byKey.get(key);
    if (!declaration) throw new Error(`nothing declares ${key}`);
    return declaration;
  }
}

/** The key of a name that an entry of the spec declares. */
export function entryKey(name: string): string {
  return `entry ${name}`;
}
