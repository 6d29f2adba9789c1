/** A feature turns one section of a spec into pieces of code; a target's file joins the pieces. */
import type { DeclaredSymbol, EmitOptions, Spec } from "../model/spec.ts";

export interface Piece {
  readonly code: string;
  /** Code that pieces share. Equal texts are written once. */
  readonly support?: readonly string[];
  /** WebAssembly text by snake_case name. `<name>Wasm` holds its bytes in the TypeScript file. */
  readonly kernels?: Readonly<Record<string, string>>;
}

export type Name = Omit<DeclaredSymbol, "target">;

export interface Feature {
  /** Every top-level name that the pieces declare. Quick, since it runs before any is made. */
  names(spec: Spec, options: EmitOptions): Name[];
  /** Each piece is made on demand, so that a long run can report its progress. */
  pieces(spec: Spec, options: EmitOptions): (() => Piece)[];
}

/** Joins pieces into files, whose paths are relative to the output folder. */
export type FileWriter = (
  spec: Spec,
  pieces: Iterable<Piece>,
  options: EmitOptions,
) => Promise<Map<string, string>>;

export function named(
  scope: Name["scope"],
  names: readonly string[],
  owner?: Name["owner"],
): Name[] {
  return names.map((name) => ({ name, scope, ...(owner && { owner }) }));
}
