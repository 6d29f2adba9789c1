/** The golden tests' runners for each kind of subject, on the project's own machines too. */
import { cuda as blocksCuda } from "../../templates/golden/support/blocks/cuda.ts";
import { ts as blocksTs } from "../../templates/golden/support/blocks/typescript.ts";
import { wgsl as blocksWgsl } from "../../templates/golden/support/blocks/wgsl.ts";
import { cuda as conversionsCuda } from "../../templates/golden/support/conversions/cuda.ts";
import { ts as conversionsTs } from "../../templates/golden/support/conversions/typescript.ts";
import { wgsl as conversionsWgsl } from "../../templates/golden/support/conversions/wgsl.ts";
import { cudaLineUp } from "../../templates/golden/support/cuda.ts";
import { cudaHost } from "../../templates/golden/support/machines.ts";
import { testBackend } from "../../templates/golden/support/golden.ts";
import { cuda as matricesCuda } from "../../templates/golden/support/matrices/cuda.ts";
import { ts as matricesTs } from "../../templates/golden/support/matrices/typescript.ts";
import { wgsl as matricesWgsl } from "../../templates/golden/support/matrices/wgsl.ts";
import { cuda as scaledCuda, cudaSearches } from "../../templates/golden/support/scaled/cuda.ts";
import { ts as scaledTs, tsSearches } from "../../templates/golden/support/scaled/typescript.ts";
import { wgsl as scaledWgsl, wgslSearches } from "../../templates/golden/support/scaled/wgsl.ts";
import { cuda as typesCuda } from "../../templates/golden/support/types/cuda.ts";
import { ts as typesTs } from "../../templates/golden/support/types/typescript.ts";
import { wgsl as typesWgsl } from "../../templates/golden/support/types/wgsl.ts";
import { blackwell } from "../cuda/emulator/machine.ts";
import { sanitizedX86 } from "./machines.ts";

// It runs all that the usual sanitizers do, and the loops that this processor would not choose.
if (!sanitizedX86.unavailable()) cudaLineUp.machines = [cudaHost, sanitizedX86];

export const RUNNERS = {
  conversions: { ts: conversionsTs, wgsl: conversionsWgsl, cuda: conversionsCuda },
  scaled: { ts: scaledTs, wgsl: scaledWgsl, cuda: scaledCuda },
  searches: { ts: tsSearches, wgsl: wgslSearches, cuda: cudaSearches },
  types: { ts: typesTs, wgsl: typesWgsl, cuda: typesCuda },
  blocks: { ts: blocksTs, wgsl: blocksWgsl, cuda: blocksCuda },
  matrices: { ts: matricesTs, wgsl: matricesWgsl, cuda: matricesCuda },
};

/** Those of the golden tests, and more machines: by default the one with the most instructions. */
export function testOnEveryBackend(suite, runners, machines = [blackwell]) {
  const usual = Object.values(runners).flatMap((runner) => runner.backends());
  for (const backend of [...usual, ...machines.map(runners.cuda.on)]) testBackend(suite, backend);
}
