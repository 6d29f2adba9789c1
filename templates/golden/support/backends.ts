/** Chooses the backends that tests run on, and shows those that are left out. */
import { describe, test } from "vitest";
import { compileForDevice } from "./builds.ts";
import { cudaHost, nvcc, sanitized, type Machine } from "./machines.ts";
import type { Files } from "./suite.ts";

export const TARGETS = ["ts", "wgsl", "cuda"] as const;
export type Target = (typeof TARGETS)[number];

const NAMES = ["js", "wasm", "wgsl", cudaHost.name, sanitized.name, nvcc.name];

/** Long enough to fetch a driver, or to compile a large header on a busy machine. */
export const TIMEOUT = 600_000;

/** What the golden tests take in. A vitest setup file may change it, to split or to widen a run. */
export const lineUp = {
  targets: TARGETS as readonly Target[],
  machines: [cudaHost, sanitized] as readonly Machine[],
  compilesForDevice: true,
};

/** How one kind of test runs on each target. */
export interface Backends<Backend> {
  readonly ts: readonly Backend[];
  readonly wgsl: readonly Backend[];
  cuda(machine: Machine): Backend;
}

export function backendsFor<Backend>(
  backends: Backends<Backend>,
  targets: readonly Target[] = TARGETS,
): Backend[] {
  return targets
    .filter((target) => lineUp.targets.includes(target))
    .flatMap((target) =>
      target === "cuda" ? lineUp.machines.map(backends.cuda) : backends[target],
    );
}

export function testCompilesForDevice({ folder }: Files, source: () => string): void {
  if (!lineUp.compilesForDevice) return;
  describeBackend(nvcc, "CUDA header for the device", () => {
    test("compiles with nvcc", () => compileForDevice(folder, source()), TIMEOUT);
  });
}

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
