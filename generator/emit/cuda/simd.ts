/** The loops of host array functions in each instruction set, and the choice among them. */
import { halfKernel } from "../../algorithms/simd/half-instructions.ts";
import { conversionKernel, laneBitsOf, type Kernel } from "../../algorithms/simd/kernel.ts";
import { costOf, vectorsOf, type LaneBits } from "../../ir/simd/vector.ts";
import { refer } from "../../link/reference.ts";
import { SimdFrame } from "../../machines/frame.ts";
import type { InstructionSet } from "../../machines/instruction-set.ts";
import { call } from "../../machines/intrinsics.ts";
import { NEON } from "../../machines/neon.ts";
import { AVX2, SSE } from "../../machines/x86.ts";
import { byteLength } from "../../model/storage.ts";
import type { SimdKernel } from "../../schedule/simd/batch.ts";
import { convertGroup } from "../../schedule/simd/conversion.ts";
import { commonRecords } from "../../schedule/simd/index.ts";
import type { Owner } from "../output.ts";
import type { Plan } from "../plan.ts";
import { render } from "../templates.ts";
import { declareKernel, SIDES, type CudaFile, type PrintedKernel } from "./file.ts";
import { C_TYPES } from "./types.ts";

/** A costlier kernel would add hundreds of lines to a header, and gain little on the compiler's. */
const HIGHEST_COST = 400;
/** Beside a kernel this short the loop's own instructions matter, so a turn may take two groups. */
const SHORT_COST = 64;

type HostSet = InstructionSet & { readonly unit: keyof typeof SIDES };

/** In the order of the dispatcher's arguments. */
const HOST_SETS = [AVX2, SSE, NEON] as readonly HostSet[];

/** An expression for the best version that the processor can run, if there is any besides `portable`. */
function fastest(
  versionIn: (machine: HostSet) => string | undefined,
  portable: string,
): string | undefined {
  const [avx2, sse, neon] = HOST_SETS.map(versionIn);
  if (!(avx2 ?? sse ?? neon)) return undefined;
  const versions = [avx2 ?? sse, sse, neon, portable].map((name) => name ?? portable);
  return call(refer("NARROWCAST_FASTEST"), ...versions);
}

/** What must come before a frame's loops. */
function prologueOf({ machine, constants, needsDefaultFloats, roundingMode }: SimdFrame): string[] {
  const mode = roundingMode ? `(${roundingMode})` : "";
  return [
    ...(needsDefaultFloats ? [`const ${refer("DefaultFloats")} default_floats${mode};`] : []),
    ...Array.from(constants, ([name, value]) => machine.define(name, value)),
  ];
}

export interface LaneKernel {
  readonly kernel: Kernel;
  readonly orderedBits: LaneBits;
}

export function laneKernelOf(plan: Plan, machine: InstructionSet): LaneKernel {
  const { conversion, from, to, isStochastic } = plan;
  const direct = machine.operations.toHalf && halfKernel(conversion, machine.unit);
  // Those instructions keep elements in order as they change their width.
  if (direct) return { kernel: direct, orderedBits: 16 };
  const widest = isStochastic ? 32 : Math.max(laneBitsOf(from), laneBitsOf(to));
  return { kernel: conversionKernel(conversion, machine.unit), orderedBits: widest as LaneBits };
}

/** Every version of an array function's loop takes these, and returns how many elements it did. */
function parametersOf({ from, to, isStochastic }: Plan, isScaled: boolean): [string, string][] {
  const all = {
    src: `const ${C_TYPES[from.unitType]}*`,
    dst: `${C_TYPES[to.unitType]}*`,
    count: "unsigned long long",
    ...(isScaled && { scale: "unsigned" }),
    ...(isStochastic && { key: "unsigned", start_index: "unsigned long long" }),
  };
  return Object.entries(all);
}

function loopContext(plan: Plan, machine: HostSet, { kernel, orderedBits }: LaneKernel): object {
  const frame = new SimdFrame(machine, orderedBits);
  // A random word is made from the place of the turn, so such a turn has only one group.
  const isShort = costOf(kernel.results) <= SHORT_COST && !plan.isStochastic;
  const groupSize = isShort ? frame.turn : frame.groupSize;
  for (let first = 0; first < groupSize; first += frame.groupSize)
    convertGroup(frame, plan, kernel, ["in", "out"], first);
  const [srcStep, dstStep] = [plan.from, plan.to].map((side) => byteLength(side, groupSize));
  const needed = vectorsOf(kernel.results);
  const read = kernel.inputs.filter((input) => needed.includes(input)).map(({ name }) => name);
  return {
    groupSize,
    prologue: prologueOf(frame),
    statements: frame.takeStatements(),
    usesRandom: read.includes("random"),
    usesCodes: read.some((name) => name !== "random" && name !== "scale"),
    srcStep,
    dstStep,
  };
}

export interface Loops {
  readonly stem: string;
  /** The key of the array function. */
  readonly key: string;
  readonly isScaled: boolean;
  kernelIn(machine: InstructionSet): LaneKernel;
  /** The loop that needs no instruction set. */
  portable(): string;
}

/** Gives a call of the fastest version of an array function's loop. */
export function callOfLoops(file: CudaFile, plan: Plan, loops: Loops): string {
  const given = parametersOf(plan, loops.isScaled);
  const declare = (end: string, side: keyof typeof SIDES, loop: () => string): string => {
    const { when, qualifiers } = SIDES[side];
    const name: string = file.module.declare({
      names: [`${loops.stem}_${end}`],
      key: `${end} loop of ${loops.key}`,
      visibility: "private",
      when,
      code() {
        const body = loop();
        const words = new Set(body.match(/\w+/g));
        const parameters = given.map(([each, type]) =>
          words.has(each) ? `${type} ${each}` : type,
        );
        return render("cuda/loop-version", { name, qualifiers, parameters, body });
      },
    });
    return name;
  };
  const portable = declare("portable", "host", loops.portable);
  const best = fastest((machine) => {
    const lanes = loops.kernelIn(machine);
    if (costOf(lanes.kernel.results) > HIGHEST_COST) return undefined;
    const loop = (): string => render("cuda/simd-loop", loopContext(plan, machine, lanes));
    return declare(machine.unit, machine.unit, loop);
  }, portable);
  return call(best ?? portable, ...given.map(([name]) => name));
}

/** Gives the fastest version of a kernel, and the count of records that all of them can take. */
export function declareVersions(
  file: CudaFile,
  stem: string,
  kernelIn: (machine: InstructionSet) => SimdKernel | undefined,
  portable: string,
  owner?: Owner,
): { best: string | undefined; records: number } {
  const versions: SimdKernel[] = [];
  const best = fastest((machine) => {
    const simd = kernelIn(machine);
    if (!simd) return undefined;
    versions.push(simd);
    const build = (): PrintedKernel => ({ ...simd.function, prologue: prologueOf(simd.frame) });
    return declareKernel(file, `${stem}_${machine.unit}`, machine.unit, build, owner);
  }, portable);
  return { best, records: commonRecords(versions) };
}
