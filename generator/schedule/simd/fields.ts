/** Fetches the fields that a run shares for a whole register of runs, where their bytes lie close enough for one shuffle. */
import { canUnpackWords, unpackWords } from "../../algorithms/simd/packing.ts";
import { leastCommonMultiple, linear } from "../../ir/linear.ts";
import type { Evaluator } from "../../kernels/evaluate.ts";
import { mayStray } from "../../kernels/evaluate.ts";
import { Probe, type Variance } from "../../kernels/runs.ts";
import type { SimdFrame } from "../../machines/frame.ts";
import { PART_BYTES, type Address } from "../../machines/instruction-set.ts";
import { isRecord, recordBytes, type Formula } from "../../model/formula/formula.ts";
import { needsData, readsOf, type Read, type Term } from "../../model/formula/term.ts";
import { variableName } from "../../model/names.ts";
import { placeInStep } from "./strips.ts";

const PART_WORDS = PART_BYTES / 4;
/** Each register is printed. */
const MOST_REGISTERS = 4;

/** How one register's fields are loaded. */
export interface Window {
  /** Each part's first byte, as a distance from that of the step's first run; and the bytes of a part. */
  readonly firsts: readonly number[];
  readonly bytes: number;
  /** Each field's distance from its part's first byte, in bits. */
  readonly starts: readonly number[];
}

export interface Fields {
  /** The values whose runs one step fetches. */
  readonly length: number;
  readonly windows: ReadonlyMap<Read, readonly Window[]>;
}

export const NO_FIELDS: Fields = { length: 1, windows: new Map() };

/** `room` has the distances of the bytes that a step may touch, the end excluded. */
function windowOf(
  addresses: readonly number[],
  width: number,
  room: { start: number; end: number },
): Window | undefined {
  const reachOf = (some: readonly number[]): { first: number; bytes: number } => {
    const first = Math.floor(Math.min(...some) / 8);
    return { first, bytes: Math.ceil((Math.max(...some) + width) / 8) - first };
  };
  const whole = reachOf(addresses);
  const parts = Array.from({ length: addresses.length / PART_WORDS }, (_, part) =>
    whole.bytes <= PART_BYTES
      ? whole
      : reachOf(addresses.slice(part * PART_WORDS, (part + 1) * PART_WORDS)),
  );
  const bytes = 2 ** Math.ceil(Math.log2(Math.max(...parts.map((part) => part.bytes))));
  const firsts = parts.map(({ first }) => Math.min(first, room.end - bytes));
  const starts = addresses.map((at, lane) => at - 8 * firsts[Math.floor(lane / PART_WORDS)]!);
  const fits = bytes <= PART_BYTES && Math.min(...firsts) >= room.start;
  return fits && canUnpackWords(starts, width) ? { firsts, bytes, starts } : undefined;
}

function windowsOf(
  read: Read,
  runs: readonly Evaluator[],
  lanes: number,
  records: number,
): Window[] | undefined {
  const first = runs[0]!.address(read);
  const [byte, phase] = [first.over(8), first.modulo(8).value];
  const distances = runs.map((at) => at.address(read).minus(first).value);
  if (phase === undefined || distances.includes(undefined)) return undefined;
  const addresses = distances.map((distance) => distance! + phase);
  const room = { start: -byte.lo, end: records * recordBytes(read.tensor) - byte.hi };
  const windows = Array.from({ length: runs.length / lanes }, (_, at) =>
    windowOf(addresses.slice(at * lanes, (at + 1) * lanes), read.width, room),
  );
  return windows.every((window) => window !== undefined) ? windows : undefined;
}

/** The shortest step that fetches the most of the fields which `roots` need. */
export function fieldsOf(
  formula: Formula,
  roots: readonly Term[],
  run: number,
  varies: Variance,
  frame: SimdFrame,
): Fields {
  if (!isRecord(formula)) return NO_FIELDS;
  const { extent } = formula;
  const lanes = frame.groupSize / 4;
  const reads = readsOf(roots).filter(
    (read) => !varies(read) && !needsData(read.args) && !mayStray(formula, read),
  );
  let best = NO_FIELDS;
  for (let count = 1; count <= MOST_REGISTERS && best.windows.size < reads.length; count++) {
    const length = count * lanes * run;
    if (leastCommonMultiple(length, extent) > Math.max(length, extent)) continue;
    const probe = new Probe(formula);
    const first = { outer: linear(probe.graph, 0), inner: probe.anyRun(length).inner };
    const runs = Array.from({ length: length / run }, (_, at) =>
      probe.at(placeInStep(formula, first, at * run)),
    );
    const windows = new Map<Read, Window[]>();
    for (const read of reads) {
      const found = windowsOf(read, runs, lanes, Math.ceil(length / extent));
      if (found) windows.set(read, found);
    }
    if (windows.size > best.windows.size) best = { length, windows };
  }
  return best;
}

/** `addresses` has the first byte of each part. Gives a register with a field in each word. */
export function loadWindow(
  frame: SimdFrame,
  read: Read,
  { bytes, starts }: Window,
  addresses: readonly Address[],
): string {
  const name = variableName(`${read.name ?? "field"}_bytes`);
  const loaded = frame.bound(name, 32, () => frame.machine.load(addresses, bytes));
  return frame
    .printBuilt([loaded], ([window]) => [unpackWords(starts, read.width, window!)])[0]!
    .vector(0);
}
