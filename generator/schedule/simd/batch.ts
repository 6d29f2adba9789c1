/**
 * The stages that the SIMD schedule takes a batch of values through. Between stages, words wait in
 * local arrays, so that the work on scales fills registers too.
 */
import type { KernelFunction } from "../../ir/kernel/function.ts";
import { Linear } from "../../ir/linear.ts";
import { lowerForSimd } from "../../ir/lower.ts";
import type { Buffer, Node } from "../../ir/node.ts";
import { extract } from "../../ir/program.ts";
import { laneBitsFor, make, type LaneBits } from "../../ir/simd/vector.ts";
import type { Evaluator } from "../../kernels/evaluate.ts";
import type { BlockKernel, Direction, Place } from "../../kernels/frame.ts";
import { wordLanes, type Lanes, type SimdFrame } from "../../machines/frame.ts";
import type { Address } from "../../machines/instruction-set.ts";
import { joinName } from "../../ir/graph.ts";
import { isRecord, recordBytes } from "../../model/formula/formula.ts";
import type { Read, Tensor } from "../../model/formula/term.ts";
import { Body } from "./body.ts";
import { loadWindow, type Fields } from "./fields.ts";
import type { LaneGraph } from "./lanes.ts";
import { loadStrips, placeInStep, STRIP, type Period } from "./strips.ts";

/** Its values and words stay in the nearest cache. */
const LARGEST_BATCH = 4096;
const BATCHES_AHEAD = 2;

export interface SimdKernel {
  readonly function: KernelFunction;
  readonly frame: SimdFrame;
  /** The values that a turn of its main loop takes. */
  readonly step: number;
  /** A record format's count of records must be a multiple of this. */
  readonly records: number;
}

/** A multiple of `unit`: about the machine's usual size, or larger so that its runs fill a register. */
export function batchSize(
  frame: SimdFrame,
  direction: Direction,
  run: number,
  unit: number,
): number {
  const filling = Math.min((run * frame.groupSize) / 4, LARGEST_BATCH);
  return unit * Math.max(Math.floor(Math.max(frame.machine.batch[direction], filling) / unit), 1);
}

/** What a step's statements need to know of one group of its values. */
export interface Group {
  readonly body: Body;
  /** Its number within the step. */
  readonly index: number;
  /** An element's distance from the step's first value. */
  within(element: number): number;
  /** The distance of a register's first value from the batch's. */
  distance(register: number): Linear;
  /** The first byte of each part's strip. */
  strips(read: Read): Address[];
}

export interface Layout {
  readonly lanes: LaneGraph;
  readonly period: Period;
  readonly fields: Fields;
  /** The values of a run, and the most of a batch. */
  readonly run: number;
  readonly size: number;
}

export class Batch {
  readonly kernel: BlockKernel;
  readonly frame: SimdFrame;
  readonly layout: Layout;
  /** The words in a register. */
  readonly width: number;
  /** The words that each run has, and those that each value has. */
  readonly arrays = new Map<Node, Buffer>();
  /** The local arrays that stand for tensors, with the records of this batch alone. */
  readonly staged = new Map<Tensor, Buffer>();
  /** Where the values to quantise have been copied, if they were. */
  floats: Buffer | undefined;
  /** The place of the batch's first value, its distance from the kernel's, and the count of its values. */
  first!: Place;
  start!: Linear;
  count!: Linear;
  readonly #watched = new Map<Node, Buffer>();
  /** The registers that `settle` filled. */
  #settled: ReadonlyMap<Node, Buffer> = new Map();

  constructor(kernel: BlockKernel, frame: SimdFrame, layout: Layout) {
    this.kernel = kernel;
    this.frame = frame;
    this.layout = layout;
    this.width = frame.groupSize / 4;
  }

  get runs(): Linear {
    return this.count.plus(this.layout.run - 1).over(this.layout.run);
  }

  /** The most runs of a batch, in whole registers. */
  get runSlots(): number {
    return this.width * Math.ceil(this.layout.size / this.layout.run / this.width);
  }

