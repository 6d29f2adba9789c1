/** The C++ contestants: ours in each build, and the peers. */
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../templates/golden/support/programs.ts";
import type { Entry } from "./contest.ts";
import type { Generated } from "./conversions.ts";
import { workerPath } from "./entries.ts";
import * as tools from "./tools.ts";

export interface HostCode {
  readonly headers: readonly string[];
  /** By task, a call in terms of `src`, `dst`, `count` and the `At` of workers/host.cpp. */
  readonly calls: readonly (readonly [task: string, call: string])[];
}

export function arrayCall(task: string, ...more: string[]): [string, string] {
  return [task, `${task}_array(${["At{src}", "At{dst}", "count", ...more].join(", ")})`];
}

export function arrayCode({ folder, conversions }: Generated): HostCode {
  const calls = conversions.map(({ name }) => arrayCall(name));
  return { headers: [join(folder, "cuda/timed.cuh")], calls };
}

/** `paths` are the flags that find headers and libraries. */
function built(
  folder: string,
  name: string,
  kind: string,
  flags: string,
  paths: readonly string[] = [],
): Entry {
  const version = tools.outputOf(tools.COMPILER, "-dumpversion");
  if (!version) return { name, about: `needs ${tools.COMPILER}` };
  if (flags.includes("-mavx2") && !tools.hasAvx2()) return { name, about: "needs AVX2 and F16C" };
  if (flags.includes("NO_AVX2") && process.arch !== "x64") return { name, about: "needs x86" };
  const command = async (): Promise<string[]> => {
    const program = join(mkdtempSync(join(folder, "host-")), "contestant");
    const args = ["-std=c++17", ...flags.split(" "), `-DTIME_${kind}`, workerPath("host.cpp")];
    await run(tools.COMPILER, [...args, ...paths, "-o", program]);
    return [program];
  };
  return { name, about: `${tools.COMPILER} ${version} \`${flags}\``, command };
}

export function ourBuilds(folder: string, { headers, calls }: HostCode): Entry[] {
  const lines = [
    ...headers.map((header) => `#include "${header}"`),
    "const std::map<std::string, Task> tasks = {",
    ...calls.map(([task, call]) => `TASK(${task}, ${call})`),
    "};\n",
  ];
  writeFileSync(join(folder, "tasks.inc"), lines.join("\n"));
  return Object.entries({
    "**C++**": "-O2",
    "**C++, SSE**": "-O2 -DNARROWCAST_NO_AVX2",
    "**C++, portable**": "-O2 -DNARROWCAST_PORTABLE",
    "**C++, native**": "-O3 -march=native",
  }).map(([name, flags]) => built(folder, name, "OURS", flags, [`-I${folder}`]));
}

export function memcpyEntry(folder: string): Entry {
  return built(folder, "memcpy", "COPY", "-O3");
}

export function arrayPeers(folder: string): Entry[] {
  const [name, headers] = ["NVIDIA's headers", tools.cudaHeaders()];
  return [
    built(folder, "F16C", "F16C", "-O3 -mavx2 -mf16c"),
    headers
      ? built(folder, name, "NVIDIA", tools.hasAvx2() ? "-O3 -mavx2" : "-O3", [`-I${headers}`])
      : { name, about: `needs CUDA 12.8 or later; ${tools.INSTALL}` },
  ];
}

export function ggmlEntry(folder: string): Entry {
  const found = tools.ggml();
  if (!found) return { name: "ggml", about: `needs llama.cpp; ${tools.INSTALL}` };
  const [include, lib] = [join(found.root, "include"), join(found.root, "lib")];
  const paths = [`-I${include}`, `-L${lib}`, `-Wl,-rpath,${lib}`, "-lggml-base"];
  const entry = built(folder, "ggml", "GGML", "-O2", paths);
  const about = `conda-forge's ${found.version}, \`to_float\` and \`ggml_quantize_chunk\``;
  return entry.command ? { ...entry, about } : entry;
}
