/** The instructions that the main loop of a host array function spends on 32 values, in each instruction set. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadSpecs } from "../../generator/index.ts";
import { NEON } from "../../generator/machines/neon.ts";
import { AVX2, SSE } from "../../generator/machines/x86.ts";
import { formulaOf } from "../../generator/model/formula/shorthand.ts";
import { DIRECTIONS } from "../../generator/emit/blocks/plan.ts";
import type { InstructionSet } from "../../generator/machines/instruction-set.ts";
import { hasForm } from "../../generator/model/formula/formula.ts";
import { simdKernel } from "../../generator/schedule/simd/index.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { mainLoopOf } from "./assembly.ts";
import { forwarder, type Headers } from "./compiled.ts";
import type { Column, Count } from "./table.ts";

const VALUES = 32;
const BLOCKS = [
  "gguf_q4_0",
  "gguf_q8_0",
  "gguf_q4_k",
  "gguf_q6_k",
  "gguf_iq4_nl",
  "gguf_mxfp4",
  "mxfp4",
  "mxfp8_e4m3",
  "nvfp4",
];

/** Loops that the compiler vectorised would pass for the generator's. */
const FLAGS = ["-std=c++17", "-O2", "-fno-tree-vectorize"];
const BUILDS: readonly [Column, InstructionSet, compiler: string, flags: string[]][] = [
  ["avx2/32", AVX2, "g++", ["-mavx2", "-mf16c", "-mbmi", "-mbmi2"]],
  ["sse/32", SSE, "g++", ["-msse4.1", "-DNARROWCAST_FASTEST(avx2,sse,neon,portable)=sse"]],
  ["neon/32", NEON, "aarch64-linux-gnu-g++", []],
];

/** The values that a turn of a main loop takes, and a turn of the loop around it. */
type Steps = readonly [step: number, record: number];

function blockSteps(machine: InstructionSet): Map<string, Steps> {
  const [spec] = loadSpecs([{ path: "counted.json", text: JSON.stringify({ blocks: BLOCKS }) }]);
  const method = { strategy: "float", multiplies: true } as const;
  const dialect = { method, unit: 8, values: "memory", isReserved: () => false } as const;
  return new Map(
    spec!.blocks
      .map(formulaOf)
      .flatMap((formula) =>
        DIRECTIONS.filter((direction) => hasForm(formula, direction)).map((direction) => [
          `${formula.name}_${direction}`,
          [simdKernel(formula, direction, dialect, machine)!.step, formula.extent as number],
        ]),
      ),
  );
}

export async function loopInstructions(headers: Headers, scratch: string): Promise<Count[]> {
  const counts: Count[] = [];
  for (const [column, machine, compiler, flags] of BUILDS) {
    const steps = blockSteps(machine);
    const stepOf = (name: string): number | undefined =>
      name.endsWith("_array") ? headers.stepOf(name.replace(/array$/, machine.unit)) : undefined;
    const path = join(scratch, `${machine.unit}.cpp`);
    writeFileSync(
      path,
      headers.source((name) => steps.has(name) || stepOf(name) !== undefined, forwarder),
    );
    const assembly = await run(compiler, [...FLAGS, ...flags, "-S", "-o", "-", path]);
    for (const [, name, body] of assembly
      .toString()
      .matchAll(/^count_(\w+):$([^]*?)\.cfi_endproc/gm)) {
      const [step, record] = steps.get(name!) ?? [stepOf(name!)!, Infinity];
      const { turn, around } = mainLoopOf(body!);
      counts.push([
        name!,
        column,
        Math.round(VALUES * (turn.length / step + around.length / record)),
      ]);
    }
  }
  return counts;
}
