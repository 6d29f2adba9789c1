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

/** Each kernel's instructions in a source file, by their addresses, without the padding after them. */
async function listingsOf(
  path: string,
  architecture: string,
  flags: readonly string[],
): Promise<[name: string, lines: [address: number, text: string][]][]> {
  const cubin = `${path}.${architecture}.cubin`;
  await run("nvcc", [...nvccFlags(architecture), ...flags, "-cubin", path, "-o", cubin]);
  const listing = (await run("cuobjdump", ["-sass", cubin])).toString();
  return listing
    .split("Function : ")
    .slice(1)
    .map((text) => {
      const lines = [...text.matchAll(/\/\*([0-9a-f]{4,})\*\/\s+(.+?)\s*;/g)]
        .map(([, address, line]): [number, string] => [parseInt(address!, 16), line!])
        .filter(([, line]) => line !== "NOP");
      return [text.match(/^\w+/)![0], lines.slice(0, -1)];
    });
}

export async function sassOf(
  path: string,
  architecture: string,
  flags: readonly string[] = [],
): Promise<Map<string, string[]>> {
  const listings = await listingsOf(path, architecture, flags);
  return new Map(listings.map(([name, lines]) => [name, lines.map(([, text]) => text)]));
}

/** What is left of a kernel without its subroutines, and without the stretches that are skipped unless they call one. */
export function usualPath(lines: readonly (readonly [address: number, text: string])[]): string[] {
  const path: string[] = [];
  let resumesAt = 0;
  for (const [address, text] of lines) {
    if (address < resumesAt) continue;
    path.push(text);
    if (text === "EXIT") break;
    const target = Number(/^@\S+ BRA (?:\S+, )?(0x\w+)$/.exec(text)?.[1]);
    const skipped = lines.filter(([each]) => each > address && each < target);
    const hasOnlyACall = skipped.filter(([, line]) => /\b(CALL|BRA|EXIT)\b/.test(line));
    if (hasOnlyACall.length === 1 && /CALL/.test(hasOnlyACall[0]![1])) resumesAt = target;
  }
  return path;
}

export async function usualPathsOf(
  path: string,
  architecture: string,
): Promise<Map<string, string[]>> {
  const listings = await listingsOf(path, architecture, []);
  return new Map(listings.map(([name, lines]) => [name, usualPath(lines)]));
}
