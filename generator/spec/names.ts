/** The names that a spec gives, and those that follow from it. */
import { defaultOverflow, type Cast, type Overflow, type Rounding } from "../model/conversion.ts";
import type { Spec } from "../model/spec.ts";
import { LIMITS } from "./limits.ts";
import { quote, type Fault } from "./problems.ts";

const ROUNDING_SUFFIXES: Record<Rounding, string> = {
  "nearest-even": "",
  "nearest-away": "_rna",
  "nearest-zero": "_rnz",
  "toward-zero": "_rz",
  "toward-positive": "_rp",
  "toward-negative": "_rm",
  "to-odd": "_ro",
  "half-ulp-truncate": "_rhu",
  stochastic: "_rs",
};

const OVERFLOW_SUFFIXES: Record<Overflow, string> = {
  ieee: "_ieee",
  saturate: "_sat",
  "saturate-propagate": "_satprop",
  wrap: "_wrap",
};

export function defaultName({ from, to, rounding, overflow }: Cast): string {
  const overflowSuffix = overflow === defaultOverflow(to) ? "" : OVERFLOW_SUFFIXES[overflow];
  return `${from.name}_to_${to.name}${ROUNDING_SUFFIXES[rounding]}${overflowSuffix}`;
}

/** C++ and WGSL reserve doubled and leading underscores; a trailing one would double in `_bits`. */
export function identifierFault(name: string): Fault | undefined {
  if (name.length > LIMITS.nameLength) {
    const cause = `${quote(name)} is longer than the limit of ${LIMITS.nameLength} characters`;
    return { cause, fix: "Shorten it." };
  }
  if (/^[a-z](?:_?[a-z\d])*$/i.test(name)) return undefined;
  return {
    cause: `${quote(name)} is not an identifier in every target`,
    fix: "Start with a letter; then use ASCII letters, digits and single underscores between them.",
  };
}

/** Any file name gives names that cannot leave a comment, a string or the output folder. */
export function fileNames(path: string): Pick<Spec, "stem" | "identifier" | "fileName"> {
  const baseName = path.split(/[/\\]/).at(-1) ?? "";
  const fileName = baseName.normalize("NFC").replace(/[^\p{L}\p{N}._-]/gu, "_");
  const stem =
    fileName
      .replace(/\.(ya?ml|jsonc?)$/i, "")
      .replace(/^[.-]+|\.+$/g, "")
      // Tools would take x.d.ts for declarations and x.test.ts for a test.
      .replace(/\.(?=d$|d\.|test$)/g, "_") || "spec";
  const words = stem
    .toLowerCase()
    .replace(/\P{ASCII}/gu, (letter) => `u${letter.codePointAt(0)?.toString(16)}`)
    .split(/[^a-z\d]+/)
    .filter(Boolean);
  if (!/^[a-z]/.test(words[0] ?? "")) words.unshift("spec");
  return { stem, identifier: words.join("_"), fileName };
}
