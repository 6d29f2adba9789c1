/** Proves the output of specs, several claims at a time. */
import type { Spec } from "../../model/spec.ts";
import { cacheFolder } from "../../package/cache.ts";
import { ProofCache } from "../../proof/cache.ts";
import { prove, type Verdict } from "../../proof/prove.ts";
import { Solver } from "../../proof/solver.ts";
import { ProgressBar } from "../progress.ts";
import { EXIT, type Terminal } from "../terminal.ts";
import { claimsOf, optionsOf, type Claim } from "./claims.ts";
import { misprintsOf } from "./prints.ts";
import { counterexampleText, limitsText, notProvedText, summaryText } from "./report.ts";

export interface ProveFlags {
  readonly jobs: number;
  readonly timeout: number;
  readonly cache: boolean;
}

const LOG_INTERVAL_MS = 10_000;

export async function proveOutput(
  specs: readonly (Spec & { readonly outDir: string })[],
  flags: ProveFlags,
  terminal: Terminal,
): Promise<void> {
  const claims: Claim[] = [];
  const verdicts = new Map<Claim, Verdict>();
  for (const spec of specs) {
    const options = optionsOf(spec, spec.outDir);
    const { claims: found, problem } = claimsOf(spec, spec.outDir, options);
    const misprints = await misprintsOf(spec, spec.outDir, options);
    for (const reason of [problem, ...misprints.map((each) => each.reason)]) {
      if (reason) terminal.fail(EXIT.failed, notProvedText(spec.fileName, reason));
    }
    for (const claim of found) {
      const misprint = misprints.find(({ kinds }) => kinds.includes(claim.kind));
      if (misprint) verdicts.set(claim, { kind: "not proved", reason: misprint.reason });
      claims.push(claim);
    }
  }
  const cache = flags.cache ? new ProofCache(cacheFolder("proofs")) : undefined;
  const solver = new Solver({ timeoutSeconds: flags.timeout, cache });
  const { stderr } = terminal.streams;
  const bar = new ProgressBar(stderr);
  // A log has no bar, but should not be silent for minutes.
  const log = setInterval(() => {
    if (!stderr.isTTY) stderr.write(`${verdicts.size} of ${claims.length} done\n`);
  }, LOG_INTERVAL_MS);

  const waiting = claims.filter((claim) => !verdicts.has(claim)).reverse();
  const work = async (): Promise<void> => {
    for (let claim = waiting.pop(); claim; claim = waiting.pop()) {
      bar.update(verdicts.size / claims.length, claim.title);
      const verdict = await prove(claim.conversion, claim.subject(), solver);
      verdicts.set(claim, verdict);
      if (verdict.kind === "proved") continue;
      bar.clear();
      terminal.fail(
        EXIT.failed,
        verdict.kind === "wrong"
          ? counterexampleText(claim, verdict)
          : notProvedText(claim.title, verdict.reason),
      );
    }
  };
  const workers = Array.from({ length: Math.min(flags.jobs, claims.length) }, work);
  try {
    await Promise.all(workers);
  } finally {
    // After an error, the questions in hand must end before their solver does.
    waiting.length = 0;
    await Promise.allSettled(workers);
    clearInterval(log);
    bar.clear();
    await solver.close();
  }
  for (const text of [summaryText(verdicts), limitsText(specs)]) {
    if (text) terminal.print(text);
  }
}
