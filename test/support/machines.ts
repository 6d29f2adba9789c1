/** The machines that the project adds to those of the golden tests. */
import { fileURLToPath } from "node:url";
import { hostMachine, SANITIZER_FLAGS } from "../../templates/golden/support/machines.ts";
import { ampere, blackwell, hopper } from "../cuda/emulator/machine.ts";

export function onX86(machine) {
  const unavailable = () => (process.arch === "x64" ? undefined : "the processor is not x86-64");
  return { ...machine, unavailable };
}

function sanitizedWith(title, ...flags) {
  const machine = hostMachine("sanitizers", `${title} under sanitizers`, [
    ...SANITIZER_FLAGS,
    ...flags,
  ]);
  // Only without a skew does a read before the start meet the sanitizer's guard.
  return onX86({ ...machine, settings: [{ skews: [0, 0] }, { skews: [1, 3] }] });
}

export const sanitizedAvx2 = sanitizedWith("AVX2 without F16C", "-mavx2");
export const sanitizedF16c = sanitizedWith("AVX2 with F16C", "-mavx2", "-mf16c");

/** Values of MXCSR: to nearest and flushing subnormals; down; up; toward zero and flushing. */
const FLOAT_STATES = ["0x9fc0", "0x3f80", "0x5f80", "0xffc0"];
const FLOAT_STATE_HEADER = fileURLToPath(new URL("float-state.hpp", import.meta.url));

function inOddFloatStates(title, ...flags) {
  const all = [...flags, "-ffast-math", "-include", FLOAT_STATE_HEADER];
  return onX86({
    ...hostMachine("cuda", `${title} with -ffast-math, in other float states`, all),
    hasOddFloats: true,
    settings: FLOAT_STATES.map((state) => ({ skews: [1, 1], env: { FLOAT_STATE: state } })),
  });
}

// This tuning also brings out how GCC 12 aligns the stack for AVX-512 processors.
export const fastMathAvx2 = inOddFloatStates(
  "AVX2",
  "-O2",
  "-march=x86-64-v3",
  "-mtune=icelake-server",
);
export const fastMathPortable = inOddFloatStates("Portable C++", "-O3");

export const OWN_MACHINES = [
  sanitizedF16c,
  fastMathAvx2,
  fastMathPortable,
  ampere,
  hopper,
  blackwell,
];
