/** The AVX2 and F16C loops of a conversion's host array function. */
import { f16cKernel } from "../../algorithms/simd/f16c.ts";
import { conversionKernel, laneBitsOf, type Kernel } from "../../algorithms/simd/kernel.ts";
import { FLOAT_OPERATIONS } from "../../ir/node.ts";
import { costOf, vectorsOf, type LaneBits, type Vector } from "../../ir/simd/vector.ts";
import type { EmitOptions } from "../../model/spec.ts";
import { byteLength } from "../../model/storage.ts";
import { Avx2Frame } from "../../print/avx2.ts";
import type { Plan } from "../plan.ts";
import { convertGroup } from "../simd/group.ts";
import { supportBlock } from "./support.ts";

/** A costlier kernel would add hundreds of lines to a header, and gain little on the compiler's. */
const HIGHEST_COST = 400;

const GUARD = "defined(NARROWCAST_AVX2)";

export function avx2Support(options: EmitOptions): string {
  return supportBlock("cuda/avx2", options, { floatOperations: Object.values(FLOAT_OPERATIONS) });
}

function loopOf(plan: Plan, kernel: Kernel, orderedBits: LaneBits, condition: string): object {
  const frame = new Avx2Frame(orderedBits);
  convertGroup(frame, plan, kernel);
  const { groupSize, constants, statements, usesFloats } = frame;
  const [srcStep, dstStep] = [plan.from, plan.to].map((side) => byteLength(side, groupSize));
  const needed = vectorsOf(kernel.results);
  const isRead = (input: Vector): boolean => needed.includes(input);
  const usesRandom = kernel.inputs.some((input) => input.name === "random" && isRead(input));
  const usesCodes = kernel.inputs.some((input) => input.name !== "random" && isRead(input));
  return {
    condition,
    groupSize,
    constants,
    statements,
    usesFloats,
    usesRandom,
    usesCodes,
    srcStep,
    dstStep,
  };
}

/** The kernel's loop, unless it costs too much. */
export function avx2LoopsOf(plan: Plan, kernel: Kernel, orderedBits: LaneBits): object[] {
  return costOf(kernel.results) <= HIGHEST_COST ? [loopOf(plan, kernel, orderedBits, GUARD)] : [];
}

/** Best first. The first whose preprocessor condition holds is compiled. */
export function avx2Loops(plan: Plan): object[] {
  const { conversion, from, to, isStochastic } = plan;
  const [f16c, kernel] = [f16cKernel(conversion), conversionKernel(conversion, "avx2")];
  const widest = (isStochastic ? 32 : Math.max(laneBitsOf(from), laneBitsOf(to))) as LaneBits;
  return [
    // F16C keeps elements in order as it changes their width.
    ...(f16c ? [loopOf(plan, f16c, 16, `${GUARD} && defined(__F16C__)`)] : []),
    ...avx2LoopsOf(plan, kernel, widest),
  ];
}
