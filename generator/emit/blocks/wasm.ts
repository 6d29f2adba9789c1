/** A block format's WebAssembly SIMD module, as text. */
import { magnitudeProgram } from "../../algorithms/binary32.ts";
import { factorLanes, matchLanes, planesOf, scaleLanes } from "../../algorithms/blocks/lanes.ts";
import type { Program } from "../../ir/program.ts";
import type { Block } from "../../model/block.ts";
import type { Spec } from "../../model/spec.ts";
import { byteLength } from "../../model/storage.ts";
import { PART_BYTES, printLanes, type Lanes } from "../../print/simd.ts";
import { form, Frame, GROUP_SIZE } from "../../print/wat.ts";
import { times } from "../plan.ts";
import { render } from "../templates.ts";
import { declarationsOf, takeStatements } from "../wasm/text.ts";
import { factsOf } from "./plan.ts";
import { codeSide, decodeGroup, encodeGroup, wordLanes } from "./simd.ts";

/** In the page after those that the TypeScript fills. Each holds a word for every block of a chunk. */
const SLOTS = { scalesAt: "0x20000", scalingsAt: "0x24000" };
const LANES = 4;
const VALUE_BYTES = 4;

function uniform(value: string): Lanes {
  return wordLanes(() => value);
}

const SCALING = uniform("(local.get $scaling)");

function loadValues(pointer: string, first: number): string {
  return form("v128.load", `offset=${first * VALUE_BYTES}`, `(local.get $${pointer})`);
}

function magnitudeOf(frame: Frame, value: string, finiteOnly = false): string {
  return printLanes(magnitudeProgram(finiteOnly), frame, [uniform(value)], 32)[0]!.vector(0);
}

function inEveryLane(frame: Frame, largest: string): string {
  const swaps = [
    [2, 3, 0, 1],
    [1, 0, 3, 2],
  ];
  return swaps.reduce(
    (value, order) => {
      const bytes = order.flatMap((lane) =>
        times(VALUE_BYTES, (byte) => lane * VALUE_BYTES + byte),
      );
      const swapped = form("i8x16.shuffle", bytes.join(" "), value, value);
      return frame.bind("amax", form("i32x4.max_u", value, swapped));
    },
    frame.bind("amax", largest),
  );
}

/** A tree rather than a chain, so that the comparisons overlap. */
function maximum(vectors: readonly string[]): string {
  if (vectors.length === 1) return vectors[0]!;
  const middle = vectors.length >> 1;
  return form("i32x4.max_u", maximum(vectors.slice(0, middle)), maximum(vectors.slice(middle)));
}

type Part = [depth: number, write: (frame: Frame) => void];

/** The statements of each part of a function, which lies within `depth` loops. */
function functionText(parts: Record<string, Part>, locals: readonly string[] = []): object {
  const frame = new Frame();
  frame.locals.push(...locals.map((name) => frame.fresh(name)));
  const statements = Object.entries(parts).map(([name, [depth, write]]) => {
    write(frame);
    return [name, takeStatements(frame, 4 + 2 * depth)];
  });
  return { ...declarationsOf(frame), ...Object.fromEntries(statements) };
}

/** Runs a program on the words of four blocks, and stores its results at those addresses. */
function onSlots(frame: Frame, program: Program, addresses: readonly string[]): void {
  const slot = "(local.get $slot)";
  const words = frame.bound("words", 32, () => form("v128.load", `offset=${SLOTS.scalesAt}`, slot));
  const results = printLanes(program, frame, [words, frame.uniform("tensorScale")], 32);
  const values = results.map((lanes) => lanes.vector(0));
  values.forEach((value, at) =>
    frame.statements.push(form("v128.store", `offset=${addresses[at]}`, slot, value)),
  );
}

function quantizeText(block: Block): object {
  const search = (frame: Frame): void => {
    // The last load ends with the block, overlapping the one before if it must.
    const starts = times(Math.ceil(block.size / LANES), (at) =>
      Math.min(at * LANES, block.size - LANES),
    );
    inEveryLane(frame, maximum(starts.map((at) => magnitudeOf(frame, loadValues("first", at)))));
  };
  const match = (frame: Frame): void => {
    if (!factsOf(block).needsSign) return;
    const inputs = [wordLanes((at) => loadValues("src", at * LANES)), uniform("(local.get $amax)")];
    frame.bind("matches", printLanes(matchLanes(), frame, inputs, 8)[0]!.vector(0));
  };
  const choose = (frame: Frame): void =>
    onSlots(frame, scaleLanes(block, frame.unit), [SLOTS.scalesAt, SLOTS.scalingsAt]);
  const encode = (frame: Frame): void => {
    const start = "(i32x4.splat (i32.add (local.get $first) (local.get $done)))";
    const lanes = (at: number): number[] => times(LANES, (index) => at * LANES + index);
    encodeGroup(frame, block, {
      multiplier: SCALING,
      distance: wordLanes((at) => form("i32x4.add", start, frame.constant("lanes", 32, lanes(at)))),
      values: (plane) =>
        wordLanes((at) => loadValues("src", (plane * block.size) / 2 + at * LANES)),
    });
  };
  return functionText(
    { search: [1, search], match: [2, match], choose: [1, choose], encode: [2, encode] },
    ["scaling"],
  );
}

function dequantizeText(block: Block): object {
  const prepare = (frame: Frame): void =>
    onSlots(frame, factorLanes(block, frame.unit), [SLOTS.scalingsAt]);
  const decode = (plane: number) => (frame: Frame) => {
    if (plane >= planesOf(block)) return;
    const [values] = decodeGroup(frame, block, SCALING, [plane]);
    times(GROUP_SIZE / LANES, (at) => frame.store(at * PART_BYTES, PART_BYTES, values!.vector(at)));
  };
  return functionText({ prepare: [1, prepare], low: [2, decode(0)], high: [2, decode(1)] }, [
    "scaling",
  ]);
}

function amaxText(): object {
  const search = (frame: Frame): void => {
    const magnitudes = times(GROUP_SIZE / LANES, (at) =>
      magnitudeOf(frame, loadValues("values", at * LANES), true),
    );
    frame.bind("amax", form("i32x4.max_u", "(local.get $amax)", maximum(magnitudes)));
  };
  return functionText({
    search: [1, search],
    spread: [0, (frame) => inEveryLane(frame, "(local.get $amax)")],
  });
}

export function blockKernelText(spec: Spec, block: Block): string {
  const facts = factsOf(block);
  const planeSize = block.size / planesOf(block);
  return render("blocks/wasm", {
    ...facts,
    spec,
    name: block.name,
    quantize: { name: "quantize", ...quantizeText(block) },
    dequantize: { name: "dequantize", ...dequantizeText(block) },
    amax: facts.hasTensorScale && { name: "amax", ...amaxText() },
    ...SLOTS,
    scaleStore: facts.scaleBytes === 4 ? "i32.store" : `i32.store${facts.scaleBytes * 8}`,
    scaleLoad: facts.scaleBytes === 4 ? "i32.load" : `i32.load${facts.scaleBytes * 8}_u`,
    groupSize: GROUP_SIZE,
    groupValueBytes: GROUP_SIZE * VALUE_BYTES,
    groupCodeBytes: byteLength(codeSide(block), GROUP_SIZE),
    planes: ["low", "high"].slice(0, planesOf(block)),
    planeSize,
    planeValueBytes: planeSize * VALUE_BYTES,
    blockValueBytes: block.size * VALUE_BYTES,
  });
}
