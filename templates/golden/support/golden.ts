/** Declares the vitest tests that run a spec's generated files. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, test } from "vitest";
import {
  backendsFor,
  describeBackend,
  testCompilesForDevice,
  TIMEOUT,
  type Target,
} from "./backends.ts";
import { deviceProgram } from "./cpp.ts";
import { conversionsOn } from "./cuda.ts";
import type { Backend, Conversion, Session, Suite } from "./suite.ts";
import { plainJs, wasm } from "./typescript.ts";
import { readVectors } from "./vectors.ts";
import { wgsl } from "./wgsl.ts";

export const BACKENDS = { ts: [plainJs, wasm], wgsl: [wgsl], cuda: conversionsOn };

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
  for (const backend of backendsFor(BACKENDS, targets)) testBackend(suite, backend);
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
  testCompilesForDevice(suite, () => deviceProgram(suite));
}
