/** What every target needs to know about a block format. */
import { blockPrograms } from "../../algorithms/blocks/index.ts";
import type { Method } from "../../algorithms/callees.ts";
import { Graph } from "../../ir/graph.ts";
import { linear } from "../../ir/linear.ts";
import { Natural } from "../../ir/natural.ts";
import { finish, type Program } from "../../ir/program.ts";
import { Evaluator } from "../../kernels/evaluate.ts";
import type { Direction } from "../../kernels/frame.ts";
import { geometryOf, type Block } from "../../model/block.ts";
import { defaultCast, type Conversion } from "../../model/conversion.ts";
import { BFLOAT16, BINARY16, BINARY32, type Format } from "../../model/format.ts";
import {
  drawsRandom,
  hasForm,
  recordBytes,
  shorthandOf,
  takesTensorScale,
} from "../../model/formula/formula.ts";
import type { Formula, MatrixFormula, RecordFormula } from "../../model/formula/formula.ts";
import { elementOffset, formulaOf } from "../../model/formula/shorthand.ts";
import type { StepName } from "../../model/formula/term.ts";
import { formulaContract, rowsContract } from "./formula-contract.ts";
import { blockContract } from "./shorthand-contract.ts";

export const DIRECTIONS: readonly Direction[] = ["quantize", "dequantize"];

export function contractOf(formula: Formula): string {
  if (formula.rowsOf)
    return `${contractOf(formula.rowsOf.record)}\n\n${rowsContract(formula as MatrixFormula)}`;
  const block = shorthandOf(formula);
  return block ? blockContract(block) : formulaContract(formula);
}

/** The contract stands once: above the quantiser if that is generated, and otherwise here. */
export function decodingSummary(formula: Formula, reference: string, verb = "Decodes"): string {
  return hasForm(formula, "quantize") ? reference : `${verb} ${contractOf(formula)}`;
}

export interface RecordFacts {
  readonly size: number;
  /** A record that has no scale of its own counts as elements alone. */
  readonly scaleBytes: number;
  readonly elementBytes: number;
  readonly isInterleaved: boolean;
  readonly hasTensorScale: boolean;
  readonly isStochastic: boolean;
}

export function factsOf(formula: RecordFormula): RecordFacts {
  const block = shorthandOf(formula);
  const { scaleBytes, elementBytes } = block
    ? geometryOf(block)
    : { scaleBytes: 0, elementBytes: recordBytes(formula.tensors[0]!) };
  return {
    size: formula.extent,
    scaleBytes,
    elementBytes,
    isInterleaved: formula.tensors.length === 1,
    hasTensorScale: takesTensorScale(formula),
    isStochastic: drawsRandom(formula),
  };
}

const STEP_SUMMARIES: Record<StepName | "offset", string> = {
  scale: "A block's scale code, from the f32 bits of its first value of the largest magnitude.",
  multiplier: "What encoding needs to know about that block.",
  encode: "The element code for the bits of an f32.",
  factor: "What decoding needs to know about a block, from its scale code.",
  decode: "The f32 bits for an element code. Bits above the code are ignored.",
  offset: "Where an element's lowest bit lies among its block's elements.",
};

export interface Step {
  readonly step: keyof typeof STEP_SUMMARIES;
  readonly summary: string;
  /** Whether a form that was asked for has it. */
  readonly isWanted: boolean;
  program(method: Method): Program;
}

function offsetProgram(block: Block, method: Method): Program {
  const graph = new Graph();
  const i = linear(graph, new Natural(graph, [graph.input("index", block.size - 1)]));
  return finish(
    graph,
    new Evaluator({ graph, formula: formulaOf(block), method, variables: { i } })
      .word(elementOffset(block))
      .words(1),
  );
}

/** A shorthand's steps are public, for kernels of the user's own. */
export function stepsOf(formula: Formula): Step[] {
  const block = shorthandOf(formula);
  const reads = hasForm(formula, "dequantize") || hasForm(formula, "reader");
  return (block ? (Object.keys(STEP_SUMMARIES) as Step["step"][]) : []).map((step) => ({
    step,
    summary: STEP_SUMMARIES[step],
    isWanted:
      step === "offset" ||
      (step === "factor" || step === "decode" ? reads : hasForm(formula, "quantize")),
    program: (method) =>
      step === "offset" ? offsetProgram(block!, method) : blockPrograms(block!, method)[step](),
  }));
}

export function wordSummary(block: Block, count: number): string {
  const order =
    block.packing === "halves"
      ? `: ${count / 2} of the block's first half, then ${count / 2} of its second`
      : ", in order";
  return `The ${count} values in one word of a block's elements${order}.`;
}

function conversionOf(name: string, from: Format, to: Format): Conversion {
  return { ...defaultCast(from, to), name, packing: { from: "padded", to: "padded" }, widths: [] };
}

/** Besides f32, blocks take and give these formats, by way of f32. */
export const HALF_FORMATS = [BINARY16, BFLOAT16].map((format) => ({
  name: format.name,
  widen: conversionOf(`widen_${format.name}_value`, format, BINARY32),
  narrow: conversionOf(`narrow_${format.name}_value`, BINARY32, format),
}));

export const HALF_CONVERSIONS = HALF_FORMATS.flatMap(({ widen, narrow }) => [widen, narrow]);
