/**
 * The GPU schedule for records in CUDA. Neighbouring threads of a warp share a record; each moves
 * its bytes as whole pieces, and works on them in registers.
 */
import type { KernelFunction } from "../ir/kernel/function.ts";
import type { Linear } from "../ir/linear.ts";
import type { Natural } from "../ir/natural.ts";
import type { Buffer } from "../ir/node.ts";
import { dependenceOn } from "../ir/program.ts";
import { readBits, writeBits } from "../kernels/bits.ts";
import { encodeGroup, isShared, type Member } from "../kernels/encode.ts";
import { mayStray } from "../kernels/evaluate.ts";
import { BlockKernel, type Dialect } from "../kernels/frame.ts";
import { bytesCovered, startsOf, writersOf } from "../kernels/layout.ts";
import { divisorsOf, varianceWithin } from "../kernels/runs.ts";
import type { RecordFormula, Store } from "../model/formula/formula.ts";
import { needsData, readsOf, type Read } from "../model/formula/term.ts";
import { variableName } from "../model/names.ts";
import { WARP } from "./gpu.ts";
import { clearRecords, encodeRecord, isSetWhole } from "./serial.ts";

/** Fewer values a thread would not repay its work on the scale, and more would not fit its registers. */
const USUAL_SHARE = 8;
const LARGEST_SHARE = 32;
const LARGEST_PIECE = 32;
const UNROLLED = { isUnrolled: true };

export interface SharedKernel {
  readonly function: KernelFunction;
  /** How many threads take part in a record, and how many of them have values of their own. */
  readonly threads: number;
  readonly owners: number;
}

/** A thread takes `planes` runs of `length` values, which lie `distance` apart. */
interface Split {
  readonly length: number;
  readonly planes: number;
  readonly distance: number;
}

function firstOf({ length, planes, distance }: Split, thread: Linear): Linear {
  const { quotient, remainder } = thread.divide(distance / length);
  return quotient.times(distance * planes).plus(remainder.times(length));
}

function placesOf({ length, planes, distance }: Split, thread: number): number[] {
  const perPlane = distance / length;
  const first = Math.floor(thread / perPlane) * distance * planes + (thread % perPlane) * length;
  return Array.from(
    { length: length * planes },
    (_, at) => first + Math.floor(at / length) * distance + (at % length),
  );
}

/** Bytes that every thread finds laid out alike, at a start of its own. */
interface Piece {
  readonly bytes: number;
  /** The first thread's first byte, and its distance from that of the thread's first field. */
  readonly start: number;
  readonly lead: number;
}

/** Gives nothing if threads differ, or if the fields lie far apart. Their first bit may differ by thread. */
function pieceOf(starts: readonly (readonly number[])[], width: number): Piece | undefined {
  const pieces = starts.map((own) => {
    const covered = own.flatMap((start) => bytesCovered(start, width));
    const start = Math.min(...covered);
    return {
      start,
      lead: (own[0]! >> 3) - start,
      bytes: Math.max(...covered) - start + 1,
      order: own.map((each) => each - own[0]!).join(),
    };
  });
  const [first] = pieces;
  const isAlike = pieces.every(
    ({ bytes, lead, order }) =>
      bytes === first!.bytes && lead === first!.lead && order === first!.order,
  );
  return isAlike &&
    first!.bytes <=
      Math.min(LARGEST_PIECE, 2 * Math.ceil((Math.max(width, 8) * starts[0]!.length) / 8))
    ? first
    : undefined;
}

function pieceName({ name }: Read): string {
  return variableName(`${name ?? "code"}_words`);
}

