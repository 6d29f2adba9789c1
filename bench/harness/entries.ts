/** The contestants that convert arrays: ours and the peers. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { run } from "../../templates/golden/support/programs.ts";
import type { Entry } from "./contest.ts";
import { sidesOf, type Generated } from "./conversions.ts";
import * as tools from "./tools.ts";

const INSTALL = "`npm run bench -- --install` fetches it";
const AVX2_FLAGS = ["-O3", "-mavx2", "-mf16c"];

export function workerPath(file: string): string {
  return fileURLToPath(new URL(`../workers/${file}`, import.meta.url));
}

export function nodeCommand(script: string, args: string[], node = process.execPath): string[] {
  return [node, "--no-deprecation", "--import", import.meta.resolve("tsx"), script, ...args];
}

export function javascriptEntries({ folder }: Generated): Entry[] {
  const entry = (name: string, kind: string, about: string, node?: string): Entry => ({
    name,
    about,
    command: () => nodeCommand(workerPath("javascript.ts"), [kind, folder], node),
  });
  const recent = tools.recentNode();
  const onRecent = (name: string, kind: string, about: string): Entry =>
    recent
      ? entry(name, kind, `${about}, on Node ${recent.major}`, recent.path)
      : { name, about: `needs Node 24 or later; ${INSTALL}` };
  const float16 = tools.packageVersion("@petamoriken/float16");
  const three = `${tools.packageVersion("three")}, a loop over DataUtils; it truncates`;
  return [
    entry("JS copy", "copy", "`set` on the wider array"),
    entry("**TypeScript**", "array", "ordinary arrays in and out"),
    entry("**TypeScript, resident**", "resident", "arrays in a `WebAssembly.Memory`"),
    entry("**Plain JS**", "plain", "with WebAssembly taken away"),
    entry(
      "@petamoriken/float16",
      "float16",
      `${float16}, \`set\` and \`forEach\` of its Float16Array`,
    ),
    { ...entry("three.js", "three", three), differsOn: (task) => task === "f32_to_f16" },
    entry("**Scalar**", "scalar", "a loop over `f64ToF16`"),
    entry("f16round", "f16round", "a loop over that of @petamoriken/float16"),
    onRecent("**TypeScript, new Node**", "array", "ordinary arrays"),
    onRecent("**Plain JS, new Node**", "plain", "without WebAssembly"),
    onRecent("Float16Array", "native", "a loop over the engine's own"),
  ];
}

export function hostEntries({ folder, conversions }: Generated): Entry[] {
  const tasks = conversions.map((conversion) => {
    const { from, to } = sidesOf(conversion);
    return `TASK(${conversion.name}, ${from.storedBits}, ${to.storedBits})\n`;
  });
  writeFileSync(join(folder, "tasks.inc"), tasks.join(""));

  const version = tools.outputOf(tools.COMPILER, "-dumpversion");
  const hasAvx2 = tools.hasAvx2();
  let built = 0;
  const entry = (name: string, kind: string, flags: string[], includes: string[] = []): Entry => {
    if (!version) return { name, about: `needs ${tools.COMPILER}` };
    if (flags.includes("-mavx2") && !hasAvx2) return { name, about: "needs AVX2 and F16C" };
    const program = join(folder, `host${built++}`);
    const paths = [folder, ...includes].map((path) => `-I${path}`);
    const args = ["-std=c++17", ...flags, `-DTIME_${kind}`, ...paths, workerPath("host.cpp")];
    return {
      name,
      about: `${tools.COMPILER} ${version} \`${flags.join(" ")}\``,
      command: () => run(tools.COMPILER, [...args, "-o", program]).then(() => [program]),
    };
  };
  const headers = tools.cudaHeaders();
  return [
    entry("memcpy", "COPY", ["-O3"]),
    entry("**C++, AVX2**", "OURS", AVX2_FLAGS),
    entry("**C++, portable**", "OURS", ["-O3", "-mavx2", "-DNARROWCAST_PORTABLE"]),
    entry("**C++, portable, SSE2**", "OURS", ["-O2"]),
    entry("F16C", "F16C", AVX2_FLAGS),
    headers
      ? entry("NVIDIA's headers", "NVIDIA", ["-O3", ...(hasAvx2 ? ["-mavx2"] : [])], [headers])
      : { name: "NVIDIA's headers", about: `needs CUDA 12.8 or later; ${INSTALL}` },
  ];
}

export function pythonEntries(): Entry[] {
  const entry = (name: string, module: string, method: string): Entry => {
    const python = tools.pythonWith(module);
    if (!python) return { name, about: `needs Python with ${module}; ${INSTALL}` };
    const command = (): string[] => [python.path, workerPath("arrays.py"), module];
    return { name, about: `${python.version}, ${method}`, command };
  };
  const differsOn = (task: string): boolean => task.startsWith("f64");
  return [
    entry("numpy", "numpy", "`copyto`"),
    entry("ml_dtypes", "ml_dtypes", "`copyto`; a byte for each code"),
    { ...entry("PyTorch", "torch", "`copy_` on one thread; it rounds f64 twice"), differsOn },
  ];
}
