/** A search in the SIMD schedule: lanes take a run's values side by side, and are then folded into one. */
import { Graph } from "../../ir/graph.ts";
import { Kernel } from "../../ir/kernel/builder.ts";
import { linear, type Linear } from "../../ir/linear.ts";
import { lowerForSimd } from "../../ir/lower.ts";
import { input, type Natural } from "../../ir/natural.ts";
import type { Buffer } from "../../ir/node.ts";
import { finish, type Program } from "../../ir/program.ts";
import { make } from "../../ir/simd/vector.ts";
import type { Dialect } from "../../kernels/frame.ts";
import { finiteKey, keyOf, largestKey, type SearchName } from "../../kernels/reduce.ts";
import { divisorsOf } from "../../kernels/runs.ts";
import { SimdFrame, wordLanes } from "../../machines/frame.ts";
import type { InstructionSet } from "../../machines/instruction-set.ts";
import { BINARY32 } from "../../model/format.ts";
import { MOST_VALUES } from "../serial.ts";
import { Body, type Batch, type SimdKernel } from "./batch.ts";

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

/** Turns `count` registers into a word each. Every pass halves the candidates, by comparing neighbours. */
function fold(kernel: Kernel, frame: SimdFrame, candidates: Buffer, count: Linear): void {
  const { machine } = frame;
  const width = frame.groupSize / 4;
  const registers = count
    .plus(width - 1)
    .over(width)
    .times(width);
  kernel.loop("round", Math.log2(width), (round) =>
    kernel.loop("pair", registers.word().shr(round.plus(1).word()), (pair) => {
      const body = new Body(kernel, frame);
      const [first, second] = [0, 1].map((at) =>
        frame.keep(
          at ? "second" : "first",
          body.load(candidates, pair.times(2).plus(at).times(width)),
        ),
      );
      body.store(
        candidates,
        pair.times(width),
        machine.dealt(
          largest(
            frame,
            [0, 1].map((parity) => machine.deal(parity, first!, second!)),
          ),
        ),
      );
      body.close();
    }),
  );
}

/** Leaves each run's result in a word of `results`, which has room for a register a run. */
export function searchRuns(
  batch: Batch,
  search: SearchName,
  results: Buffer,
  earlier: (search: SearchName) => Buffer,
): void {
  const {
    kernel,
    frame,
    width,
    layout: { run },
  } = batch;
  const needed: SearchName[] = [];
  const program = programOf(frame, (graph) => {
    const [bits, following] = [input(graph, "bits"), input(graph, "following", 16)];
    const found = (name: SearchName): Natural =>
      input(graph, name, Math.log2(largestKey(needed[needed.push(name) - 1]!) + 1));
    return keyOf(search, { bits, following: () => following }, found);
  });
  const registers = divisorsOf(run / width).findLast((count) => count <= MOST_REGISTERS)!;
  const span = registers * width;
  kernel.loop("run", batch.runs, (number) => {
    const slot = number.times(width);
    if (span < run) batch.simd((body) => body.store(results, slot, frame.splat(32, 0)));
    kernel.loop("turn", run / span, (turn) =>
      batch.simd((body) => {
        const first = batch.start.plus(number.times(run)).plus(turn.times(span));
        const found = needed.map((name) =>
          frame.bound(name, 32, () => frame.machine.broadcast(body.address(earlier(name), number))),
        );
        let later: string | undefined;
        const keys = Array.from({ length: registers }, (_, at) => {
          const bits = frame.bound("bits", 32, () =>
            body.load(kernel.values, first.plus(at * width)),
          );
          const inTurn = wordLanes(() =>
            frame.constant(
              "following",
              32,
              Array.from({ length: width }, (_, lane) => span - 1 - at * width - lane),
            ),
          );
          const inRun = (): string => {
            later ??= kernel.pin("later", turn.times(-span).plus(run - span));
            return frame
              .printBuilt([inTurn, frame.uniform(later)], ([a, b]) => [make("add", a!, b!)])[0]!
              .vector(0);
          };
          return frame
            .printProgram(program, [bits, span < run ? wordLanes(inRun) : inTurn, ...found], 32)[0]!
            .vector(0);
        });
        body.store(
          results,
          slot,
          largest(frame, span < run ? [...keys, body.load(results, slot)] : keys),
        );
      }),
    );
  });
  fold(kernel, frame, results, batch.runs);
}

/** The count of values that `simdAmax` takes at a time. */
export const AMAX_STEP = 16;

/** As `serialAmax` on f32 values, for a count that is a multiple of `AMAX_STEP`. */
export function simdAmax(dialect: Dialect, machine: InstructionSet): SimdKernel {
  const kernel = new Kernel(dialect.isReserved);
  const frame = new SimdFrame(machine);
  const width = frame.groupSize / 4;
  const values = kernel.buffer("codes", { unit: 32 });
  const count = linear(kernel.graph, kernel.parameter("count", MOST_VALUES));
  const least = kernel.parameter("least");
  const best = kernel.array("best", width);
  const program = programOf(frame, (graph) =>
    finiteKey(BINARY32, input(graph, "bits"), dialect.method),
  );
  const zero = count.times(0);
  kernel.loop("step", count.over(AMAX_STEP), (step) => {
    const body = new Body(kernel, frame);
    const keys = Array.from({ length: AMAX_STEP / width }, (_, at) => {
      const bits = wordLanes(() => body.load(values, step.times(AMAX_STEP).plus(at * width)));
      return frame.printProgram(program, [bits], 32)[0]!.vector(0);
    });
    body.store(best, zero, largest(frame, [largest(frame, keys), body.load(best, zero)]));
    body.close();
  });
  kernel.return(
    Array.from({ length: width }, (_, lane) => kernel.load(best, lane)).reduce(
      (a, b) => a.max(b),
      least,
    ),
  );
  return { function: kernel.finish(), frame, records: 1 };
}
