/** Generates conversions into a scratch folder, and runs them there with the golden runners. */
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { casesFor, factsOf } from "../../generator/emit/golden/subjects.ts";
import { generate, type GenerateOptions } from "../../generator/index.ts";
import type { Conversion } from "../../generator/model/conversion.ts";
import { DEFAULT_EMIT_OPTIONS } from "../../generator/model/spec.ts";
import { testInputs } from "../../generator/reference/index.ts";
import type { Cases, Subject } from "../../templates/golden/support/conversions/subject.ts";
import type { Machine } from "../../templates/golden/support/machines.ts";
import type { Suite } from "../../templates/golden/support/suite.ts";
import { RUNNERS, testOnEveryBackend } from "./runners.ts";
import { specText, writeFiles } from "./specs.ts";

/** A conversion, with what is to differ from its golden test. */
export type Trialled = Conversion & Partial<Pick<Subject, "title" | "cases" | "lengths">>;

/** A folder that lives as long as the enclosing `describe`; NARROWCAST_KEEP=1 leaves it behind. */
export function scratchFolder(): string {
  const folder = join(tmpdir(), `narrowcast-${randomUUID()}`);
  afterAll(() => {
    if (process.env["NARROWCAST_KEEP"] === "1") console.log(`Kept ${folder}`);
    else rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}

/** Its files exist once the enclosing `describe` starts. */
export function scratchSuite(
  conversions: readonly Trialled[],
  given: GenerateOptions = {},
): Suite<Subject> {
  const options = { ...DEFAULT_EMIT_OPTIONS, ...given };
  const folder = scratchFolder();
  const casesOf = new Map<Trialled, Cases>();
  beforeAll(async () => {
    const source = { path: "scratch.json", text: specText(conversions) };
    writeFiles(folder, await generate([source], { tests: false, ...given }));
  });
  afterAll(() => casesOf.clear());

  const subjects = conversions.map((conversion): Subject => {
    const {
      title,
      lengths,
      cases = () => casesFor(conversion, testInputs(conversion)),
    } = conversion;
    return {
      ...factsOf(conversion, options.wasm),
      title,
      lengths,
      cases() {
        if (!casesOf.has(conversion)) casesOf.set(conversion, cases());
        return casesOf.get(conversion)!;
      },
    };
  });
  const { cudaNamespace, wgslPrefix, wgslF16 } = options;
  return { folder, stem: "scratch", cudaNamespace, wgslPrefix, wgslF16, subjects };
}

export function testEverywhere(
  conversions: readonly Trialled[],
  machines?: readonly Machine[],
): Suite<Subject> {
  const suite = scratchSuite(conversions);
  testOnEveryBackend(suite, RUNNERS.conversions, machines);
  return suite;
}

/** Compilers slow down on very large files, and a failure to compile should blame few. */
export function inBatches<Item>(items: readonly Item[], size: number): Item[][] {
  const length = Math.ceil(items.length / size);
  return Array.from({ length }, (_, batch) => items.slice(batch * size, (batch + 1) * size));
}
