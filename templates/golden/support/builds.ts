/** Compiles C++ and CUDA. Host programs are kept in the cache folder, by what went into them. */
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cacheFolder, run } from "./programs.ts";

/** A build that has lain unused this long is removed. */
const KEPT_MS = 7 * 24 * 3600 * 1000;

export async function compileForDevice(folder: string, source: string): Promise<void> {
  await withSource(tmpdir(), "device.cu", source, (file) =>
    run("nvcc", ["-std=c++17", "-c", "-I", join(folder, "cuda"), file, "-o", `${file}.o`]),
  );
}

/** Gives the path of the program. Headers are looked for in the `cuda` of an output `folder`. */
export async function buildForHost(
  folder: string,
  source: string,
  flags: readonly string[],
  command = process.env["CXX"],
): Promise<string> {
  const [compiler = "g++", ...ownFlags] = command?.match(/\S+/g) ?? [];
  try {
    return await buildOnce(compiler, [...ownFlags, "-std=c++17", ...flags], folder, source);
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code !== "ENOENT" || syscall !== undefined) throw error;
    throw new Error(
      `CUDA tests need a C++ compiler, and ${compiler} is missing. Install g++ or set CXX. ` +
        "To leave CUDA out, set NARROWCAST_SKIP=cuda,sanitizers,nvcc.",
      { cause: error },
    );
  }
}

function buildOnce(
  compiler: string,
  flags: readonly string[],
  folder: string,
  source: string,
): Promise<string> {
  const builds = join(cacheFolder(), "builds");
  return withSource(builds, "host.cpp", source, async (file) => {
    const compile = (...args: string[]): Promise<Buffer> =>
      run(compiler, ["-I", join(folder, "cuda"), file, ...flags, ...args]);
    // With its macros, the preprocessed text tells the compiler's version and -march=native too.
    const text = await compile("-E", "-P", "-dD", "-w");
    const hash = createHash("sha256").update(JSON.stringify([compiler, flags]));
    const path = join(builds, hash.update(text).digest("hex"));
    if (!fs.existsSync(path)) {
      await compile("-o", `${file}.out`);
      // Test files run side by side; a rename shows them the whole program or none of it.
      fs.renameSync(`${file}.out`, path);
      removeUnused(builds);
    }
    fs.utimesSync(path, new Date(), new Date());
    return path;
  });
}

async function withSource<Result>(
  parent: string,
  name: string,
  source: string,
  action: (file: string) => Promise<Result>,
): Promise<Result> {
  fs.mkdirSync(parent, { recursive: true });
  const folder = fs.mkdtempSync(join(parent, "narrowcast-"));
  try {
    fs.writeFileSync(join(folder, name), source);
    return await action(join(folder, name));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

function removeUnused(builds: string): void {
  for (const name of fs.readdirSync(builds)) {
    const path = join(builds, name);
    const usedAt = fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (usedAt < Date.now() - KEPT_MS) fs.rmSync(path, { recursive: true, force: true });
  }
}
