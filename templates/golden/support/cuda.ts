/** Runs the generated CUDA header on the host, and compiles it for the device. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { arrayBatches } from "./batches.ts";
import { callTrial } from "./calls.ts";
import { cudaCalls, deviceProgram, hostProgram, hostSymbols } from "./cpp.ts";
import { arrayLayout } from "./layout.ts";
import { isOnPath, run } from "./programs.ts";
import { noise } from "./random.ts";
import type { Backend, Subject, Suite } from "./suite.ts";
import { inputBytes, outputLength, verify, type Trial } from "./trial.ts";

/** What a user who wants speed would pass, so that guarded SIMD paths run too. */
export const FAST_FLAGS = ["-O2", ...(process.arch === "x64" ? ["-march=native"] : [])];

export const SANITIZER_FLAGS = ["-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

export const cudaHost = hostBackend("cuda", "CUDA header on the host", FAST_FLAGS);

export const sanitized = hostBackend("sanitizers", "CUDA header under sanitizers", SANITIZER_FLAGS);

export const nvcc = {
  name: "nvcc",
  unavailable: () => (isOnPath("nvcc") ? undefined : "nvcc is not on the PATH"),
  compile: (suite: Suite): Promise<void> => compileForDevice(suite.folder, deviceProgram(suite)),
};

export async function compileForDevice(folder: string, source: string): Promise<void> {
  const flags = ["-std=c++17", "-c", "-I", join(folder, "cuda")];
  (await build("nvcc", flags, "device.cu", source)).remove();
}

export interface Built {
  readonly path: string;
  remove(): void;
}

export async function buildForHost(source: string, flags: readonly string[]): Promise<Built> {
  const [compiler = "g++", ...ownFlags] = process.env["CXX"]?.match(/\S+/g) ?? [];
  try {
    return await build(compiler, [...ownFlags, "-std=c++17", ...flags], "host.cpp", source);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    throw new Error(
      `CUDA tests need a C++ compiler, and ${compiler} is missing. Install g++ or set CXX. ` +
        "To leave CUDA out, set NARROWCAST_SKIP=cuda,sanitizers,nvcc.",
      { cause: error },
    );
  }
}

async function build(
  compiler: string,
  flags: readonly string[],
  file: string,
  source: string,
): Promise<Built> {
  const folder = mkdtempSync(join(tmpdir(), "narrowcast-"));
  const path = join(folder, "program");
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  try {
    writeFileSync(join(folder, file), source);
    await run(compiler, [...flags, join(folder, file), "-o", path]);
    return { path, remove };
  } catch (error) {
    remove();
    throw error;
  }
}

interface Job {
  readonly trial: Trial;
  /** Calls of a scalar or vector function, or elements of an array. */
  readonly count: number;
  readonly seed?: number;
  readonly startIndex?: number;
}

export function hostBackend(name: string, title: string, flags: readonly string[]): Backend {
  return {
    name,
    title,
    async open(suite) {
      const include = ["-I", join(suite.folder, "cuda")];
      const program = await buildForHost(hostProgram(suite), [...flags, ...include]);
      const symbols = hostSymbols(suite);
      return {
        async check(subject) {
          const jobs = jobsOf(subject);
          const input = Buffer.concat(jobs.flatMap((job) => serialise(job, symbols)));
          const output = await run(program.path, [], { input });
          let offset = 0;
          for (const { trial } of jobs) {
            verify(trial, output.subarray(offset, (offset += outputLength(trial))));
          }
        },
        close: program.remove,
      };
    },
  };
}

function jobsOf(subject: Subject): Job[] {
  const cases = subject.cases();
  const calls = cudaCalls(subject).map((call) => {
    const trial = callTrial(subject, cases, call);
    return { trial, count: trial.batch.inputs.length / (call.width ?? 1) };
  });
  const [from, to] = [arrayLayout(subject.from), arrayLayout(subject.to)];
  const arrays = arrayBatches(subject, cases).map((batch) => ({
    trial: { subject, label: `${subject.name}_array`, batch, from, to },
    count: batch.inputs.length,
    seed: batch.seed,
    startIndex: batch.startIndex,
  }));
  return [...calls, ...arrays];
}

function serialise(job: Job, symbols: readonly string[]): Uint8Array[] {
  const { trial, count, seed = 0, startIndex = 0 } = job;
  const randoms = new Uint8Array(trial.batch.randoms.buffer);
  const buffers = [inputBytes(trial), randoms, noise(outputLength(trial))];
  const sizes = buffers.map((buffer) => buffer.length);
  const header = [symbols.indexOf(trial.label), count, seed, startIndex, ...sizes];
  return [new Uint8Array(BigUint64Array.from(header, BigInt).buffer), ...buffers];
}