/** Takes `thread`. The tensors and the values start with the record. */
export function sharedDecoder(formula: RecordFormula, dialect: Dialect): SharedKernel {
  const kernel = new BlockKernel(formula, "dequantize", dialect);
  const length = divisorsOf(formula.extent).findLast((each) => each <= USUAL_SHARE)!;
  const threads = formula.extent / length;
  const thread = kernel.number(kernel.parameter("thread", threads - 1));
  const [record, first] = [kernel.number(0), thread.times(length)];
  const addressAt = (read: Read, inner: Linear): Linear =>
    kernel.at({ outer: record, inner }).address(read);
  const dependsOnThread = dependenceOn((node) => thread.multiples.has(node));
  const varies = varianceWithin(formula, length);

  const readers = new Map<Read, (lane: Linear) => Natural>();
  for (const read of readsOf([formula.value])) {
    if (!varies(read) || needsData(read.args) || mayStray(formula, read)) continue;
    const starts = startsOf(formula, read);
    const piece = pieceOf(
      Array.from({ length: threads }, (_, each) =>
        starts.slice(each * length, (each + 1) * length),
      ),
      read.width,
    );
    const { quotient: byte, remainder: phase } = addressAt(read, first).divide(8);
    const offset = (lane: Linear): Linear =>
      addressAt(read, lane)
        .minus(starts[0]!)
        .plus(phase)
        .plus(8 * piece!.lead)
        .within(0, 8 * piece!.bytes - read.width);
    // Registers cannot be indexed by the thread.
    if (
      !piece ||
      [...offset(kernel.unknown(length)).over(32).multiples.keys()].some(dependsOnThread)
    )
      continue;
    const words = kernel.array(pieceName(read), Math.ceil(piece.bytes / 4));
    kernel.run(
      "read_piece",
      [piece.bytes],
      words,
      kernel.tensors.get(read.tensor)!,
      byte.minus(piece.lead),
      8 * piece.bytes,
    );
    readers.set(read, (lane) => readBits(kernel, words, offset(lane), read.width));
  }

  const results = kernel.array("results", length);
  const decode = (lane: Linear): void => {
    const read = (term: Read, address: Linear): Natural =>
      readers.get(term)?.(lane) ??
      readBits(kernel, kernel.tensors.get(term.tensor)!, address, term.width);
    kernel.store(
      results,
      lane,
      kernel.at({ outer: record, inner: first.plus(lane) }, { read }).value(),
    );
  };
  kernel.loop("lane", length, decode, UNROLLED);
  kernel.run("write_values", [length], kernel.values, first, results);
  return { function: kernel.finish(), threads, owners: threads };
}

/** The stores of one or more planes that fill the same bytes. */
interface Written {
  readonly piece: Piece;
  /** Its tensor, its length, and where each thread has it. */
  readonly key: string;
  readonly parts: { readonly store: Store; readonly plane: number }[];
}

/** Gives nothing unless every byte of the record has one writer. */
function writtenBy(formula: RecordFormula, split: Split, groupSize: number): Written[] | undefined {
  const { length, planes } = split;
  const places = Array.from({ length: formula.extent / length / planes }, (_, thread) =>
    placesOf(split, thread),
  );
  const threadOf = new Map(places.flatMap((own, thread) => own.map((i) => [i, thread])));
  const groupThreads = groupSize / length / planes;
  const isTeam = groupSize === formula.extent || Number.isInteger(Math.log2(groupThreads));
  if (
    !isTeam ||
    places.some((own, thread) =>
      own.some((i) => Math.floor(i / groupSize) !== Math.floor(thread / groupThreads)),
    )
  )
    return undefined;

  const varies = varianceWithin(formula, groupSize);
  const ownerOf = ({ store, i }: { store: Store; i: number }): number =>
    isShared(store, varies) ? -1 : threadOf.get(i)!;
  if (
    [...writersOf(formula).values()]
      .flat()
      .some((writers) => new Set(writers.map(ownerOf)).size !== 1)
  )
    return undefined;

  const written: Written[] = [];
  for (const store of formula.quantizer!.stores.filter((each) => !isShared(each, varies))) {
    const starts = startsOf(formula, store.place);
    for (let plane = 0; plane < planes; plane++) {
      const own = places.map((all) =>
        all.slice(plane * length, (plane + 1) * length).map((i) => starts[i]!),
      );
      const piece = pieceOf(own, store.place.width);
      const isSolid =
        new Set(own[0]!.flatMap((start) => bytesCovered(start, store.place.width))).size ===
        piece?.bytes;
      if (!piece || !isSolid || own.some(([start]) => start! % 8 !== own[0]![0]! % 8))
        return undefined;
      const key = [
        store.place.tensor.key,
        piece.bytes,
        ...own.map(([start]) => (start! >> 3) - piece.lead),
      ].join();
      if (!written.some((each) => each.key === key)) written.push({ piece, key, parts: [] });
      written.find((each) => each.key === key)!.parts.push({ store, plane });
    }
  }
  const ownBytes = [...writersOf(formula).values()]
    .flat()
    .filter(([writer]) => ownerOf(writer!) >= 0).length;
  return written.reduce((sum, { piece }) => sum + piece.bytes * places.length, 0) === ownBytes
    ? written
    : undefined;
}

