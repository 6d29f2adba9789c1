/** The blocks on which a quantiser or a dequantiser is most likely to be wrong. */
import type { Block } from "../model/block.ts";
import { codeBits, ones, type Format } from "../model/format.ts";
import type { BlockCodes } from "./blocks.ts";
import { largestOf, toNumber } from "./numbers.ts";
import { randomWord } from "./random.ts";
import { landmarksOf, valueAt } from "./value.ts";

/** Enough values for the SIMD path, and for more than one group of GPU threads. */
const RANDOM_VALUES = 512;

function dice(seed: number): () => number {
  let index = 0n;
  return () => randomWord(seed, index++);
}

function nudged(value: number, steps: number): number {
  const float = Float32Array.of(value);
  new Int32Array(float.buffer)[0]! += float[0] === 0 ? Math.abs(steps) : steps;
  return float[0]!;
}

/** A value of the element format or a midpoint between two, or an f32 neighbour of either. */
function boundary(element: Format, roll: () => number): number {
  const count =
    element.kind === "float" ? landmarksOf(element).largest : largestOf(element).numerator;
  const at = BigInt(roll()) % (count + 1n);
  const [below, above] = [at, at + 1n].map((code) => toNumber(valueAt(element, false, code)));
  const point = Math.min(
    roll() % 4 === 0 ? below! : (below! + above!) / 2,
    toNumber(largestOf(element)),
  );
  return nudged(roll() % 2 === 0 ? point : -point, (roll() % 3) - 1);
}

/** Whole blocks of f32 values. The same on every call. */
export function blockInputs(block: Pick<Block, "size" | "element">, seed = 0): Float32Array {
  const { size, element } = block;
  const roll = dice(seed);
  const uniform = (): number => roll() / 2 ** 31 - 1;
  const fill = (value: (index: number) => number): number[] =>
    Array.from({ length: size }, (_, at) => value(at));
  const around = (extreme: number, other: () => number): number[] =>
    fill(other).with(roll() % size, extreme);

  const largest = toNumber(largestOf(element));
  const top = largest / 2 ** Math.floor(Math.log2(largest));
  const lastTie =
    2 -
    2 **
      -(element.kind === "float"
        ? element.mantissaBits + 1
        : element.bits - Number(element.signed));
  const thresholds = [1, top, lastTie].flatMap((at) =>
    [-1, 0, 1].map((steps) => nudged(at, steps)),
  );
  const sizes = [2 ** -149, 2 ** -140, 2 ** -127, 2 ** -126, 1e-36, 1e-7, 1e6, 1e37, 3.4028234e38];
  const blocks = [
    fill(() => 0),
    fill(() => -0),
    fill((at) => (at % 2 === 0 ? -3 : 3)),
    fill((at) => (at === size - 1 ? -3 : at === 5 ? 3 : 1)),
    ...[NaN, Infinity, -Infinity].map((special) => around(special, uniform)),
    ...thresholds.map((extreme) => around(extreme, () => uniform() * 0.99)),
    ...sizes.map((extreme) => around(-extreme, () => uniform() * extreme)),
    around(1e30, () => uniform() * 2 ** -(roll() % 150)),
    ...[1, 1, 2 ** -9, 1.375].map((unit) =>
      around(largest * unit, () => boundary(element, roll) * unit),
    ),
    ...Array.from({ length: Math.ceil(RANDOM_VALUES / size) }, () => {
      const spread = 2 ** ((roll() % 24) - 12);
      return fill(() => uniform() ** 3 * spread);
    }),
  ];
  return Float32Array.from(blocks.flat());
}

/** Codes that no quantiser need write: any element, under scales at both ends and between. */
export function storedBlocks({ size, element, scale }: Block, seed = 0): BlockCodes[] {
  const roll = dice(seed);
  const code = (format: Format, bits: bigint): bigint => {
    const padding = BigInt(format.kind === "float" ? format.paddingBits : 0);
    return (bits << padding) & ones(codeBits(format));
  };
  const { largest } = landmarksOf(scale);
  const random = Array.from({ length: 12 }, () => BigInt(roll()));
  let next = 0n;
  return [0n, 1n, 2n, largest - 1n, largest, largest + 1n, -1n, ...random].map((bits) => ({
    scale: code(scale, bits),
    // An odd step visits every code before it repeats.
    elements: Array.from({ length: size }, () => code(element, (next += 0x9e37n))),
  }));
}
