/** Declares the vitest tests that run a spec's generated files. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, test } from "vitest";
import { cudaHost, nvcc, sanitized } from "./cuda.ts";
import type { Backend, Conversion, Session, Suite } from "./suite.ts";
import { plainJs, wasm } from "./typescript.ts";
import { readVectors } from "./vectors.ts";
import { wgsl } from "./wgsl.ts";

export const BACKENDS = { ts: [plainJs, wasm], wgsl: [wgsl], cuda: [cudaHost, sanitized] };
type Target = keyof typeof BACKENDS;

/** Long enough to fetch a driver, or to compile a large header on a busy machine. */
export const TIMEOUT = 600_000;

interface GoldenSpec extends Omit<Suite, "folder" | "subjects"> {
  /** The URL of the test file. */
  readonly url: string;
  readonly targets: readonly Target[];
  readonly conversions: readonly Conversion[];
}

export function testGolden({ url, targets, conversions, ...names }: GoldenSpec): void {
  const folder = fileURLToPath(new URL("..", url));
  const casesOf = readVectors(join(folder, "test", "vectors", `${names.stem}.txt`));
  const subjects = conversions.map((each) => ({ ...each, cases: () => casesOf(each.name) }));
  const suite = { ...names, folder, subjects };
  for (const backend of targets.flatMap((target) => BACKENDS[target])) testBackend(suite, backend);
  if (targets.includes("cuda")) testDeviceCompilation(suite);
}

export function testBackend(suite: Suite, backend: Backend): void {
  describeBackend(backend, backend.title, () => {
    let session: Session | undefined;
    beforeAll(async () => void (session = await backend.open(suite)), TIMEOUT);
    afterAll(() => session?.close?.());
    for (const subject of suite.subjects)
      test(subject.title ?? subject.name, () => session!.check(subject), TIMEOUT);
  });
}

export function testDeviceCompilation(suite: Suite): void {
  describeBackend(nvcc, "CUDA header for the device", () => {
    test("compiles with nvcc", () => nvcc.compile(suite), TIMEOUT);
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
  const known = [...Object.values(BACKENDS).flat(), nvcc].map(({ name }) => name);
  const names = process.env["NARROWCAST_SKIP"]?.match(/[^\s,]+/g) ?? [];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return names;
  throw new Error(`NARROWCAST_SKIP names "${unknown}"; the backends are ${known.join(", ")}`);
}
