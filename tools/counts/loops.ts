/** The instructions that the main loop of a host array function spends on 32 values, in each instruction set. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadSpecs } from "../../generator/index.ts";
import { NEON } from "../../generator/machines/neon.ts";
import { AVX2, SSE } from "../../generator/machines/x86.ts";
import { formulaOf } from "../../generator/model/formula/shorthand.ts";
import { DIRECTIONS } from "../../generator/emit/blocks/plan.ts";
import { SIMD_UNITS } from "../../generator/ir/simd/vector.ts";
import type { InstructionSet } from "../../generator/machines/instruction-set.ts";
import { hasForm } from "../../generator/model/formula/formula.ts";
import { simdKernel } from "../../generator/schedule/simd/index.ts";
import { run } from "../../templates/golden/support/programs.ts";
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

const BUILDS: readonly [Column, InstructionSet, compiler: string, flags: string[]][] = [
  ["avx2/32", AVX2, "g++", ["-mavx2", "-mf16c", "-mbmi", "-mbmi2"]],
  ["sse/32", SSE, "g++", ["-msse4.1", "-DNARROWCAST_FASTEST(avx2,sse,neon,portable)=sse"]],
  ["neon/32", NEON, "aarch64-linux-gnu-g++", []],
];

const VECTOR_REGISTER = /%[xy]mm\d|\b[vq]\d+\b/;

/** Of the loops that have no branch within them, the one with the most vector instructions. */
export function mainLoopOf(assembly: string): string[] {
  const lines: string[] = assembly.match(/^(\.L\d+:|\t[a-z].*)$/gm) ?? [];
  const targetOf = (line: string): string | undefined =>
    /^\t(?:j|b|cb|tb).*(\.L\d+)$/.exec(line)?.[1];
  const loops = lines.flatMap((line, end) => {
    const start = lines.indexOf(`${targetOf(line)}:`);
    const body =
      start < 0 ? [] : lines.slice(start, end + 1).filter((each) => each.startsWith("\t"));
    return body.filter(targetOf).length === 1 ? [body] : [];
  });
  const weight = (loop: string[]): number =>
    loop.filter((line) => VECTOR_REGISTER.test(line)).length;
  return loops.reduce((best, loop) => (weight(loop) > weight(best) ? loop : best), []);
}

/** How many values a turn of each block function's main loop takes. */
function blockSteps(machine: InstructionSet): Map<string, number> {
  const [spec] = loadSpecs([{ path: "counted.json", text: JSON.stringify({ blocks: BLOCKS }) }]);
  const method = { strategy: "float", multiplies: true } as const;
  const dialect = { method, unit: 8, values: "memory", isReserved: () => false } as const;
  return new Map(
    spec!.blocks
      .map(formulaOf)
      .flatMap((formula) =>
        DIRECTIONS.filter((direction) => hasForm(formula, direction)).map((direction) => [
          `${formula.name}_${direction}`,
          simdKernel(formula, direction, dialect, machine)!.step,
        ]),
      ),
  );
}

export async function loopInstructions(headers: Headers, scratch: string): Promise<Count[]> {
  const counts: Count[] = [];
  for (const [column, machine, compiler, flags] of BUILDS) {
    const steps = blockSteps(machine);
    const hasLoop = (name: string): boolean =>
      name.endsWith("_array") && headers.declares(name.replace(/array$/, machine.unit));
    const path = join(scratch, `${machine.unit}.cpp`);
    writeFileSync(
      path,
      headers.source((name) => steps.has(name) || hasLoop(name), forwarder),
    );
    const assembly = await run(compiler, ["-std=c++17", "-O2", ...flags, "-S", "-o", "-", path]);
    for (const [, name, body] of assembly
      .toString()
      .matchAll(/^count_(\w+):$([^]*?)\.cfi_endproc/gm)) {
      const step = steps.get(name!) ?? SIMD_UNITS[machine.unit].registerBytes;
      counts.push([name!, column, Math.round((mainLoopOf(body!).length * VALUES) / step)]);
    }
  }
  return counts;
}
