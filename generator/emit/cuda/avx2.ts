/** The AVX2 and F16C loops of host array functions. */
import { f16cKernel } from "../../algorithms/simd/f16c.ts";
import { conversionKernel, laneBitsOf, type Kernel } from "../../algorithms/simd/kernel.ts";
import { costOf, vectorsOf, type LaneBits, type Vector } from "../../ir/simd/vector.ts";
import type { Direction } from "../../kernels/frame.ts";
import { refer } from "../../link/reference.ts";
import { AVX2 } from "../../machines/avx2.ts";
import { SimdFrame } from "../../machines/frame.ts";
import type { Formula } from "../../model/formula/formula.ts";
import { byteLength } from "../../model/storage.ts";
import { convertGroup } from "../../schedule/simd/conversion.ts";
import { simdKernel } from "../../schedule/simd/index.ts";
import type { Plan } from "../plan.ts";
import { declareKernel, type CudaFile } from "./file.ts";

/** A costlier kernel would add hundreds of lines to a header, and gain little on the compiler's. */
const HIGHEST_COST = 400;

const GUARD = `defined(${refer("NARROWCAST_AVX2")})`;

/** What must come before a frame's loops. */
export function prologueOf({ constants, needsDefaultFloats }: SimdFrame): string[] {
  const floats = needsDefaultFloats ? [`const ${refer("DefaultFloats")} default_floats;`] : [];
  return [...floats, ...Array.from(constants, ([name, value]) => AVX2.define(name, value))];
}

function loopOf(plan: Plan, kernel: Kernel, orderedBits: LaneBits, condition: string): object {
  const frame = new SimdFrame(AVX2, orderedBits);
  convertGroup(frame, plan, kernel, ["in", "out"]);
  const { groupSize } = frame;
  const [srcStep, dstStep] = [plan.from, plan.to].map((side) => byteLength(side, groupSize));
  const needed = vectorsOf(kernel.results);
  const isRead = (input: Vector): boolean => needed.includes(input);
  const usesRandom = kernel.inputs.some((input) => input.name === "random" && isRead(input));
  const usesCodes = kernel.inputs.some((input) => input.name !== "random" && isRead(input));
  return {
    condition,
    groupSize,
    prologue: prologueOf(frame),
    statements: frame.takeStatements(),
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

/** Gives nothing where the format has no SIMD kernel. */
export function declareAvx2Kernel(
  file: CudaFile,
  formula: Formula,
  direction: Direction,
): { name: string; records: number } | undefined {
  const simd = simdKernel(formula, direction, file.host, AVX2);
  if (!simd) return undefined;
  const name = declareKernel(
    file,
    `${formula.name}_${direction}_avx2`,
    "avx2",
    () => ({ ...simd.function, prologue: prologueOf(simd.frame) }),
    formula,
  );
  return { name, records: simd.records };
}
