/** Compiles for AMD's devices. Nothing here runs on one. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Machine } from "../../templates/golden/support/machines.ts";
import { isOnPath, run } from "../../templates/golden/support/programs.ts";

/** For `describeBackend`. NARROWCAST_SKIP=nvcc leaves these tests out too. */
export const hipcc: Pick<Machine, "name" | "unavailable"> = {
  name: "nvcc",
  unavailable: () => (isOnPath("hipcc") ? undefined : "hipcc is not on the PATH"),
};

/** With wavefronts of 64 lanes, and of 32. */
export const AMD_TARGETS = ["gfx90a", "gfx1030"];

const WARNINGS = "-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wundef -Werror";

/**
 * Gives the compiler's output: by default an object, with the host's half and each target's machine code.
 * Headers are looked for in the `cuda` of an output `folder`. Any warning fails.
 */
export async function compileWithHip(
  folder: string,
  source: string,
  flags: readonly string[] = [],
  targets: readonly string[] = AMD_TARGETS,
): Promise<Buffer> {
  const cwd = mkdtempSync(join(tmpdir(), "narrowcast-"));
  try {
    writeFileSync(join(cwd, "source.hip"), source);
    const args = [
      ...["-std=c++17", ...WARNINGS.split(" "), "-I", join(folder, "cuda")],
      ...targets.map((target) => `--offload-arch=${target}`),
      ...["-c", "source.hip", "-o", "output", ...flags],
    ];
    await run("hipcc", args, { cwd });
    return readFileSync(join(cwd, "output"));
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** What hipify does to a project's own code. */
export function hipified(cuda: string): string {
  return cuda.replace(/\bcuda(?=[A-Z])/g, "hip").replace(/\b__CUDACC__\b/g, "__HIPCC__");
}

const DEFINITION =
  /^(?:template <(.*)>\s)?(?:inline )?(NARROWCAST_INLINE|cudaError_t|void|float|bool)\s[^(;]*?(\w+)\(([^)]*)\) \{/gm;

/**
 * A kernel for each public function of a header that a device can call, and a host function for each other one, in
 * each of `formats`. It leaves out the overloads for a vendor's types, and the number types.
 */
export function usesOf(header: string, formats = ["f32", "f16", "bf16"]): string {
  const exported = new Set(header.slice(header.indexOf("::exports {")).match(/(?<=own::)\w+/g));
  const own = /(?<=^namespace )\S+::own\b/m.exec(header)![0];
  const uses = [...header.matchAll(DEFINITION)].flatMap(([, head = "", kind, name, list]) => {
    if (!exported.has(name!) || /\b(__half|__nv_|Src\b)/.test(list!)) return [];
    const parameters = hipified(list!.replace(/ =\s[^,]+/g, "").replace("value_vec", `${own}::$&`));
    const args = parameters.replace(/<[^>]*>/g, "").match(/\w+(?=,|$)/g) ?? [];
    const takesFormat = head.includes("Format");
    const call = `narrowcast::${name}${takesFormat ? "<Format>" : ""}(${args.join(", ")})`;
    const use =
      kind !== "NARROWCAST_INLINE"
        ? `${hipified(kind!)} use_${name}(${parameters}) { return ${call}; }`
        : `__global__ void use_${name}(${["void* kept", parameters].filter(Boolean).join(", ")}) { *static_cast<decltype(${call})*>(kept) = ${call}; }`;
    return takesFormat
      ? formats.map((format) =>
          use.replace("use_", `use_${format}_`).replace(/\bFormat\b/g, `value_format::${format}`),
        )
      : [use];
  });
  return `using namespace narrowcast;\n${uses.join("\n")}\n`;
}
