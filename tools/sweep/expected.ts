/** The digests that a sweep must reach: outside implementations', else the reference's. */
import { existsSync, readFileSync } from "node:fs";
import type { Cast } from "../../generator/model/conversion.ts";
import { referenceCast } from "../../generator/reference/index.ts";
import { BUCKET_SIZE, CHUNK_SIZE, digestInChunks, inputsIn, type Digest } from "./digest.ts";

const PUBLISHED = new URL("../../../shared/conformance/sweeps.json", import.meta.url);

export interface PublishedSweep {
  readonly to: string;
  readonly rounding: string;
  readonly overflow: string;
  readonly oracle: string;
  readonly buckets: readonly number[];
  readonly mixed: readonly number[];
}

export interface Judge {
  readonly name: string;
  digest(bucket: number): Digest;
}

/** Empty without the outside test data. */
export function publishedSweeps(): PublishedSweep[] {
  return existsSync(PUBLISHED) ? JSON.parse(readFileSync(PUBLISHED, "utf8")).sweeps : [];
}

export function judgeOf(cast: Cast): Judge {
  const sweep = publishedSweeps().find(
    ({ to, rounding, overflow }) =>
      to === cast.to.name && rounding === cast.rounding && overflow === cast.overflow,
  );
  if (sweep === undefined) return referenceJudge(cast);
  return {
    name: sweep.oracle,
    digest: (bucket) => ({ linear: sweep.buckets[bucket]!, mixed: sweep.mixed[bucket]! }),
  };
}

/** Rounding is monotonic, so inputs between two with the same result have that result too. */
export function referenceJudge(cast: Cast): Judge {
  const resultOf = (input: number): number => Number(referenceCast(cast, BigInt(input)));

  function digest(bucket: number): Digest {
    const lastInput = bucket * BUCKET_SIZE + inputsIn(bucket) - 1;
    return digestInChunks(bucket, 32, ({ buffer, byteOffset }, first) => {
      const results = new Uint32Array(buffer, byteOffset, CHUNK_SIZE);
      const fill = (low: number, high: number, atLow: number, atHigh: number): void => {
        if (atLow === atHigh || high - low === 1) {
          results.fill(atLow, low - first, high - first)[high - first] = atHigh;
          return;
        }
        const middle = Math.floor((low + high) / 2);
        const atMiddle = resultOf(middle);
        fill(low, middle, atLow, atMiddle);
        fill(middle, high, atMiddle, atHigh);
      };
      const last = Math.min(first + CHUNK_SIZE - 1, lastInput);
      fill(first, last, resultOf(first), resultOf(last));
    });
  }
  return { name: "the reference", digest };
}