  /** Gives an array to each of the leaves that is gathered, and to each of `computed`. */
  reserve(leaves: readonly Node[], computed: readonly Node[] = []): void {
    const { lanes, size } = this.layout;
    const gathered = leaves.filter((node) => lanes.leaves.get(node)!.kind === "gathered");
    for (const node of [...gathered, ...computed]) {
      if (this.arrays.has(node)) continue;
      const isPerValue = lanes.differsByLane(node);
      const name = joinName(
        node.label?.name ?? node.text ?? "shared",
        isPerValue ? "byValue" : "byRun",
      );
      this.arrays.set(node, this.kernel.array(name, isPerValue ? size : this.runSlots));
    }
  }

  /** Runs the stages on each batch of a count of values. The first is at a place, and `start` from the kernel's first. */
  through({ outer, inner }: Place, start: Linear, count: Linear, stages: () => void): void {
    const { kernel } = this;
    const { formula } = kernel;
    const { size } = this.layout;
    kernel.loop("batch", count.plus(size - 1).over(size), (number) => {
      const done = number.times(size);
      this.first = isRecord(formula)
        ? { outer: number.times(size / formula.extent), inner }
        : { outer, inner: inner.plus(done) };
      this.start = start.plus(done);
      this.count = kernel.number(
        count.minus(done).within(1, count.hi).word().min(size).named("length"),
      );
      stages();
    });
  }

  /** The array and the index of a value to quantise, from its distance to the batch's first. */
  source(distance: Linear): [Buffer, Linear] {
    return this.floats ? [this.floats, distance] : [this.kernel.values, this.start.plus(distance)];
  }

  /** Gives one register, in which `share` keeps the largest words that a run's node has had. */
  watch(node: Node): Buffer {
    const array = this.kernel.array(joinName("largest", node.label?.name ?? "word"), this.width);
    this.#watched.set(node, array);
    return array;
  }

  simd(build: (body: Body) => void): void {
    const body = new Body(this.kernel, this.frame);
    build(body);
    body.close();
  }

  /** Calls `body` on every `length`th value, with its place and its distance from the batch's first. */
  each(name: string, length: number, body: (place: Place, distance: Linear) => void): void {
    const { kernel, first, count } = this;
    const { formula } = kernel;
    if (!isRecord(formula)) {
      return kernel.loop(name, count.plus(length - 1).over(length), (at) =>
        body({ outer: first.outer, inner: first.inner.plus(at.times(length)) }, at.times(length)),
      );
    }
    const span = Math.max(length, formula.extent);
    kernel.loop(span > formula.extent ? name : "record", count.over(span), (outer) =>
      kernel.loop(name, span / length, (at) =>
        body(
          { outer: first.outer.plus(outer.times(span / formula.extent)), inner: at.times(length) },
          outer.times(span).plus(at.times(length)),
        ),
      ),
    );
  }

  /** Calls `body` on each value. Only the values that a batch has are reached, though its last run may be short. */
  eachValue(body: (place: Place, distance: Linear) => void): void {
    const { run, period } = this.layout;
    const length = Math.min(run, period.length * this.frame.parts);
    this.each("run", length, ({ outer, inner }, distance) =>
      this.kernel.loop("lane", length, (lane) =>
        body({ outer, inner: inner.plus(lane) }, distance.plus(lane)),
      ),
    );
  }

