/** The counter-based generator behind stochastic arrays, as docs/conversions.md defines it. */

const GOLDEN_RATIO = 0x9e3779b9n;

/** The random word of the element at a 64-bit index. */
export function randomWord(seed: number, index: bigint): number {
  const key = scramble(BigInt(seed) + GOLDEN_RATIO, 0n);
  return Number(scramble(index + key, (index >> 32n) * GOLDEN_RATIO + key));
}

function scramble(input: bigint, salt: bigint): bigint {
  let word = BigInt.asUintN(32, input);
  word ^= word >> 16n;
  word = BigInt.asUintN(32, (word * 0x7feb352dn) ^ salt);
  word ^= word >> 15n;
  word = BigInt.asUintN(32, word * 0x846ca68bn);
  return word ^ (word >> 16n);
}
