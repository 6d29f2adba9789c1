/** Runs a header's device code on the processor, under the sanitizers: kernels, inline PTX and all. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildForHost } from "../../../templates/golden/support/builds.ts";
import {
  SANITIZER_FLAGS,
  type Machine,
  type Setting,
} from "../../../templates/golden/support/machines.ts";
import { needing, nvidiaIncludes } from "../../../tools/cuda/toolkit.ts";
import { hipified } from "../hip.ts";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** Aligned and skewed arrays take different paths, and only a small grid strides. */
const SETTINGS: readonly Setting[] = [
  { skews: [0, 0], env: { EMULATOR_BLOCKS: "1" } },
  { skews: [0, 0], env: { EMULATOR_BLOCKS: "3", EMULATOR_BACKWARDS: "1" } },
  { skews: [1, 0], env: {} },
  { skews: [2, 3], env: { EMULATOR_BLOCKS: "2", EMULATOR_BACKWARDS: "1" } },
];

/** The things in a header that no macro can stand in for. */
export function forHostCompiler(cuda) {
  const call = (_, text) =>
    `PTX(${text.replace(/[:,]\s*("[=+]?[hrlfd]")\(/g, ", emulator::operand($1, ")});`;
  return cuda
    .replaceAll("#include <hip/hip_runtime.h>", "")
    .replace(/\basm(?: volatile)?\(((?:"[^"]*"|[^";])*)\);/g, call)
    .replace(
      /__shared__ ([^;]+?) (\w+)((?:\[.*\])?);/g,
      "static auto& $2 = emulator::shared<$1$3>();",
    )
    .replace(/(?<=cudaLaunchKernel\(\s*)reinterpret_cast<const void\*>/g, "");
}

function buildObject(name: string, ...flags: string[]): Promise<string> {
  const usual = ["-O2", "-frounding-math", "-U_FORTIFY_SOURCE", "-c"];
  return buildForHost(".", `#include "${here(name)}"\n`, [...usual, ...flags]);
}

let threads: Promise<string> | undefined;
let player: Promise<string[]> | undefined;

/** What parses and plays PTX. */
async function buildPlayer(): Promise<string[]> {
  const flags = nvidiaIncludes();
  return [
    await buildObject("assembly.cpp", ...flags),
    await buildObject("instructions.cpp", ...flags),
  ];
}

async function buildEmulated(folder: string, source: string, flags: string[]): Promise<string> {
  const header = (_, name) => readFileSync(join(folder, "cuda", name), "utf8");
  const whole = forHostCompiler(source.replace(/^#include "(.+\.cuh)"$/gm, header));
  return buildForHost(folder, `#include "${here("runtime.hpp")}"\n${whole}`, [
    ...SANITIZER_FLAGS,
    ...flags,
    await (threads ??= buildObject("threads.cpp")),
  ]);
}

/** `target` is a value of `__CUDA_ARCH__`. */
export function emulated(title, target) {
  return {
    ...needing(),
    title: `CUDA kernels emulated for ${title}`,
    launches: true,
    settings: SETTINGS,
    build: async (folder, source) =>
      buildEmulated(folder, source, [`-DTARGET=${target}`, ...(await (player ??= buildPlayer()))]),
  };
}

/** Runs what HIP compiles for a device. Each of `sizes` is a count of lanes in a wavefront. */
export function emulatedHip(...sizes: number[]): Machine {
  return {
    name: "sanitizers",
    title: `HIP kernels emulated with wavefronts of ${sizes.join(" and ")}`,
    launches: true,
    settings: sizes.flatMap((size) =>
      SETTINGS.map(({ skews, env }) => ({ skews, env: { ...env, EMULATOR_LANES: `${size}` } })),
    ),
    build: (folder, source) => buildEmulated(folder, hipified(source), ["-D__HIP__"]),
  };
}

export const ampere = emulated("sm_80", 800);
export const hopper = emulated("sm_90", 900);
export const blackwell = emulated("sm_100a", 1000);
