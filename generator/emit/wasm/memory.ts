/** Moves a group of elements between WebAssembly memory and lanes. */
import { bitOffset, byteLength } from "../../model/storage.ts";
import {
  form,
  GROUP_SIZE,
  laneBitsFor,
  lanesPerVector,
  shape,
  vectorsPerGroup,
  type Frame,
  type LaneBits,
  type Lanes,
} from "../../print/wat.ts";
import { times, type Side } from "../plan.ts";

const VECTOR_BYTES = 16;
/** A swizzle index that selects zero. */
const NO_BYTE = 0x80;

function load(offset: number, instruction = "v128.load"): string {
  return form(instruction, `offset=${offset}`, "(local.get $src)");
}

function store(frame: Frame, offset: number, value: string): void {
  frame.statements.push(form("v128.store", `offset=${offset}`, "(local.get $dst)", value));
}

function shuffleWords(words: readonly number[], first: string, second: string): string {
  const bytes = words.flatMap((word) => times(4, (byte) => word * 4 + byte));
  return form("i8x16.shuffle", bytes.join(" "), first, second);
}

function swizzle(frame: Frame, name: string, value: string, bytes: readonly number[]): string {
  return form("i8x16.swizzle", value, frame.constant(name, 8, bytes));
}

function boundLanes(frame: Frame, name: string, bits: LaneBits, value: Lanes["vector"]): Lanes {
  const vectors: string[] = [];
  return { bits, vector: (at) => (vectors[at] ??= frame.bind(`${name}.${at}`, value(at))) };
}

/** The narrowest lanes that hold a side's code where it lies within its bytes. */
export function laneBitsOf(side: Side): LaneBits {
  if (!side.isPacked) return Math.min(side.unitBits, 32) as LaneBits;
  const reach = Math.max(...times(8, (index) => (bitOffset(side, index) % 8) + side.codeBits));
  // Lanes of 8 bits cannot be multiplied, which is how each gets its own shift.
  return Math.max(laneBitsFor(2 ** reach - 1), 16) as LaneBits;
}

/** Gathers each code's bytes into its lane, then drops what lies above and below it. */
function loadScattered(frame: Frame, side: Side, bits: LaneBits, vector: number): string {
  const count = lanesPerVector(bits);
  const starts = times(count, (lane) => bitOffset(side, vector * count + lane));
  const base = Math.min(...starts) >> 3;
  const bytes = starts.flatMap((start) =>
    times(bits / 8, (byte) =>
      byte * 8 < (start % 8) + side.storedBits ? (start >> 3) - base + byte : NO_BYTE,
    ),
  );
  const gathered = swizzle(frame, "gather", load(base), bytes);
  if (!side.isPacked) return gathered;
  const spare = bits - side.codeBits;
  const factors = starts.map((start) => 2 ** (spare - (start % 8)));
  const raised = form(`${shape(bits)}.mul`, gathered, frame.constant("raise", bits, factors));
  return form(`${shape(bits)}.shr_u`, raised, `(i32.const ${spare})`);
}

/** One set of lanes for each word of the source's codes, no narrower than `fewestBits`. */
export function loadGroup(frame: Frame, side: Side, fewestBits: LaneBits): Lanes[] {
  if (side.isWide) {
    return ["low", "high"].map((name, word) =>
      boundLanes(frame, name, 32, (at) =>
        shuffleWords(
          times(4, (lane) => lane * 2 + word),
          load(at * 2 * VECTOR_BYTES),
          load((at * 2 + 1) * VECTOR_BYTES),
        ),
      ),
    );
  }
  const bits = Math.max(laneBitsOf(side), fewestBits) as LaneBits;
  const vector = (at: number): string => {
    if (side.storedBits === bits) return load(at * VECTOR_BYTES);
    if (side.isPacked || side.storedBits * 2 < bits) return loadScattered(frame, side, bits, at);
    return load((at * VECTOR_BYTES) / 2, `v128.load${side.storedBits}x${lanesPerVector(bits)}_u`);
  };
  return [boundLanes(frame, "bits", bits, vector)];
}

/** The bytes that one vector of codes gives to the run of eight that starts at element `first`. */
function scatter(frame: Frame, side: Side, codes: Lanes, vector: number, first: number): string[] {
  const { bits } = codes;
  const count = lanesPerVector(bits);
  const starts = times(count, (lane) => bitOffset(side, vector * count + lane - first));
  const factors = starts.map((start) => 2 ** (start % 8));
  const placed = frame.bind(
    `placed.${vector}`,
    form(`${shape(bits)}.mul`, codes.vector(vector), frame.constant("place", bits, factors)),
  );

  const sharers = times(VECTOR_BYTES, (): number[] => []);
  starts.forEach((start, lane) => {
    for (let byte = 0; byte * 8 < (start % 8) + side.codeBits; byte++) {
      sharers[(start >> 3) + byte]!.push((lane * bits) / 8 + byte);
    }
  });
  return times(Math.max(...sharers.map((bytes) => bytes.length)), (layer) =>
    swizzle(
      frame,
      "scatter",
      placed,
      sharers.map((bytes) => bytes[layer] ?? NO_BYTE),
    ),
  );
}

/** A packed store may clobber up to a vector's worth of bytes after the group. */
export function storeGroup(frame: Frame, side: Side, [codes, highWords]: readonly Lanes[]): void {
  const vectors = vectorsPerGroup(codes!.bits);
  if (side.isPacked) {
    // Eight codes of any width fill whole bytes.
    for (const first of [0, GROUP_SIZE / 2]) {
      const layers = times(vectors / 2, (at) =>
        scatter(frame, side, codes!, (first * vectors) / GROUP_SIZE + at, first),
      );
      const merged = layers.flat().reduce((a, b) => form("v128.or", a, b));
      store(frame, byteLength(side, first), merged);
    }
    return;
  }
  for (let at = 0; at < vectors; at++) {
    if (highWords) {
      const low = frame.bind(`storedLow.${at}`, codes!.vector(at));
      const high = frame.bind(`storedHigh.${at}`, highWords.vector(at));
      store(frame, at * 2 * VECTOR_BYTES, shuffleWords([0, 4, 1, 5], low, high));
      store(frame, (at * 2 + 1) * VECTOR_BYTES, shuffleWords([2, 6, 3, 7], low, high));
    } else {
      store(frame, at * VECTOR_BYTES, codes!.vector(at));
    }
  }
}
