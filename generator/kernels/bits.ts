/** Reads and writes a field at any bit of a buffer, and touches no byte or word that it does not cover. */
import type { Kernel } from "../ir/kernel/builder.ts";
import { linear, type Linear } from "../ir/linear.ts";
import { natural, type Natural } from "../ir/natural.ts";
import { WORD_BITS, WORD_MAX, type Buffer } from "../ir/node.ts";

/** One access: `bits` at `index`, which lie `distance` above the field's first unit. */
interface Access {
  readonly index: Linear;
  readonly bits: number;
  readonly distance: number;
}

function accessesOf(
  { unit }: Buffer,
  address: Linear,
  width: number,
  isPiecewise: boolean,
): { shift: Natural; accesses: Access[] } {
  const { quotient: byte, remainder: bit } = address.divide(8);
  const { quotient: first, remainder: lead } = byte.within(0, WORD_MAX).divide(unit / 8);
  const phase = lead.times(8).plus(bit);
  const shift = phase.word();
  const unitsFor = (start: number): number => Math.ceil((start + width) / unit);
  const [fewest, most] = [unitsFor(phase.lo), unitsFor(Math.min(phase.hi, shift.word.mask))];
  const accesses: Access[] = [];
  for (let at = 0; at < fewest;) {
    const units = isPiecewise
      ? 1
      : [4, 2, 1].find((count) => at + count <= fewest && count * unit <= WORD_BITS)!;
    accesses.push({ index: first.plus(at), bits: units * unit, distance: at * unit });
    at += units;
  }
  // Where the field may or may not reach one more unit, that access falls on its last one.
  if (most > fewest)
    accesses.push({
      index: first.plus(phase.plus(width - 1).over(unit)),
      bits: unit,
      distance: fewest * unit,
    });
  return { shift, accesses };
}

/** With `lastByte`, an address beyond it reads from there instead. */
export function readBits(
  kernel: Kernel,
  buffer: Buffer,
  address: Linear,
  width: number,
  lastByte?: Linear,
): Natural {
  const { shift, accesses } = accessesOf(buffer, address, width, lastByte !== undefined);
  const window = accesses.reduce(
    (sum, { index, bits, distance }) => {
      const at = lastByte ? index.word().min(lastByte.over(buffer.unit / 8).word()) : index;
      return sum.or(kernel.load(buffer, at, bits).shl(distance));
    },
    natural(kernel.graph, 0),
  );
  return window.shr(shift).low(width);
}

/** Whether a field fills whole units, so that nothing need be kept or cleared to write it. */
export function fillsUnits(
  { unit }: Pick<Buffer, "unit">,
  address: Linear,
  width: number,
): boolean {
  return width % unit === 0 && address.modulo(unit).value === 0;
}

/** The place must hold zeros, unless the field fills it. Where threads may share a unit, they merge atomically. */
export function writeBits(
  kernel: Kernel,
  buffer: Buffer,
  address: Linear,
  width: number,
  code: Natural,
  isShared = false,
): void {
  const isWhole = fillsUnits(buffer, address, width);
  const { shift, accesses } = accessesOf(buffer, address, width, !isWhole);
  const window = code.low(width).shl(shift);
  for (const { index, bits, distance } of accesses) {
    // A store drops what lies above its bits.
    const part = window.shr(distance).low(WORD_BITS);
    kernel.store(
      buffer,
      index,
      linear(kernel.graph, part),
      bits,
      isWhole ? "set" : isShared ? "atomicMerge" : "merge",
    );
  }
}
