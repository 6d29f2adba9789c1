/** A section adds one kind of check to the device program. */
import type { Spec } from "../../generator/index.ts";

/** Contents by path within the folder. */
export type Files = Map<string, string | Uint8Array>;

export interface DeviceSpec extends Spec {
  /** Whether it exists only to exercise instructions. Its vectors are sampled, and it is not timed. */
  readonly isProbe: boolean;
}

/**
 * Every `src/*.cu` is compiled and linked, and declares its checks with program/harness.cuh.
 * Data goes in `data/`, where `data/*.torch` names conversions for PyTorch to time.
 */
export type Section = (spec: DeviceSpec) => Files;

/** The namespace of a second copy of each header, which uses no instructions. */
export const SOFTWARE_NAMESPACE = "software";

/** Includes the spec's header as `narrowcast`, and its software twin. */
export function includeBoth({ stem }: Spec): string {
  return `#include "cuda/${stem}.cuh"
#undef NARROWCAST_ISA
#define NARROWCAST_FORCE_SOFTWARE
#include "software/${stem}.cuh"`;
}

/** A source file whose declarations are private to it. */
export function sourceFile(includes: readonly string[], declarations: readonly string[]): string {
  const opening = "\nnamespace {\nusing namespace harness;\n";
  return [...includes, opening, ...declarations, "}  // namespace\n"].join("\n");
}

/** As the program's `take` reads them: 64 bits each. */
export function numbers(...all: (number | boolean)[]): Uint8Array {
  return new Uint8Array(BigUint64Array.from(all, BigInt).buffer);
}

/** An array after its length. */
export function sized(bytes: Uint8Array): Uint8Array[] {
  return [numbers(bytes.length), bytes];
}
