/** A run's codes in registers, ready to be widened several at a time. */
import type { Linear } from "../../ir/linear.ts";
import { natural, type Natural } from "../../ir/natural.ts";
import { WORD_BITS, WORD_MAX, type Buffer } from "../../ir/node.ts";
import { readBits } from "../../kernels/bits.ts";
import type { Window } from "../../kernels/windows.ts";
import { bitLength, BYTE, ones } from "../../model/format.ts";
import { boundsOf } from "../../model/formula/bounds.ts";
import { RUN } from "../../model/formula/formula.ts";
import type { Read, Term } from "../../model/formula/term.ts";
import { variableName } from "../../model/names.ts";
import { elementsFilling, storageOf, type Storage } from "../../model/storage.ts";
import { repeated } from "../registers/operations.ts";
import type { Reader } from "./frame.ts";

export const UNROLLED = { isUnrolled: true };

/** A window, once it is in registers. */
export interface Loaded extends Window {
  /** Where its words are an array. */
  readonly words?: Buffer;
  wordAt(index: Linear): Natural;
  field(lane: Linear): Natural;
}

export function loadWindows(reader: Reader): Map<Read, Loaded> {
  const load = (window: Window): Loaded => {
    const { read, start, bytes, phase } = window;
    const name = variableName(`${read.name ?? "code"}_words`);
    const words = reader.array(name, Math.ceil(bytes / 4));
    const alignment = reader.alignmentOf(read.tensor, start);
    reader.run("read_aligned", [bytes, alignment], words, reader.tensors.get(read.tensor)!, start);
    const lower = (word: Linear): void =>
      reader.store(words, word, reader.load(words, word).shr(phase.word()));
    if (phase.hi > 0) reader.loop("word", words.length!, lower, UNROLLED);
    const field = (lane: Linear): Natural =>
      readBits(reader, words, window.offsetAt(lane), read.width);
    return { ...window, words, wordAt: (index) => reader.load(words, index), field };
  };
  return new Map([...reader.windows].map(([read, window]) => [read, load(window)]));
}

/** The codes, in chunks that fill whole words. */
export interface CodeSource {
  readonly storage: Storage;
  readonly chunk: number;
  /** The bits that a chunk's words can have set. */
  readonly masks: readonly number[];
  /** About the instructions for the whole run. */
  readonly cost: number;
  /** All the words, if they are those that were loaded. */
  readonly stored?: Buffer | undefined;
  /** Whether each even lane has the next one's code beside its own. */
  readonly keepsPairs: boolean;
  wordsOf(chunk: Linear): Natural[];
  /** A lane's place among the codes. */
  slotOf(lane: Linear): Linear;
}

const inBytes = (codeBits: number): Storage => ({ ...storageOf(BYTE, "padded"), codeBits });

/** Fields that lie evenly spaced in some order need no moving. */
function asStored(window: Loaded): CodeSource | undefined {
  const { offsets, words, read } = window;
  const stride = Math.max(...offsets) / (RUN - 1);
  const isEven = new Set(offsets).size === RUN && offsets.every((offset) => offset % stride === 0);
  if (!isEven || ![read.width, 8].includes(stride) || read.width > 8) return undefined;
  const storage = { ...inBytes(read.width), storedBits: stride, isPacked: stride < 8 };
  const startsPair = (at: number, next: number): boolean =>
    (at / stride) % 2 === 0 && next === at + stride;
  const chunk = elementsFilling(storage, WORD_BITS);
  const masks = Array<number>((chunk * stride) / WORD_BITS).fill(WORD_MAX);
  return {
    storage,
    chunk,
    masks,
    cost: 0,
    stored: words,
    keepsPairs: offsets.every((at, lane) => lane % 2 === 1 || startsPair(at, offsets[lane + 1]!)),
    wordsOf: (at) => masks.map((_, word) => window.wordAt(at.times(masks.length).plus(word))),
    slotOf: (lane) => window.offsetAt(lane).over(stride),
  };
}

/** Gives four lanes' values of an integer, each in a byte. */
interface Bytewise {
  readonly cost: number;
  wordOf(first: Linear): Natural;
}

/** Copies of four bits that start 0, 7, 14 and 21 up have one of them at the foot of each byte. */
const SPREADER = 0x204081n;

