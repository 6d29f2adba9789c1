/** What each target provides. */
import type { Conversion } from "../model/conversion.ts";
import type { DeclaredSymbol, EmitOptions, Spec } from "../model/spec.ts";
import type { Plan } from "./plan.ts";

export type Names = Partial<Record<DeclaredSymbol["scope"], readonly string[]>>;

export interface Emitter {
  /** The top-level names of a file's support code. */
  helperNames(spec: Spec, options: EmitOptions): readonly string[];
  namesOf(conversion: Conversion, options: EmitOptions): Names;
  /** Paths are relative to the output folder. */
  emit(spec: Spec, plans: readonly Plan[], options: EmitOptions): Promise<Map<string, string>>;
}