  /** Fills the arrays of the leaves: by shuffles where they are a run's fields, and else by scalar code. */
  gather(leaves: readonly Node[]): void {
    const { kernel, layout } = this;
    const all = leaves.flatMap((node) =>
      [layout.lanes.leaves.get(node)!].flatMap((leaf) =>
        leaf.kind === "gathered" ? { node, ...leaf } : [],
      ),
    );
    const isFetched = ({ term }: (typeof all)[number]): boolean =>
      layout.fields.windows.has(term as Read);
    this.#fetch(
      new Map(
        all.filter(isFetched).map(({ node, term }) => [term as Read, this.arrays.get(node)!]),
      ),
    );
    const gathered = all.filter((leaf) => !isFetched(leaf));
    const put = (varies: boolean, at: Evaluator, index: Linear): void => {
      for (const { node, term, least } of gathered.filter((leaf) => leaf.varies === varies)) {
        kernel.store(
          this.arrays.get(node)!,
          index,
          term.type === "float" ? at.word(term) : at.integer(term).minus(least),
        );
      }
    };
    if (gathered.some(({ varies }) => !varies))
      this.each("run", layout.run, (place, distance) =>
        put(false, kernel.at(place), distance.over(layout.run)),
      );
    if (gathered.some(({ varies }) => varies))
      this.eachValue((place, distance) => put(true, kernel.at(place), distance));
  }

  #fetch(arrays: ReadonlyMap<Read, Buffer>): void {
    const { fields, run } = this.layout;
    if (arrays.size === 0) return;
    this.each("runs", fields.length, (place, distance) =>
      this.simd((body) => {
        const at = this.kernel.at(place);
        for (const [read, array] of arrays) {
          for (const [index, window] of fields.windows.get(read)!.entries()) {
            const addresses = window.firsts.map((byte) => this.#address(body, at, read, byte));
            const words = loadWindow(this.frame, read, window, addresses);
            body.store(array, distance.over(run).plus(index * this.width), words);
          }
        }
      }),
    );
  }

  /** The address of the byte that lies `distance` after a read's first. */
  #address(body: Body, at: Evaluator, read: Read, distance: number): Address {
    const { tensor } = read;
    const byte = at.address(read).over(8).plus(distance);
    const array = this.staged.get(tensor);
    if (!array) return body.address(this.kernel.tensors.get(tensor)!, byte);
    return body.byteAddress(array, byte.minus(this.first.outer.times(recordBytes(tensor))));
  }

  /** Before any batch, computes the part of the runs' work that the kernel's parameters decide. */
  settle(results: readonly Node[]): void {
    const fixed = this.layout.lanes.fixedIn(results);
    const arrays = new Map(
      fixed.map((node) => [
        node,
        this.kernel.array(joinName(node.label?.name ?? "part", "forAll"), this.width),
      ]),
    );
    this.#computeInto(arrays, this.kernel.number(0), []);
    this.#settled = arrays;
  }

  /** Computes what runs share, with a run in each lane. `known` has what an earlier call computed. */
  share(results: readonly Node[], known: readonly Node[] = []): void {
    const { kernel, width } = this;
    const computed = results.filter(
      (node) => !this.layout.lanes.leaves.has(node) && !known.includes(node),
    );
    if (computed.length + this.#watched.size === 0) return;
    const arrays = new Map(computed.map((node) => [node, this.arrays.get(node)!]));
    kernel.loop("runs", this.runs.plus(width - 1).over(width), (turn) =>
      this.#computeInto(arrays, turn.times(width), known, this.#watched),
    );
  }

  /** Stores one register of each node, at `index` of its array. */
  #computeInto(
    arrays: ReadonlyMap<Node, Buffer>,
    index: Linear,
    known: readonly Node[],
    watched: ReadonlyMap<Node, Buffer> = new Map(),
  ): void {
    const { kernel, frame, layout } = this;
    const results = [...arrays.keys(), ...watched.keys()];
    if (results.length === 0) return;
    const inputs = layout.lanes.inputsOf(results, [...this.#settled.keys(), ...known]);
    const program = lowerForSimd(extract(inputs, results), frame.unit);
    this.simd((body) => {
      const lanesOf = (node: Node): Lanes => {
        const [settled, array] = [this.#settled.get(node), this.arrays.get(node)];
        return frame.bound(node.label?.name ?? node.text ?? "part", 32, () =>
          settled
            ? body.load(settled, kernel.number(0))
            : array
              ? body.load(array, index)
              : body.parameter(node.text!).vector(0),
        );
      };
      const values = frame
        .printProgram(program, inputs.map(lanesOf), 32)
        .map((lanes) => lanes.vector(0));
      results.forEach((node, at) => {
        if (at < arrays.size) return body.store(arrays.get(node)!, index, values[at]!);
        const [array, zero] = [watched.get(node)!, kernel.number(0)];
        const both = [values[at]!, body.load(array, zero)].map((each) => wordLanes(() => each));
        const [larger] = frame.printBuilt(both, ([a, b]) => [make("max", a!, b!)]);
        body.store(array, zero, larger!.vector(0));
      });
    });
  }

  /** Calls `use` on each group of each step. */
  steps(use: (group: Group) => void): void {
    const { kernel, frame, width } = this;
    const { length, strips } = this.layout.period;
    this.each("step", length * frame.parts, (place, distance) =>
      this.simd((body) => {
        const at = kernel.at(placeInStep(kernel.formula, place, 0));
        for (let index = 0; index < length / STRIP; index++) {
          const within = (element: number): number =>
            Math.floor(element / STRIP) * length + index * STRIP + (element % STRIP);
          const stripAt = (read: Read, part: number): Address =>
            this.#address(body, at, read, strips.get(read)![within(part * STRIP) / STRIP]!.byte);
          use({
            body,
            index,
            within,
            distance: (register) => distance.plus(within(register * width)),
            strips: (read) => Array.from({ length: frame.parts }, (_, part) => stripAt(read, part)),
          });
        }
      }),
    );
  }

  /** Gives a function that prints the results for any group. */
  compile(
    results: readonly Node[],
    shared: readonly Node[],
    resultBits: LaneBits | readonly LaneBits[],
  ): (group: Group) => Lanes[] {
    const { frame, layout } = this;
    const inputs = layout.lanes.inputsOf(results, shared);
    const vectors = layout.lanes.vectorsOf(inputs, results, resultBits);
    return (group) =>
      frame.print(
        vectors.results,
        new Map(inputs.map((node, at) => [vectors.inputs[at]!, this.#lanesOf(node, group)])),
      );
  }

  #lanesOf(node: Node, { body, index, within, distance, strips }: Group): Lanes {
    const { kernel, frame, layout, width } = this;
    const [leaf, array] = [layout.lanes.leaves.get(node), this.arrays.get(node)];
    const name = node.label?.name ?? node.text ?? "shared";
    if (leaf?.kind === "codes")
      return loadStrips(
        frame,
        leaf.read,
        layout.period.strips.get(leaf.read)![index]!,
        strips(leaf.read),
      );
    if (leaf?.kind === "pattern") {
      const words = layout.period.patterns.get(leaf.term)!;
      return frame.fixed(laneBitsFor(node.hi), (element) => words[within(element)]!);
    }
    if (leaf?.kind === "parameter") return body.parameter(name);
    if (leaf?.kind === "x") {
      return frame.bound(name, 32, (at) => {
        const value = this.source(distance(at));
        // A search only waits for memory, so a later batch's values are fetched during this work.
        if (!this.floats) frame.prefetch(body.address(...value), BATCHES_AHEAD * 4 * layout.size);
        return body.load(...value);
      });
    }
    if (leaf?.kind === "distance") {
      const { constant, multiples } = this.start.plus(distance(0));
      const base = frame.uniform(kernel.pin("distance", new Linear(kernel.graph, 0, multiples)));
      const own = wordLanes((at) =>
        frame.constant(
          "lanes",
          32,
          Array.from(
            { length: width },
            (_, lane) => constant + distance(at).minus(distance(0)).value! + lane,
          ),
        ),
      );
      return frame.printBuilt([base, own], ([a, b]) => [
        { op: "add", bits: 32, args: [a!, b!], name },
      ])[0]!;
    }
    if (layout.lanes.differsByLane(node))
      return frame.bound(name, 32, (at) => body.load(array!, distance(at)));
    return frame.bound(name, 32, (at) =>
      frame.machine.broadcast(body.address(array!, distance(at).over(layout.run))),
    );
  }
}