function fieldBytes(window: Loaded): Bytewise {
  const { offsets, read } = window;
  const mask = repeated(ones(read.width), 8);
  const isSpaced = (distance: number): boolean =>
    offsets.every((offset, lane) => {
      const first = offsets[lane & ~3]!;
      return (
        offset === first + (lane % 4) * distance && (offset + read.width - 1) >> 5 === first >> 5
      );
    });
  const lowered = (first: Linear): Natural => {
    const { quotient, remainder } = window.offsetAt(first).divide(WORD_BITS);
    return window.wordAt(quotient).shr(remainder.word());
  };
  if (isSpaced(8)) return { cost: 2, wordOf: (first) => lowered(first).and(mask) };
  if (isSpaced(1))
    return { cost: 4, wordOf: (first) => lowered(first).low(4).times(SPREADER).and(mask) };
  const distance = [2, 3, 4].find((each) => read.width <= each && isSpaced(each));
  if (!distance) return oneByOne((lane) => window.field(lane));
  // The upper two fields move into the upper half, and then the second of each pair into its byte.
  const spread = (word: Natural, gap: number, count: number, kept: bigint): Natural =>
    word.or(word.shl(gap - count * distance).low(WORD_BITS)).and(kept);
  const pairs = (first: Linear): Natural =>
    spread(lowered(first).low(4 * distance), 16, 2, repeated(ones(2 * distance), 16));
  return { cost: 6, wordOf: (first) => spread(pairs(first), 8, 1, mask) };
}

function oneByOne(field: (lane: Linear) => Natural): Bytewise {
  const apart = (first: Linear): Natural[] =>
    [0, 1, 2, 3].map((at) => field(first.plus(at)).shl(8 * at));
  return { cost: 10, wordOf: (first) => apart(first).reduce((a, b) => a.or(b)) };
}

function factorOf({ op, args }: Term): number | undefined {
  const known = (op === "*" ? args : args.slice(1)).find((arg) => arg.op === "constant");
  return op === "*" ? known?.value : op === "<<" && known ? 2 ** known.value : undefined;
}

/** Fields, their multiples, and their sums and unions, as long as they stay within a byte. */
function bytewise(reader: Reader, loaded: Map<Read, Loaded>, term: Term): Bytewise | undefined {
  if (term.type !== "integer" || boundsOf(reader.formula)(term).hi > 0xff) return undefined;
  if (term.op === "read") return loaded.has(term) ? fieldBytes(loaded.get(term)!) : undefined;
  const [a, b] = term.args.map((arg) => bytewise(reader, loaded, arg));
  const [scaled, factor = 0] = [a ?? b, factorOf(term)];
  if (scaled && factor >= 1) {
    const wordOf = (first: Linear): Natural => {
      const [word, shift] = [scaled.wordOf(first), Math.log2(factor)];
      return Number.isInteger(shift) ? word.shl(shift) : word.times(natural(word.graph, factor));
    };
    return { cost: scaled.cost, wordOf };
  }
  const join = ({ "+": "plus", "|": "or", "^": "xor" } as const)[term.op as "+" | "|" | "^"];
  if (!join || !a || !b) return undefined;
  const wordOf = (first: Linear): Natural => a.wordOf(first)[join](b.wordOf(first)).low(WORD_BITS);
  return { cost: a.cost + b.cost + 1, wordOf };
}

function gatheredFrom(reader: Reader, code: Term, bytes: Bytewise): CodeSource {
  const codeBits = bitLength(BigInt(boundsOf(reader.formula)(code).hi));
  const mask = Number(repeated(ones(codeBits), 8));
  return {
    storage: inBytes(codeBits),
    chunk: 4,
    masks: [mask],
    cost: (bytes.cost * RUN) / 4,
    keepsPairs: true,
    wordsOf(at) {
      const word = bytes.wordOf(at.times(4)).named(variableName(`${code.name ?? "code"}_bytes`));
      word.word.mask = (word.word.mask & mask) >>> 0;
      return [word.atMost(BigInt(mask))];
    },
    slotOf: (lane) => lane,
  };
}

/** A narrow field that has no window, as where records and runs end at different places. */
export function scatteredSource(reader: Reader, code: Read): CodeSource {
  return gatheredFrom(
    reader,
    code,
    oneByOne((lane) => reader.atLane(lane).word(code)),
  );
}

/** The ways to have an integer's values for a whole run. There are none unless it is made of fields. */
export function sourcesOf(reader: Reader, loaded: Map<Read, Loaded>, code: Term): CodeSource[] {
  const bytes = bytewise(reader, loaded, code);
  if (!bytes) return [];
  const gathered = gatheredFrom(reader, code, bytes);
  const stored = code.op === "read" && asStored(loaded.get(code)!);
  return stored ? [stored, gathered] : [gathered];
}
