/** The counter-based generator of stochastic arrays, which also makes the tests' noise. */

const GOLDEN_RATIO = 0x9e3779b9;

/** The words of `count` elements, the first of which has the index `startIndex`. */
export function randomWords(seed: number, startIndex: number, count: number): Uint32Array {
  const key = scramble(seed + GOLDEN_RATIO, 0);
  const words = new Uint32Array(count);
  for (let offset = 0; offset < count; offset++) {
    const index = startIndex + offset;
    const high = Math.floor(index / 2 ** 32);
    words[offset] = scramble((index >>> 0) + key, Math.imul(high, GOLDEN_RATIO) + key);
  }
  return words;
}

export function noise(byteLength: number): Uint8Array<ArrayBuffer> {
  const words = randomWords(byteLength, 0, Math.ceil(byteLength / 4));
  return new Uint8Array(words.buffer, 0, byteLength).slice();
}

function scramble(input: number, salt: number): number {
  let word = input ^ (input >>> 16);
  word = Math.imul(word, 0x7feb352d) ^ salt;
  word = Math.imul(word ^ (word >>> 15), 0x846ca68b);
  return word ^ (word >>> 16);
}