/** The usual share first, then larger ones, then smaller. */
function splitsOf(values: number): Split[] {
  const splits = divisorsOf(values).flatMap((distance) =>
    divisorsOf(values / distance).flatMap((planes) =>
      divisorsOf(distance).map((length) => ({ length, planes, distance })),
    ),
  );
  const rank = ({ length, planes }: Split): number =>
    (length * planes >= USUAL_SHARE ? length * planes : 2 * LARGEST_SHARE - length * planes) +
    planes / 100;
  return splits
    .filter(
      ({ length, planes, distance }) =>
        length * planes <= LARGEST_SHARE &&
        values / length / planes <= WARP &&
        planes > 1 === distance > length,
    )
    .sort((a, b) => rank(a) - rank(b));
}

/**
 * Takes `thread` and `isOwner`. Every thread of a warp must call it: one without values of its own
 * repeats another's, and writes nothing. Where no split gives each byte one writer, a thread takes a record.
 */
export function sharedEncoder(formula: RecordFormula, dialect: Dialect): SharedKernel {
  const kernel = new BlockKernel(formula, "quantize", dialect);
  const { values: size } = formula.quantizer!.group as { values: number };
  const [record, varies, isWhole] = [
    kernel.number(0),
    varianceWithin(formula, size),
    isSetWhole(kernel),
  ];
  const canSplit = formula.quantizer!.stores.every(
    (store) => !isShared(store, varies) || isWhole(store),
  );
  const split = canSplit
    ? splitsOf(formula.extent).find((each) => writtenBy(formula, each, size))
    : undefined;
  const owners = split ? formula.extent / split.length / split.planes : 1;
  const threads = 2 ** Math.ceil(Math.log2(owners));
  const thread = kernel.number(kernel.parameter("thread", owners - 1));
  const isOwner = kernel.parameter("isOwner", 1).differs(0);
  if (!split) {
    kernel.when(isOwner, () => {
      clearRecords(kernel, record, kernel.number(1), isWhole);
      encodeRecord(kernel, record, record);
    });
    return { function: kernel.finish(), threads, owners };
  }

  const { length, planes, distance } = split;
  const first = firstOf(split, thread);
  const bits = kernel.array("bits", length * planes);
  for (let plane = 0; plane < planes; plane++)
    kernel.run(
      "read_values",
      [length],
      kernel.values,
      first.plus(plane * distance),
      bits,
      plane * length,
    );
  const offsetOf = (at: Linear): Linear => at.over(length).times(distance).plus(at.modulo(length));
  const member = (at: Linear): Member => {
    const inner = first.plus(offsetOf(at));
    return {
      place: { outer: record, inner },
      position: inner.modulo(size),
      distance: inner,
      bits: () => kernel.load(bits, at),
    };
  };
  const groupThreads = size === formula.extent ? threads : size / length / planes;
  const addressAt = ({ place }: Store, inner: Linear): Linear =>
    kernel.at({ outer: record, inner }).address(place);
  encodeGroup(kernel, {
    size,
    count: length * planes,
    loop: UNROLLED,
    threads: groupThreads,
    varies,
    member,
    writing: (stores) => kernel.when(isOwner, stores),
    leading: (stores) => kernel.when(thread.modulo(groupThreads).equals(0), stores),
    write: ({ place, code }, at) =>
      writeBits(
        kernel,
        kernel.tensors.get(place.tensor)!,
        at.address(place),
        place.width,
        at.word(code),
      ),
    storeEach(_, at) {
      const written = writtenBy(formula, split, size)!;
      const arrays = written.map(({ piece, parts }): Buffer =>
        kernel.array(pieceName(parts[0]!.store.place), Math.ceil(piece.bytes / 4)),
      );
      for (let plane = 0; plane < planes; plane++) {
        const encode = (lane: Linear): void => {
          const value = at(member(lane.plus(plane * length)));
          for (const [index, { piece, parts }] of written.entries()) {
            for (const { store } of parts.filter((part) => part.plane === plane)) {
              const offset = addressAt(store, lane.plus(plane * distance))
                .minus(8 * piece.start)
                .within(0, 8 * piece.bytes - store.place.width);
              writeBits(kernel, arrays[index]!, offset, store.place.width, value.word(store.code));
            }
          }
        };
        kernel.loop("lane", length, encode, UNROLLED);
      }
      for (const [index, { piece, parts }] of written.entries()) {
        const { store, plane } = parts[0]!;
        const byte = addressAt(store, first.plus(plane * distance))
          .over(8)
          .minus(piece.lead);
        kernel.run(
          "write_piece",
          [piece.bytes],
          arrays[index]!,
          kernel.tensors.get(store.place.tensor)!,
          byte,
        );
      }
    },
  });
  return { function: kernel.finish(), threads, owners };
}
