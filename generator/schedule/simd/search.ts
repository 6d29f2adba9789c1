/** A search in the SIMD schedule: lanes take a run's values side by side, and are then folded into one. */
import { Graph, joinName } from "../../ir/graph.ts";
import { Kernel } from "../../ir/kernel/builder.ts";
import { linear, type Linear } from "../../ir/linear.ts";
import { lowerForSimd } from "../../ir/lower.ts";
import { input, type Natural } from "../../ir/natural.ts";
import { WORD_BITS, type Buffer } from "../../ir/node.ts";
import { finish, type Program } from "../../ir/program.ts";
import { make } from "../../ir/simd/vector.ts";
import { readBits } from "../../kernels/bits.ts";
import type { Dialect } from "../../kernels/frame.ts";
import { finiteKey, keyOf, largestKey, largestOf, type SearchName } from "../../kernels/reduce.ts";
import { divisorsOf } from "../../kernels/runs.ts";
import { registersOf, SimdFrame, wordLanes } from "../../machines/frame.ts";
import type { InstructionSet } from "../../machines/instruction-set.ts";
import { BINARY32, type Format } from "../../model/format.ts";
import { storageOf } from "../../model/storage.ts";
import { MOST_VALUES } from "../serial.ts";
import type { Batch, SimdKernel } from "./batch.ts";
import { Body } from "./body.ts";
import { loadGroup } from "./memory.ts";

/** More registers than this are taken in turns. */
const MOST_REGISTERS = 8;

function programOf(frame: SimdFrame, build: (graph: Graph) => Natural): Program {
  const graph = new Graph();
  return lowerForSimd(finish(graph, build(graph).words(1)), frame.unit);
}

/** A tree rather than a chain, so that the comparisons overlap. */
function largest(frame: SimdFrame, registers: readonly string[]): string {
  if (registers.length === 1) return registers[0]!;
  const middle = registers.length >> 1;
  const halves = [registers.slice(0, middle), registers.slice(middle)].map((half) =>
    largest(frame, half),
  );
  return frame
    .printBuilt(
      halves.map((half) => wordLanes(() => half)),
      ([a, b]) => [make("max", a!, b!)],
    )[0]!
    .vector(0);
}

/** Gives every lane the largest of a register's words. */
function acrossLanes(frame: SimdFrame, name: string, register: string): string {
  let best = register;
  for (let distance = 1; distance < frame.groupSize / 4; distance *= 2) {
    const own = frame.keep(joinName(name, `of${distance}`), best);
    best = largest(frame, [own, frame.machine.exchange(distance, own)]);
  }
  return frame.keep(name, best);
}

/** `span` values, from this distance to the batch's first. `later` more values of their group come after them. */
interface Span {
  readonly first: Linear;
  readonly span: number;
  readonly later: Linear;
}

/** The largest key that each lane meets. */
function searchSpan(
  batch: Batch,
  body: Body,
  search: SearchName,
  { first, span, later }: Span,
  earlier: (search: SearchName) => string,
): string {
  const { kernel, frame, width } = batch;
  const needed: SearchName[] = [];
  const program = programOf(frame, (graph) => {
    const [bits, rank] = [input(graph, "bits"), input(graph, "rank")];
    const found = (name: SearchName): Natural =>
      input(graph, name, Math.log2(largestKey(needed[needed.push(name) - 1]!) + 1));
    return keyOf(search, { bits, rank: () => rank }, found);
  });
  let raise: string | undefined;
  const keys = Array.from({ length: span / width }, (_, at) => {
    const bits = frame.bound("bits", 32, () => body.load(...batch.source(first.plus(at * width))));
    const ranks = Array.from({ length: width }, (_, lane) => 2 * (span - 1 - at * width - lane));
    const inSpan = wordLanes(() => frame.constant("rank", 32, ranks));
    const inRun = (): string => {
      raise ??= kernel.pin("later", later.times(2));
      return frame
        .printBuilt([inSpan, frame.uniform(raise)], ([a, b]) => [make("add", a!, b!)])[0]!
        .vector(0);
    };
    const found = needed.map((name) => wordLanes(() => earlier(name)));
    const inputs = [bits, later.value === 0 ? inSpan : wordLanes(inRun), ...found];
    // A later search finds the same key by its name.
    const key = frame.printProgram(program, inputs, 32)[0]!.vector(0);
    return needed.length === 0 ? frame.keep("key", key) : key;
  });
  return largest(frame, keys);
}

/** Raises a register's worth of an array to the keys that `keysIn` gives. */
function raiseBy(batch: Batch, array: Buffer, slot: Linear, keysIn: (body: Body) => string): void {
  batch.simd((body) =>
    body.store(array, slot, largest(batch.frame, [keysIn(body), body.load(array, slot)])),
  );
}

