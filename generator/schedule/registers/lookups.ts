/** Tables of up to sixteen bytes, which `prmt` looks up four codes at a time. */
import type { Natural } from "../../ir/natural.ts";
import { WORD_BITS } from "../../ir/node.ts";
import { ones } from "../../model/format.ts";
import { eachLane, gather, placeOf, withinBytes, type Byte, type Codes } from "./bytes.ts";
import { execute, HALF_BITS, repeated } from "./operations.ts";

const SIGN = 0x80;
const SELECTOR_BITS = 3;

function lookUp(entries: readonly number[], selectors: Natural): Natural {
  const [low, high] = [0, 4].map((first) =>
    entries.slice(first, first + 4).reduceRight((word, byte) => (word << 8n) | BigInt(byte), 0n),
  );
  return execute("permute", low!, high!, selectors);
}

export function lookedUp(given: Codes, table: readonly number[]): Byte[] | undefined {
  if (given.storage.codeBits > SELECTOR_BITS + 1) return undefined;
  const codes = withinBytes(given);
  const [lower, upper] = [table.slice(0, 8), table.slice(8)];
  const repeats = upper.every((byte, at) => byte === lower[at]);
  const mirrors =
    lower.every((byte) => byte < SIGN) && upper.every((byte, at) => byte === lower[at]! + SIGN);
  const mask = repeated(ones(Math.min(codes.storage.codeBits, SELECTOR_BITS)), 4);

  return eachLane(codes, (lane) => {
    const { word, bit } = placeOf(codes, lane);
    const [half, at] = [Math.floor(bit / HALF_BITS), (bit % HALF_BITS) >> 2];
    const nibbles = word.shr(bit % 4).and(mask);
    const selectors = nibbles.named("selectors").shr(half * HALF_BITS);
    const found = lookUp(lower, selectors);
    if (repeats) return { word: found.named("entries"), at };
    if (mirrors) {
      const evens = word.shl(4).low(WORD_BITS).named("evenSigns");
      const signs = gather(
        [0, 1, 2, 3].map((each) => ({ word: each % 2 ? word : evens, at: 2 * half + (each >> 1) })),
      );
      return { word: execute("blend", signs, found, repeated(SIGN, 8)).named("entries"), at };
    }
    // A code's top bit chooses between the two halves of the table.
    const tops = word.and(repeated(8, 4)).named("topBits");
    const sides = tops.shr(half * HALF_BITS + 1).plus(0x3210n);
    const entries = execute("permute", found, lookUp(upper, selectors), sides);
    return { word: entries.named("entries"), at };
  });
}
