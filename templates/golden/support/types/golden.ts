/** Declares the vitest tests that run a spec's types. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, test } from "vitest";
import {
  backendsFor,
  describeBackend,
  testCompilesForDevice,
  TIMEOUT,
  type Target,
} from "../backends.ts";
import { checkAccess, checkOperations } from "./checks.ts";
import { deviceProgram } from "./cpp.ts";
import { typesOn } from "./cuda.ts";
import type { NumberType, TypeBackend, TypeSession, TypeSubject, TypeSuite } from "./suite.ts";
import { plainJs, wasm } from "./typescript.ts";
import { readSubjects } from "./vectors.ts";
import { wgsl } from "./wgsl.ts";

export const TYPE_BACKENDS = { ts: [plainJs, wasm], wgsl: [wgsl], cuda: typesOn };

interface GoldenSpec extends Omit<TypeSuite, "folder" | "types"> {
  /** The URL of the test file. */
  readonly url: string;
  readonly targets: readonly Target[];
  readonly types: readonly NumberType[];
}

export function testGoldenTypes({ url, targets, types, ...names }: GoldenSpec): void {
  const folder = fileURLToPath(new URL("../..", url));
  const vectors = join(folder, "test", "types", `${names.stem}.txt`);
  const suite = { ...names, folder, types: readSubjects(vectors, types) };
  for (const backend of backendsFor(TYPE_BACKENDS, targets)) testTypeBackend(suite, backend);
  if (targets.includes("cuda")) testTypesCompileForDevice(suite);
}

export function testTypeBackend(suite: TypeSuite, backend: TypeBackend): void {
  describeBackend(backend, backend.title, () => {
    let session: TypeSession | undefined;
    beforeAll(async () => void (session = await backend.open(suite)), TIMEOUT);
    afterAll(() => session?.close?.());
    const check = async (type: TypeSubject): Promise<void> => {
      await checkOperations(session!, type);
      for (const [seed, access] of session!.accesses.entries())
        await checkAccess(access, type, seed);
      session!.checkMore?.(type);
    };
    for (const type of suite.types) test(type.title ?? type.name, () => check(type), TIMEOUT);
  });
}

export function testTypesCompileForDevice(suite: TypeSuite): void {
  testCompilesForDevice(suite, () => deviceProgram(suite));
}
