/** A block format's WebAssembly SIMD module, as text. */
import { magnitudeProgram } from "../../algorithms/blocks/index.ts";
import { factorLanes, planesOf, scaleLanes } from "../../algorithms/blocks/lanes.ts";
import type { Block } from "../../model/block.ts";
import type { Spec } from "../../model/spec.ts";
import { byteLength } from "../../model/storage.ts";
import { printLanes, type Lanes } from "../../print/simd.ts";
import { form, Frame, GROUP_SIZE } from "../../print/wat.ts";
import { times } from "../plan.ts";
import { render } from "../templates.ts";
import { declarationsOf, takeStatements } from "../wasm/text.ts";
import { factsOf } from "./plan.ts";
import { codeSide, decodeGroup, encodeGroup, wordLanes } from "./simd.ts";

const LOOP_INDENT = 8;
const LANES = 4;
const VALUE_BYTES = 4;

function uniform(value: string): Lanes {
  return wordLanes(() => value);
}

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

/** The statements of each part of a function. */
function functionText(parts: Record<string, (frame: Frame) => void>): object {
  const frame = new Frame();
  const statements = Object.entries(parts).map(([name, part]) => {
    part(frame);
    return [name, takeStatements(frame, LOOP_INDENT)];
  });
  return { ...declarationsOf(frame), ...Object.fromEntries(statements) };
}

function quantizeText(block: Block): object {
  return functionText({
    search(frame) {
      // The last load ends with the block, overlapping the one before if it must.
      const starts = times(Math.ceil(block.size / LANES), (at) =>
        Math.min(at * LANES, block.size - LANES),
      );
      inEveryLane(frame, maximum(starts.map((at) => magnitudeOf(frame, loadValues("values", at)))));
    },
    match(frame) {
      if (!factsOf(block).needsSign) return;
      const magnitude = magnitudeOf(frame, loadValues("src", 0));
      frame.bind("matches", form("i32x4.eq", magnitude, "(local.get $amax)"));
    },
    choose(frame) {
      const inputs = [uniform("(local.get $amax)"), frame.uniform("tensorScale")];
      const [scale, multiplier] = printLanes(scaleLanes(block, frame.unit), frame, inputs, 32);
      frame.bind("blockScale", scale!.vector(0));
      frame.bind("blockMultiplier", multiplier!.vector(0));
    },
    encode(frame) {
      const start = "(i32x4.splat (i32.add (local.get $first) (local.get $done)))";
      const lanes = (at: number): number[] => times(LANES, (index) => at * LANES + index);
      encodeGroup(frame, block, {
        multiplier: uniform("(local.get $blockMultiplier)"),
        distance: wordLanes((at) =>
          form("i32x4.add", start, frame.constant("lanes", 32, lanes(at))),
        ),
        values: (plane) =>
          wordLanes((at) => loadValues("src", (plane * block.size) / 2 + at * LANES)),
      });
    },
  });
}

function dequantizeText(block: Block): object {
  const decode = (plane: number) => (frame: Frame) => {
    if (plane >= planesOf(block)) return;
    const [values] = decodeGroup(frame, block, uniform("(local.get $blockFactor)"), [plane]);
    for (let at = 0; at < GROUP_SIZE / LANES; at++) {
      const offset = `offset=${at * LANES * VALUE_BYTES}`;
      const value = values!.vector(at);
      frame.statements.push(form("v128.store", offset, "(local.get $dst)", value));
    }
  };
  return functionText({
    prepare(frame) {
      const inputs = [frame.uniform("scale"), frame.uniform("tensorScale")];
      frame.bind(
        "blockFactor",
        printLanes(factorLanes(block, frame.unit), frame, inputs, 32)[0]!.vector(0),
      );
    },
    low: decode(0),
    high: decode(1),
  });
}

function amaxText(): object {
  return functionText({
    search(frame) {
      const magnitudes = times(GROUP_SIZE / LANES, (at) =>
        magnitudeOf(frame, loadValues("values", at * LANES), true),
      );
      frame.bind("amax", form("i32x4.max_u", "(local.get $amax)", maximum(magnitudes)));
    },
    spread: (frame) => void inEveryLane(frame, "(local.get $amax)"),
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
    scaleBits: facts.scaleBytes * 8,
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
