/** Runs a header's device code on the processor, under the sanitizers: kernels, inline PTX and all. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildForHost } from "../../../templates/golden/support/builds.ts";
import { SANITIZER_FLAGS } from "../../../templates/golden/support/machines.ts";
import { needing, nvidiaIncludes } from "../../../tools/cuda/toolkit.ts";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** Aligned and skewed arrays take different paths, and only a small grid strides. */
const SETTINGS = [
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
    .replace(/\basm(?: volatile)?\(((?:"[^"]*"|[^";])*)\);/g, call)
    .replace(
      /__shared__ ([^;]+?) (\w+)((?:\[.*\])?);/g,
      "static auto& $2 = emulator::shared<$1$3>();",
    )
    .replace(/(?<=cudaLaunchKernel\(\s*)reinterpret_cast<const void\*>/g, "");
}

let objects;

async function buildObjects() {
  const flags = ["-O2", "-frounding-math", "-U_FORTIFY_SOURCE", ...nvidiaIncludes(), "-c"];
  const paths = [];
  for (const name of ["threads.cpp", "assembly.cpp", "instructions.cpp"]) {
    paths.push(await buildForHost(".", `#include "${here(name)}"\n`, flags));
  }
  return paths;
}

/** `target` is a value of `__CUDA_ARCH__`. */
export function emulated(title, target) {
  return {
    ...needing(),
    title: `CUDA kernels emulated for ${title}`,
    launches: true,
    settings: SETTINGS,
    async build(folder, source) {
      const header = (_, name) => readFileSync(join(folder, "cuda", name), "utf8");
      const whole = forHostCompiler(source.replace(/^#include "(.+\.cuh)"$/gm, header));
      return buildForHost(folder, `#include "${here("runtime.hpp")}"\n${whole}`, [
        ...SANITIZER_FLAGS,
        `-DTARGET=${target}`,
        ...(await (objects ??= buildObjects())),
      ]);
    },
  };
}

export const ampere = emulated("sm_80", 800);
export const hopper = emulated("sm_90", 900);
export const blackwell = emulated("sm_100a", 1000);