/** Searches one group that is too long for a single block of statements. `fill` raises an array by the keys of all its parts. */
function searchByParts(
  batch: Batch,
  results: ReadonlyMap<SearchName, Buffer>,
  slot: Linear,
  fill: (array: Buffer, keysOf: (part: Span) => (body: Body) => string) => void,
): void {
  const { frame } = batch;
  for (const [search, array] of results) {
    batch.simd((body) => body.store(array, slot, frame.splat(32, 0)));
    fill(
      array,
      (part) => (body) =>
        searchSpan(batch, body, search, part, (name) =>
          frame.keep(name, body.load(results.get(name)!, slot)),
        ),
    );
    batch.simd((body) =>
      body.store(array, slot, acrossLanes(frame, search, body.load(array, slot))),
    );
  }
}

/** Searches a group of many batches. `eachBatch` tells how many of its values are left at the start of each. */
export function searchInTurns(
  batch: Batch,
  results: ReadonlyMap<SearchName, Buffer>,
  eachBatch: (use: (left: Linear) => void) => void,
): void {
  const { kernel, frame } = batch;
  const span = frame.groupSize;
  const slot = kernel.number(0);
  searchByParts(batch, results, slot, (array, keysOf) => {
    // What lives across the call that fetches a batch stays in memory, so each batch has a maximum of its own.
    const inBatch = kernel.array("largestInBatch", batch.width);
    eachBatch((left) => {
      batch.simd((body) => body.store(inBatch, slot, frame.splat(32, 0)));
      kernel.loop("turn", batch.count.over(span), (turn) => {
        const first = turn.times(span);
        raiseBy(
          batch,
          inBatch,
          slot,
          keysOf({ first, span, later: left.minus(first).minus(span) }),
        );
      });
      raiseBy(batch, array, slot, (body) => body.load(inBatch, slot));
    });
  });
}

/** Leaves each run's results in a word of their arrays, and spoils up to a register after the last. */
export function searchRuns(batch: Batch, results: ReadonlyMap<SearchName, Buffer>): void {
  const { kernel, frame, width } = batch;
  const { run } = batch.layout;
  const span = width * divisorsOf(run / width).findLast((count) => count <= MOST_REGISTERS)!;
  if (results.size === 0) return;
  kernel.loop("run", batch.runs, (number) => {
    const start = number.times(run);
    if (span === run) {
      const found = new Map<SearchName, string>();
      const whole = { first: start, span, later: kernel.number(0) };
      return batch.simd((body) => {
        for (const [search, array] of results) {
          const best = searchSpan(batch, body, search, whole, (name) => found.get(name)!);
          found.set(search, acrossLanes(frame, search, best));
          body.store(array, number, found.get(search)!);
        }
      });
    }
    searchByParts(batch, results, number, (array, keysOf) =>
      kernel.loop("turn", run / span, (turn) => {
        const done = turn.times(span);
        raiseBy(
          batch,
          array,
          number,
          keysOf({ first: start.plus(done), span, later: done.times(-1).plus(run - span) }),
        );
      }),
    );
  });
}

/** As `serialAmax`. */
export function simdAmax(
  dialect: Dialect,
  machine: InstructionSet,
  format: Format = BINARY32,
): SimdKernel {
  const kernel = new Kernel(dialect.isReserved);
  const frame = new SimdFrame(machine);
  const { groupSize } = frame;
  const storage = storageOf(format, "padded");
  const { storedBits } = storage;
  const codes = kernel.buffer("codes", { unit: storedBits === WORD_BITS ? 32 : 8 });
  const count = linear(kernel.graph, kernel.parameter("count", MOST_VALUES));
  const least = kernel.parameter("least");
  const best = kernel.array("best", groupSize / 4);
  const method = { strategy: "float", multiplies: true } as const;
  const program = programOf(frame, (graph) =>
    finiteKey(format, input(graph, "bits", storedBits), method),
  );
  const zero = count.times(0);
  const steps = count.over(groupSize);
  kernel.loop("step", steps, (step) => {
    const body = new Body(kernel, frame);
    const group = loadGroup(frame, storage, (element) =>
      body.byteAddress(
        codes,
        step
          .times(groupSize)
          .plus(element)
          .times(storedBits / 8),
      ),
    );
    const [keys] = frame.printProgram(program, group, 32);
    const all = Array.from({ length: registersOf(keys!) }, (_, at) => keys!.vector(at));
    body.store(best, zero, largest(frame, [largest(frame, all), body.load(best, zero)]));
    body.close();
  });
  const keyAt = (at: Linear): Natural =>
    finiteKey(format, readBits(kernel, codes, at.times(storedBits), storedBits), {
      ...method,
      strategy: "integer",
    });
  const rest = largestOf(kernel, "largest", count, keyAt, { from: steps.times(groupSize) });
  const inLanes = Array.from({ length: groupSize / 4 }, (_, lane) => kernel.load(best, lane));
  kernel.return(inLanes.reduce((a, b) => a.max(b), rest.max(least)));
  return { function: kernel.finish(), frame, step: groupSize, records: 1 };
}
