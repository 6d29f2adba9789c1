/**
 * Two sums over a conversion's results, for each of the 256 buckets that share an input's top byte.
 * NaN inputs are left out, since implementations differ on them. All arithmetic wraps at 32 bits.
 */

export const BUCKETS = 256;
export const BUCKET_SIZE = 2 ** 24;

/** `linear` misses some errors that are constant over a bucket, which `mixed` sees. */
export interface Digest {
  linear: number;
  mixed: number;
}

/** The two buckets that hold an infinity end there. */
export function inputsIn(bucket: number): number {
  return (bucket & 0x7f) === 0x7f ? 2 ** 23 + 1 : BUCKET_SIZE;
}

/** Adds the results of `count` inputs from `first` on. */
export function accumulate(
  digest: Digest,
  first: number,
  results: Int32Array,
  count: number,
): void {
  let linear = digest.linear | 0;
  let mixed = digest.mixed | 0;
  let spread = Math.imul(first, 0x9e3779b1);
  for (let at = 0; at < count; at++) {
    const result = results[at]!;
    linear = (linear + Math.imul(result + 1, spread | 1)) | 0;
    let hash = (spread + Math.imul(result, 0x85ebca6b)) | 0;
    hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
    mixed = (mixed + (hash ^ (hash >>> 13))) | 0;
    spread = (spread + 0x9e3779b1) | 0;
  }
  digest.linear = linear >>> 0;
  digest.mixed = mixed >>> 0;
}

/** One step of `accumulate` in the syntax that C++ and WGSL share, given a way to declare. */
export function accumulateSource(declare: string): string {
  return `
    ${declare} spread = input * 0x9e3779b1u;
    linear += (result + 1u) * (spread | 1u);
    ${declare} hash = spread + result * 0x85ebca6bu;
    hash = (hash ^ (hash >> 15u)) * 0x2c1b3c6du;
    mixed += hash ^ (hash >> 13u);`;
}

/** Small enough to stay in the cache; a multiple of any packing's group. */
export const CHUNK_SIZE = 2 ** 15;

/** The digest of a bucket whose results `fill` gives, a chunk at a time. */
export function digestInChunks(
  bucket: number,
  fill: (results: Int32Array, first: number) => void,
): Digest {
  const digest = { linear: 0, mixed: 0 };
  const results = new Int32Array(CHUNK_SIZE);
  for (let done = 0; done < inputsIn(bucket); done += CHUNK_SIZE) {
    const first = bucket * BUCKET_SIZE + done;
    fill(results, first);
    accumulate(digest, first, results, Math.min(CHUNK_SIZE, inputsIn(bucket) - done));
  }
  return digest;
}
