/** What a bulk decoder adds to a reader: how a warp's runs lie in the tensors, and the one NaN. */
import { Graph } from "../../ir/graph.ts";
import { functionOf, type KernelFunction } from "../../ir/kernel/function.ts";
import { greatestCommonDivisor } from "../../ir/linear.ts";
import { input } from "../../ir/natural.ts";
import { finish } from "../../ir/program.ts";
import { withCanonicalNan } from "../../kernels/floats.ts";
import type { RecordFormula } from "../../model/formula/formula.ts";
import { WARP } from "../gpu.ts";
import { periodOf, TENSOR_ALIGNMENT } from "./frame.ts";

export interface TileLayout {
  /** This many tiles hold whole records. */
  readonly step: number;
  /** For each tensor: the bytes of a tile, and the alignment that the reader counts on. */
  readonly bytes: readonly number[];
  readonly alignments: readonly number[];
}

export function tileLayoutOf(formula: RecordFormula): TileLayout {
  const { runs, bytes } = periodOf(formula);
  return {
    step: runs / greatestCommonDivisor(runs, WARP),
    bytes: bytes.map((each) => (each * WARP) / runs),
    alignments: bytes.map((each) => greatestCommonDivisor(TENSOR_ALIGNMENT, each)),
  };
}

export function nanSettler(): KernelFunction {
  const graph = new Graph();
  return functionOf(finish(graph, withCanonicalNan(input(graph, "bits")).words(1)));
}
