/** NVIDIA's tools. Those that do not come with nvcc are also looked for in the cache folder. */
import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { nvcc, type Machine } from "../../templates/golden/support/machines.ts";
import { cacheFolder, isOnPath, run } from "../../templates/golden/support/programs.ts";

export const ARCHITECTURES = ["75", "80", "89", "90", "100", "100a", "120a"];

process.env["PATH"] += delimiter + join(cacheFolder(), "cuda", "bin");

/** For `describeBackend`. NARROWCAST_SKIP=nvcc leaves these tests out too. */
export function needing(...programs: string[]): Pick<Machine, "name" | "unavailable"> {
  const missing = ["nvcc", ...programs].find((program) => !isOnPath(program));
  return { name: nvcc.name, unavailable: () => missing && `${missing} is not on the PATH` };
}

/** The flags that let a host compiler find NVIDIA's headers. */
export function nvidiaIncludes(): string[] {
  const { stderr } = spawnSync("nvcc", ["--dryrun", "-E", "any.cu"], { encoding: "utf8" });
  const quoted = stderr
    .match(/INCLUDES=.*/g)!
    .join()
    .matchAll(/"(?:-I|-isystem" ")([^"]+)"/g);
  return [...quoted].flatMap(([, folder]) => ["-isystem", folder!]);
}

/** Any warning fails, and so does any use of local memory. */
export function nvccFlags(architecture: string): string[] {
  return [
    ...["-std=c++17", "-Werror", "all-warnings", "-Xptxas", "-warn-lmem-usage,-warn-spills"],
    ...["-gencode", `arch=compute_${architecture},code=sm_${architecture}`],
  ];
}

/** Builds a program that compiles one file with NVRTC: `program FILE OPTION...`. */
export async function buildNvrtc(path: string): Promise<void> {
  const prefix = join(cacheFolder(), "cuda");
  const target = join(prefix, "targets", process.arch === "x64" ? "x86_64-linux" : "sbsa-linux");
  const search = ["-I", join(target, "include"), "-L", join(target, "lib")];
  const source = fileURLToPath(new URL("nvrtc.cpp", import.meta.url));
  await run("nvcc", [
    source,
    ...search,
    "-Xlinker",
    `-rpath=${join(target, "lib")}`,
    "-lnvrtc",
    "-o",
    path,
  ]);
}

/** The instructions of each kernel in a source file, without the padding after them. */
export async function sassOf(
  path: string,
  architecture: string,
  flags: readonly string[] = [],
): Promise<Map<string, string[]>> {
  const cubin = `${path}.${architecture}.cubin`;
  await run("nvcc", [...nvccFlags(architecture), ...flags, "-cubin", path, "-o", cubin]);
  const listing = (await run("cuobjdump", ["-sass", cubin])).toString();
  const kernels = listing.split("Function : ").slice(1);
  return new Map(
    kernels.map((text) => {
      const lines = [...text.matchAll(/\/\*[0-9a-f]{4,}\*\/\s+(.+?)\s*;/g)].map(
        ([, line]) => line!,
      );
      return [text.match(/^\w+/)![0], lines.filter((line) => line !== "NOP").slice(0, -1)];
    }),
  );
}
