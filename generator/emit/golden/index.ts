/** Writes a spec's golden tests: test files, their vectors, and the runners that all specs share. */
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { blockTests } from "./blocks.ts";
import { conversionTests } from "./conversions.ts";
import { scaledTests } from "./scaled.ts";
import { supportFiles } from "./support.ts";
import { typeTests } from "./types.ts";

const SUITES = [conversionTests, scaledTests, typeTests, blockTests];

export async function emitGoldenTests(
  spec: Spec,
  options: EmitOptions,
): Promise<Map<string, string>> {
  const files: [string, string][] = [];
  for (const write of SUITES) files.push(...(await write(spec, options)));
  if (files.length > 0) files.push(...(await supportFiles()));
  return new Map(files);
}
