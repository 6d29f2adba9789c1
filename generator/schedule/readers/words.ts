/** A run's bytes in WGSL, which can load only whole, aligned words. */
import type { Linear } from "../../ir/linear.ts";
import type { Natural } from "../../ir/natural.ts";
import { WORD_BITS } from "../../ir/node.ts";
import { mayStray } from "../../kernels/evaluate.ts";
import type { Window } from "../../kernels/windows.ts";
import { varianceWithin } from "../../kernels/runs.ts";
import { RUN } from "../../model/formula/formula.ts";
import { needsData, readsOf, type Read } from "../../model/formula/term.ts";
import { variableName } from "../../model/names.ts";
import type { Loaded } from "./codes.ts";
import type { Reader } from "./frame.ts";

/** Gives up to four bytes from some offset on. Other bits may lie above them. */
type Stretch = (offset: number, bytes: number) => Natural;

/** No word is loaded that has none of the bytes. */
function stretchOf(
  reader: Reader,
  { tensor, name = "code" }: Read,
  start: Linear,
  length: number,
): Stretch {
  const { quotient: first, remainder: lead } = start.divide(4);
  const stored = (at: number): Natural => {
    const isCertain = 4 * at < lead.lo + length;
    const index = first.plus(isCertain ? at : lead.plus(length - 1).over(4));
    return reader.load(reader.tensors.get(tensor)!, index).named(variableName(`${name}_stored`));
  };
  const atLead = (known: number, offset: number, bytes: number): Natural => {
    const [word, byte] = [(known + offset) >> 2, (known + offset) % 4];
    const lower = stored(word).shr(8 * byte);
    if (byte + bytes <= 4) return lower;
    return lower.or(
      stored(word + 1)
        .shl(WORD_BITS - 8 * byte)
        .low(WORD_BITS),
    );
  };
  if (lead.value !== undefined) return (offset, bytes) => atLead(lead.value!, offset, bytes);
  // A choice between constant shifts is quicker than a variable one, on a software driver.
  const isAtFirst = lead.equals(lead.lo).named("isAligned");
  if (hasTwoLeads(start))
    return (offset, bytes) =>
      isAtFirst.select(atLead(lead.lo, offset, bytes), atLead(lead.hi, offset, bytes));
  return (offset, bytes) => {
    const lower = stored(offset / 4).shr(lead.times(8).word().named("lead"));
    if (lead.hi + bytes <= 4) return lower;
    // In two steps, since no shift may be by 32.
    const upper = stored(offset / 4 + 1)
      .shl(8)
      .low(WORD_BITS);
    return lower.or(upper.shl(lead.times(-8).plus(24).word()).low(WORD_BITS));
  };
}

function hasTwoLeads(start: Linear): boolean {
  const lead = start.modulo(4);
  return lead.hi === lead.lo + 2 && lead.minus(lead.lo).evenness >= 2;
}

export interface RunWords {
  readonly windows: Map<Read, Loaded>;
  /** Fields just before a window, such as a block's scale, which come with its words. */
  readonly fields: ReadonlyMap<Read, Natural>;
}

export function loadWords(reader: Reader): RunWords {
  const { formula } = reader;
  const varies = varianceWithin(formula, RUN);
  const single = readsOf([formula.value]).filter(
    (read) => !varies(read) && !needsData(read.args) && !mayStray(formula, read),
  );
  const addressAt = (lane: number, read: Read): Linear =>
    reader.atLane(reader.number(lane)).address(read);
  const fields = new Map<Read, Natural>();

  const load = (window: Window): Loaded => {
    const { read, start, bytes, phase, offsets } = window;
    const gapBefore = (other: Read): number | undefined => {
      const [first, last] = [0, RUN - 1].map(
        (lane) => start.times(8).minus(addressAt(lane, other)).value,
      );
      return other.tensor === read.tensor && first === last ? first : undefined;
    };
    const before = hasTwoLeads(start)
      ? single.find((other) => gapBefore(other) === 16 && other.width <= 16)
      : undefined;
    const gap = before ? 2 : 0;
    const stretch = stretchOf(reader, read, start.minus(gap), gap + bytes);
    if (before) fields.set(before, stretch(0, gap).low(before.width));
    const words = Array.from({ length: Math.ceil(bytes / 4) }, (_, word) =>
      stretch(gap + 4 * word, Math.min(bytes - 4 * word, 4))
        .shr(phase.word())
        .named(variableName(`${read.name ?? "code"}_word`)),
    );
    const field = (lane: Linear): Natural => {
      const [word, bit] = [offsets[lane.value!]! >> 5, offsets[lane.value!]! % WORD_BITS];
      const next = bit + read.width > WORD_BITS ? words[word + 1]!.shl(WORD_BITS - bit) : 0;
      return words[word]!.shr(bit).or(next).low(read.width);
    };
    return { ...window, wordAt: (index) => words[index.value!]!, field };
  };
  return {
    windows: new Map([...reader.windows].map(([read, each]) => [read, load(each)])),
    fields,
  };
}
