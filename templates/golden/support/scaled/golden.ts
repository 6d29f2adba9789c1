/** Declares the vitest tests that run a spec's scaled conversions. */
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { backendsFor, describeBackend, TIMEOUT, type Target } from "../backends.ts";
import { BACKENDS, testBackend, testDeviceCompilation } from "../golden.ts";
import { readVectors } from "../vectors.ts";
import { AMAX_FINDERS, type AmaxCase } from "./amax.ts";
import { writeBound, type ScaledSubject, type ScaledSuite } from "./bound.ts";

interface GoldenSpec extends Omit<ScaledSuite, "folder" | "subjects"> {
  /** The URL of the test file. */
  readonly url: string;
  readonly targets: readonly Target[];
  readonly conversions: readonly Omit<ScaledSubject, "cases">[];
  readonly searches: readonly AmaxCase[];
}

export function testGoldenScaled({
  url,
  targets,
  conversions,
  searches,
  ...names
}: GoldenSpec): void {
  const casesOf = readVectors(fileURLToPath(url).replace(/\.test\.ts$/, ".txt"));
  const subjects = conversions.map((each) => ({ ...each, cases: () => casesOf(each.name) }));
  testScaled(
    { ...names, folder: fileURLToPath(new URL("../..", url)), subjects },
    searches,
    targets,
  );
}

export function testScaled(
  suite: ScaledSuite,
  searches: readonly AmaxCase[],
  targets: readonly Target[],
): void {
  const bound = { ...suite, folder: join(tmpdir(), `narrowcast-${randomUUID()}`) };
  beforeAll(() => writeBound(suite, bound.folder));
  afterAll(() => rmSync(bound.folder, { recursive: true, force: true }));
  for (const backend of backendsFor(BACKENDS, targets)) testBackend(bound, backend);
  if (targets.includes("cuda")) testDeviceCompilation(bound);

  for (const finder of searches.length > 0 ? backendsFor(AMAX_FINDERS, targets) : []) {
    describeBackend(finder, `amax in ${finder.title}`, () => {
      test("finds the largest finite magnitude", { timeout: TIMEOUT }, async () => {
        const answers = await finder.find(suite, searches);
        for (const [at, { name, amax }] of searches.entries()) {
          expect([...new Set(answers[at])], name).toEqual([amax]);
        }
      });
    });
  }
}
