/** What one spec file asks for, resolved. */
import type { Conversion } from "./conversion.ts";
import type { BlockEntry } from "./formula/shorthand.ts";
import type { NumberType } from "./type.ts";

export const TARGETS = ["ts", "wgsl", "cuda"] as const;
export type Target = (typeof TARGETS)[number];

export interface Spec {
  /** The output files' name, without extension. Safe in a path, a string and a comment. */
  readonly stem: string;
  /** The stem as a snake_case identifier, for private helpers and include guards. */
  readonly identifier: string;
  /** The spec's file name, for headers. Safe in a comment of any target. */
  readonly fileName: string;
  readonly conversions: readonly Conversion[];
  readonly types: readonly NumberType[];
  readonly blocks: readonly BlockEntry[];
}

/** A top-level name that an output file declares. */
export interface DeclaredSymbol {
  readonly target: Target;
  readonly name: string;
  /** `public` is for users; `private` is visible across the run; `file` only within its file. */
  readonly scope: "public" | "private" | "file";
  /** What it belongs to; absent for a file's shared helpers. */
  readonly owner?: { readonly name: string };
}

export interface EmitOptions {
  readonly targets: readonly Target[];
  readonly tests: boolean;
  readonly wasm: boolean;
  /** A C++ namespace, possibly nested: `narrowcast`, `acme::numerics`. */
  readonly cudaNamespace: string;
  /** Put verbatim before every WGSL name. */
  readonly wgslPrefix: string;
  /** Whether WGSL also has the forms on its own `f16`, which need an extension. */
  readonly wgslF16?: boolean | undefined;
  /** Told now and then what share of the spec is done, from 0 to 1. */
  readonly onProgress?: ((share: number) => void) | undefined;
}

export const DEFAULT_EMIT_OPTIONS: EmitOptions = {
  targets: TARGETS,
  tests: true,
  wasm: true,
  cudaNamespace: "narrowcast",
  wgslPrefix: "",
};
