/** The ways in which a generated header is built and run. */
import { buildForHost } from "./builds.ts";
import { isOnPath } from "./programs.ts";

/** One way to run a program. */
export interface Setting {
  /** How many entries past a multiple of 16 bytes sources and destinations start. */
  readonly skews: readonly [source: number, destination: number];
  readonly env?: Readonly<Record<string, string>>;
  /** The command of an emulator, which is given the program. */
  readonly through?: readonly string[] | undefined;
}

export interface Machine {
  /** How NARROWCAST_SKIP names it. */
  readonly name: string;
  readonly title: string;
  /** Whether `_launch` functions take the place of those on host arrays. */
  readonly launches?: boolean;
  /** Whether floats are not in their default state, in which alone readers promise their bits. */
  readonly hasOddFloats?: boolean;
  /** Every check runs under each. */
  readonly settings: readonly Setting[];
  unavailable?(): string | undefined;
  /** Gives the path of the program. */
  build(folder: string, source: string): Promise<string>;
}

/** With these, only the loops that this processor would choose are compiled. */
export const FAST_FLAGS = ["-O2", ...(process.arch === "x64" ? ["-march=native"] : [])];

export const SANITIZER_FLAGS = ["-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

export function hostMachine(name: string, title: string, flags: readonly string[]): Machine {
  return {
    name,
    title,
    // The skew keeps SIMD code from counting on more alignment than the entries have.
    settings: [{ skews: [1, 1] }],
    build: (folder, source) => buildForHost(folder, source, flags),
  };
}

export const cudaHost = hostMachine("cuda", "CUDA header on the host", FAST_FLAGS);

export const sanitized = hostMachine("sanitizers", "CUDA header under sanitizers", SANITIZER_FLAGS);

export const nvcc = {
  name: "nvcc",
  unavailable: () => (isOnPath("nvcc") ? undefined : "nvcc is not on the PATH"),
};
