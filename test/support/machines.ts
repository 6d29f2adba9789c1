/** The machines that the project adds to those of the golden tests. */
import { fileURLToPath } from "node:url";
import { buildForHost } from "../../templates/golden/support/builds.ts";
import { hostMachine, SANITIZER_FLAGS } from "../../templates/golden/support/machines.ts";
import { isOnPath } from "../../templates/golden/support/programs.ts";
import { ampere, blackwell, hopper } from "../cuda/emulator/machine.ts";

export const ARM_COMPILER = "aarch64-linux-gnu-g++";

const including = (name) => ["-include", fileURLToPath(new URL(name, import.meta.url))];

export function onX86(machine, ...programs) {
  const missing = programs.find((program) => !isOnPath(program));
  const unavailable = () =>
    process.arch === "x64"
      ? missing && `${missing} is not on the PATH`
      : "the processor is not x86-64";
  return { ...machine, unavailable };
}

export const sanitizedX86 = onX86({
  ...hostMachine("sanitizers", "AVX2, SSE and portable loops under sanitizers", [
    ...SANITIZER_FLAGS,
    ...including("each-version.hpp"),
  ]),
  // Only without a skew does a read before the start meet the sanitizer's guard.
  settings: ["avx2", "sse", "portable"].flatMap((LOOPS) => [
    { skews: [0, 0], env: { LOOPS } },
    { skews: [1, 3], env: { LOOPS } },
  ]),
});

/** To nearest and flushing subnormals; down; up; toward zero and flushing. Arm's also give its default NaN, or its other f16. */
const MXCSR = ["0x9fc0", "0x3f80", "0x5f80", "0xffc0"];
const FPCR = ["0x1000000", "0x2800000", "0x4400000", "0x1c00000"];
const ODD_FLAGS = ["-ffast-math", ...including("float-state.hpp")];

function inStates(states, through) {
  return states.map((state) => ({ skews: [1, 1], env: { FLOAT_STATE: state }, through }));
}

function inOddFloatStates(title, settings, ...flags) {
  return {
    ...hostMachine("cuda", `${title} with -ffast-math, in other float states`, [
      ...flags,
      ...ODD_FLAGS,
    ]),
    hasOddFloats: true,
    settings,
  };
}

// This tuning also brings out how GCC 12 aligns the stack for AVX-512 processors.
export const fastMathAvx2 = onX86(
  inOddFloatStates("AVX2", inStates(MXCSR), "-O2", "-march=x86-64-v3", "-mtune=icelake-server"),
);
export const fastMathPortable = onX86(
  inOddFloatStates(
    "Portable C++",
    inStates(MXCSR),
    "-O3",
    "-march=x86-64-v3",
    "-DNARROWCAST_PORTABLE",
  ),
);

/** An instruction that the processor lacks ends the program. Nehalem has no AVX, and Conroe no SSE4.1. */
export const olderX86 = onX86(
  inOddFloatStates(
    "One -O2 build on this processor and on two older ones,",
    [
      ...inStates([MXCSR[1]]),
      ...inStates([MXCSR[0], MXCSR[2]], ["qemu-x86_64", "-cpu", "Nehalem"]),
      ...inStates([MXCSR[3]], ["qemu-x86_64", "-cpu", "Conroe"]),
    ],
    "-O2",
  ),
  "qemu-x86_64",
);

function onArm(machine, ...flags) {
  const build = (folder, source) =>
    buildForHost(folder, source, ["-O2", "-static", ...flags], ARM_COMPILER);
  return onX86({ name: "cuda", ...machine, build }, ARM_COMPILER, "qemu-aarch64");
}

/** The first Armv8 processor, which has none of the later extensions. */
const CORTEX = ["qemu-aarch64", "-cpu", "cortex-a53"];

export const arm = onArm({ title: "NEON", settings: [{ skews: [1, 1], through: CORTEX }] });
export const fastMathArm = onArm(inOddFloatStates("NEON", inStates(FPCR, CORTEX)), ...ODD_FLAGS);

export const OWN_MACHINES = [
  fastMathAvx2,
  fastMathPortable,
  olderX86,
  arm,
  ampere,
  hopper,
  blackwell,
];
