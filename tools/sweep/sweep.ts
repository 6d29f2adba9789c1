/** Generates one conversion from f32, and runs every input through it. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { factsOf } from "../../generator/emit/golden/subjects.ts";
import {
  generate,
  loadSpecs,
  SpecError,
  type Conversion,
  type SpecSource,
} from "../../generator/index.ts";
import type { Problem } from "../../generator/spec/index.ts";
import { magnitudeBits } from "../../generator/model/format.ts";
import { SWEEP_BACKENDS, type Sweeper } from "./backends.ts";
import { BUCKETS } from "./digest.ts";
import { judgeOf } from "./expected.ts";

/** The reference has to find every step of the result, so there must not be too many. */
const WIDEST_MAGNITUDE = 20;

const STEM = "sweep_request";

export class UsageError extends Error {}

export interface Request {
  readonly to: string;
  readonly rounding?: string | undefined;
  readonly overflow?: string | undefined;
  /** Specs that define formats. */
  readonly formats?: readonly SpecSource[];
}

export interface Plan {
  readonly conversion: Conversion;
  readonly sources: readonly SpecSource[];
}

export interface Outcome {
  readonly judge: string;
  /** The top bytes of the inputs among which a result is wrong. */
  readonly wrongBuckets: readonly number[];
}

export function planSweep({ to, rounding, overflow, formats = [] }: Request): Plan {
  const entry = { name: "swept", from: "f32", to, rounding, overflow };
  const text = JSON.stringify({ conversions: [entry] });
  const sources = [{ path: `${STEM}.json`, text }, ...formats];
  const conversion = loadConversion(sources);

  if (conversion.rounding === "stochastic" || conversion.overflow === "wrap") {
    throw new UsageError(
      "A sweep needs results that never fall as inputs rise: not stochastic or wrap.",
    );
  }
  const target = conversion.to;
  if ((target.kind === "float" ? magnitudeBits(target) : target.bits) > WIDEST_MAGNITUDE) {
    throw new UsageError(
      `${to} is too wide: a sweep takes up to ${WIDEST_MAGNITUDE} magnitude bits.`,
    );
  }
  return { conversion, sources };
}

export async function sweep(
  { conversion, sources }: Plan,
  backendName: keyof typeof SWEEP_BACKENDS,
  onProgress?: (share: number) => void,
): Promise<Outcome> {
  const backend = SWEEP_BACKENDS[backendName];
  const judge = judgeOf(conversion);
  const files = await generate(sources, { targets: [backend.target], tests: false });
  const folder = mkdtempSync(join(tmpdir(), "narrowcast-"));
  let sweeper: Sweeper | undefined;
  try {
    for (const [path, content] of files) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    sweeper = await backend.open({
      folder,
      stem: STEM,
      conversion: factsOf(conversion, true),
    });

    const wrongBuckets: number[] = [];
    for (let bucket = 0; bucket < BUCKETS; bucket++) {
      const [actual, expected] = [await sweeper.digest(bucket), judge.digest(bucket)];
      if (actual.linear !== expected.linear || actual.mixed !== expected.mixed) {
        wrongBuckets.push(bucket);
      }
      onProgress?.((bucket + 1) / BUCKETS);
    }
    return { judge: judge.name, wrongBuckets };
  } finally {
    sweeper?.close?.();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A fault in the request is told without its place, which is in no file of the user's. */
function loadConversion(sources: readonly SpecSource[]): Conversion {
  try {
    return loadSpecs(sources)[0]!.conversions[0]!;
  } catch (error) {
    const isOurs = ({ file }: Problem): boolean => file === sources[0]!.path;
    if (!(error instanceof SpecError) || !error.problems.every(isOurs)) throw error;
    throw new UsageError(error.problems.map(({ cause, fix }) => `${cause}\n  ${fix}`).join("\n"));
  }
}
