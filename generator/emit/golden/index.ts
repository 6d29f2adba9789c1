/** Writes a spec's golden tests: test files, their vectors, and the runners that they need. */
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { blockTests, matrixTests } from "./blocks.ts";
import { conversionTests } from "./conversions.ts";
import { scaledTests } from "./scaled.ts";
import { typeTests } from "./types.ts";

const SUITES = [conversionTests, scaledTests, typeTests, blockTests, matrixTests];

export async function emitGoldenTests(
  spec: Spec,
  options: EmitOptions,
): Promise<Map<string, string>> {
  const files: [string, string][] = [];
  for (const write of SUITES) files.push(...(await write(spec, options)));
  return new Map(files);
}
