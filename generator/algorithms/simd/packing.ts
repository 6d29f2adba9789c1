/**
 * Moves packed codes between lanes and bytes. Every 16 bytes of a vector hold one run of codes:
 * sixteen if they are narrower than a byte, else eight, so that a run fills whole bytes. SIMD units
 * cannot shift each 16-bit lane by its own count, but they can multiply it by its own power of two.
 */
import { make, named, shift, type Vector } from "../../ir/simd/vector.ts";
import { bitOffset, type Storage } from "../../model/storage.ts";

const RUN_BYTES = 16;
const PAIRS = [...Array(RUN_BYTES / 2).keys()];
const NO_BYTE = 0x80;

/** An operation in lanes of 16 bits, whatever the vector's own. */
function inPairs(op: "mul" | "and", vector: Vector, lanes: readonly number[]): Vector {
  const isUniform = lanes.every((lane) => lane === lanes[0]);
  if (op === "mul" && isUniform) return shift("shl", vector, Math.log2(lanes[0]!));
  const contents = isUniform ? { value: lanes[0]! } : { table: lanes, name: "factors" };
  const operand: Vector = {
    op: "constant",
    bits: vector.bits,
    pairBits: 16,
    args: [],
    ...contents,
  };
  return { ...make(op, vector, operand), pairBits: 16 };
}

function shiftEach(vector: Vector, counts: readonly number[]): Vector {
  const factors = counts.map((count) => 2 ** count);
  return inPairs("mul", vector, factors);
}

export function shuffle(vector: Vector, table: readonly number[]): Vector {
  return { op: "shuffle", bits: vector.bits, args: [vector], table };
}

/** Where the even (0) or odd (1) codes of a run of sixteen start. */
function alternateStarts(storage: Storage, parity: number): number[] {
  return PAIRS.map((pair) => bitOffset(storage, 2 * pair + parity));
}

/** Puts two bytes into each pair of lanes, from the one `skipped` bytes after a code's first. */
function gather(run: Vector, starts: readonly number[], skipped = 0): Vector {
  const bytes = starts.flatMap((start) => [0, 1].map((at) => (start >> 3) + skipped + at));
  const table = bytes.map((byte) => (byte < RUN_BYTES ? byte : NO_BYTE));
  return shuffle(run, table);
}

/** The codes at these bits, each moved up to `place` in a pair of lanes. */
function raised(run: Vector, starts: readonly number[], place: number, skipped = 0): Vector {
  return shiftEach(
    gather(run, starts, skipped),
    starts.map((start) => place - (start % 8)),
  );
}

/** Sixteen codes of up to 8 bits, from any bits of a run. */
export function unpackAt(starts: readonly number[], codeBits: number, run: Vector): Vector {
  if (codeBits === 1) {
    const bytes = shuffle(
      run,
      starts.map((start) => start >> 3),
    );
    const table = starts.map((start) => 2 ** (start % 8));
    return make(
      "min",
      make("and", bytes, { op: "constant", bits: 8, args: [], table, name: "factors" }),
      1,
    );
  }
  const [evens, odds] = [0, 1].map((parity) => starts.filter((_, lane) => lane % 2 === parity));
  const spare = 16 - codeBits;
  const even = named("even", shift("shr", raised(run, evens!, spare), spare));
  const odd = named("odd", inPairs("and", raised(run, odds!, 8), [(2 ** codeBits - 1) << 8]));
  return make("or", even, odd);
}

export function canUnpackWords(starts: readonly number[], codeBits: number): boolean {
  const phases = starts.map((start) => start % 8);
  return Math.max(...phases) + codeBits <= (new Set(phases).size === 1 ? 32 : 16);
}

/** A code for each lane of 32 bits, from any bits of its part. */
export function unpackWords(starts: readonly number[], codeBits: number, run: Vector): Vector {
  const phases = starts.map((start) => start % 8);
  const table = starts.flatMap((start) =>
    [0, 1, 2, 3].map((at) => (8 * at < (start % 8) + codeBits ? (start >> 3) + at : NO_BYTE)),
  );
  const words = shuffle(run, table);
  if (new Set(phases).size > 1) {
    const spare = 16 - codeBits;
    return shift(
      "shr",
      shiftEach(
        words,
        phases.flatMap((phase) => [spare - phase, 0]),
      ),
      spare,
    );
  }
  const lowered = shift("shr", words, phases[0]!);
  return (phases[0]! + codeBits) % 8 === 0 ? lowered : make("and", lowered, 2 ** codeBits - 1);
}

export function unpackRuns(storage: Storage, run: Vector): Vector {
  const { codeBits, highFirst } = storage;
  const mask = 2 ** codeBits - 1;
  if (codeBits > 8) {
    const starts = PAIRS.map((lane) => bitOffset(storage, lane));
    const low = shift("shr", raised(run, starts, 8), 8);
    return make("and", make("or", low, raised(run, starts, 8, 1)), mask);
  }
  if (codeBits === 4) {
    // A byte goes to the lane of its low code, and a shift brings the high one to the other.
    const places = PAIRS.flatMap((pair) => (highFirst ? [NO_BYTE, pair] : [pair, NO_BYTE]));
    const spread = named("spread", shuffle(run, places));
    const moved = highFirst ? shift("shr", spread, 12) : shift("shl", spread, 4);
    return make("and", make("or", spread, moved), mask);
  }
  return unpackAt(
    Array.from({ length: RUN_BYTES }, (_, lane) => bitOffset(storage, lane)),
    codeBits,
    run,
  );
}

/**
 * Sends the bytes of 16-bit lanes to the bytes that `targets` names. Where several go to one, each
 * takes a shuffle of its own.
 */
function scatter(lanes: Vector, targets: readonly (number | undefined)[]): Vector[] {
  const sources = Array.from({ length: RUN_BYTES }, (_, byte) =>
    targets.flatMap((target, source) => (target === byte ? [source] : [])),
  );
  const length = Math.max(...sources.map((each) => each.length));
  return Array.from({ length }, (_, layer) =>
    shuffle(
      lanes,
      sources.map((each) => each[layer] ?? NO_BYTE),
    ),
  );
}

export function packRuns(storage: Storage, codes: Vector): Vector {
  const { codeBits, highFirst } = storage;
  if (codeBits === 4 && !highFirst) {
    const paired = make("or", codes, shift("shr", codes, 4));
    return scatter(
      paired,
      PAIRS.flatMap((pair) => [pair, undefined]),
    )[0]!;
  }

  /** `bytes` says which of a code's bytes each byte of a shifted lane is, if any. */
  const placed = (lanes: Vector, starts: number[], bytes: (number | undefined)[]): Vector[] => {
    const targetOf = (start: number, byte: number | undefined): number | undefined =>
      byte !== undefined && byte * 8 < (start % 8) + codeBits ? (start >> 3) + byte : undefined;
    const shifted = named(
      "placed",
      shiftEach(
        lanes,
        starts.map((start) => start % 8),
      ),
    );
    return scatter(
      shifted,
      starts.flatMap((start) => bytes.map((byte) => targetOf(start, byte))),
    );
  };
  const starts = PAIRS.map((lane) => bitOffset(storage, lane));
  const upper = shift("shr", codes, 8);
  const layers =
    codeBits > 8
      ? [placed(codes, starts, [0, 1]), placed(upper, starts, [undefined, 2])]
      : [inPairs("and", codes, [0xff]), upper].map((lanes, parity) =>
          placed(lanes, alternateStarts(storage, parity), [0, 1]),
        );
  return layers.flat().reduce((a, b) => make("or", a, b));
}
