/**
 * Two sums over a conversion's results, for each of the 256 buckets that share an input's top byte.
 * NaN inputs are left out, since implementations differ on them. All arithmetic wraps at 32 bits.
 */
import { readFileSync } from "node:fs";
import loadWabt from "wabt";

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

/** One step of the sums, in the syntax that C++ and WGSL share, given a way to declare. */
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

interface Loops {
  readonly memory: WebAssembly.Memory;
  countFrom(address: number, first: number, count: number): void;
  accumulate(first: number, count: number, stride: number): void;
}

const text = readFileSync(new URL("digest.wat", import.meta.url), "utf8");
const binary = (await loadWabt()).parseWat("digest.wat", text, { simd: true }).toBinary({}).buffer;
const { instance } = await WebAssembly.instantiate(Uint8Array.from(binary));
const loops = instance.exports as unknown as Loops;

const sums = new Uint32Array(loops.memory.buffer, 0, 8);
const results = new Uint8Array(loops.memory.buffer, sums.byteLength, 4 * CHUNK_SIZE);
const inputs = new Float32Array(loops.memory.buffer, sums.byteLength + results.length, CHUNK_SIZE);

export function inputsFrom(first: number): Float32Array {
  loops.countFrom(inputs.byteOffset, first, CHUNK_SIZE);
  return inputs;
}

/** The digest of a bucket whose results `fill` gives, a chunk at a time and `stride` bits apart. */
export function digestInChunks(
  bucket: number,
  stride: number,
  fill: (results: Uint8Array<ArrayBuffer>, first: number) => void,
): Digest {
  sums.fill(0);
  for (let done = 0; done < inputsIn(bucket); done += CHUNK_SIZE) {
    const first = bucket * BUCKET_SIZE + done;
    fill(results, first);
    loops.accumulate(first, Math.min(CHUNK_SIZE, inputsIn(bucket) - done), stride);
  }
  const total = (lanes: Uint32Array): number => lanes.reduce((sum, lane) => sum + lane) >>> 0;
  return { linear: total(sums.subarray(0, 4)), mixed: total(sums.subarray(4)) };
}
