/** Shows the backends that are left out. */
import { describe, test } from "vitest";

const NAMES = ["js", "wasm", "wgsl", "cuda", "sanitizers", "nvcc"];

/** Long enough to fetch a driver, or to compile a large header on a busy machine. */
export const TIMEOUT = 600_000;

/** Tests that need a backend: skipped, with the reason in their title, only when that is allowed. */
export function describeBackend(
  backend: { readonly name: string; unavailable?(): string | undefined },
  title: string,
  declare: () => void,
): void {
  const reason = skipped().includes(backend.name) ? "NARROWCAST_SKIP" : backend.unavailable?.();
  if (reason === undefined) {
    describe(title, declare);
  } else if (process.env["NARROWCAST_NO_SKIPS"] === "1") {
    test(title, () => {
      throw new Error(`NARROWCAST_NO_SKIPS forbids leaving ${backend.name} out (${reason})`);
    });
  } else {
    describe.skip(`${title} (skipped: ${reason})`, declare);
  }
}

function skipped(): string[] {
  const names = process.env["NARROWCAST_SKIP"]?.match(/[^\s,]+/g) ?? [];
  const unknown = names.find((name) => !NAMES.includes(name));
  if (unknown === undefined) return names;
  throw new Error(`NARROWCAST_SKIP names "${unknown}"; the backends are ${NAMES.join(", ")}`);
}
