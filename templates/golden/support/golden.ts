/** Declares the vitest tests that run a spec's generated files. */
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, test } from "vitest";
import { describeBackend, TIMEOUT } from "./backends.ts";
import { TARGETS } from "./suite.ts";
import type { Backend, Files, Named, Runner, Session, Suite, Target } from "./suite.ts";

/** What the golden tests take in. A vitest setup file may change it, to split a run. */
export const lineUp = { targets: TARGETS as readonly Target[] };

export function filesAt(folder: URL, names: Omit<Files, "folder">): Files {
  return { ...names, folder: fileURLToPath(folder) };
}

function coveredBy<Subject>(backend: Backend<Subject>, { subjects }: Suite<Subject>): Subject[] {
  return subjects.filter((subject) => backend.covers?.(subject) ?? true);
}

export function testGolden<Subject extends Named>(
  suite: Suite<Subject>,
  runners: readonly Runner<Subject>[],
): void {
  const backends = runners.flatMap((runner) => runner.backends());
  // Vitest fails a file that declares no test.
  if (backends.every((backend) => coveredBy(backend, suite).length === 0))
    test.skip("`only` leaves these targets nothing to run");
  for (const runner of runners.filter(({ target }) => lineUp.targets.includes(target))) {
    for (const backend of runner.backends()) testBackend(suite, backend);
    runner.testFile?.(suite);
  }
}

export function testBackend<Subject extends Named>(
  suite: Suite<Subject>,
  backend: Backend<Subject>,
): void {
  const subjects = coveredBy(backend, suite);
  if (subjects.length === 0) return;
  describeBackend(backend, backend.title, () => {
    let session: Session<Subject> | undefined;
    beforeAll(async () => void (session = await backend.open({ ...suite, subjects })), TIMEOUT);
    afterAll(() => session?.close?.());
    for (const subject of subjects)
      test(subject.title ?? subject.name, () => session!.check(subject), TIMEOUT);
  });
}
