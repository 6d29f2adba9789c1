/** Finds the programs and headers that peers need, or says what is missing. */
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { cacheFolder } from "../../templates/golden/support/programs.ts";

const ENVIRONMENTS = {
  "bench-node": ["nodejs>=24"],
  "bench-python": ["python=3.12", "numpy", "ml_dtypes", "pytorch-cpu", "gguf"],
  cuda: ["cuda-nvcc", "cuda-version=13.0"],
  cutlass: ["cutlass=4.3.5"],
  ggml: ["llama.cpp=9222=cpu*"],
};

export const INSTALL = "`npm run bench -- --install` fetches it";
export const COMPILER = process.env["CXX"] ?? "g++";

export function installPeers(): void {
  for (const [name, packages] of Object.entries(ENVIRONMENTS)) {
    const prefix = join(cacheFolder(), name);
    if (existsSync(join(prefix, "conda-meta"))) continue;
    const create = ["create", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge"];
    execFileSync("micromamba", [...create, ...packages], { stdio: ["ignore", 2, 2] });
  }
}

/** What a command prints, if it can be run and succeeds. */
export function outputOf(program: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync(program, args, { encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** A Node that has Float16Array. */
export function recentNode(): { path: string; major: string } | undefined {
  for (const path of [process.execPath, join(cacheFolder(), "bench-node/bin/node")]) {
    const major = outputOf(path, "-p", "Float16Array && process.versions.node.split('.')[0]");
    if (major) return { path, major };
  }
  return undefined;
}

/** A Python that has the module, and the module's version. */
export function pythonWith(module: string): { path: string; version: string } | undefined {
  const script = `import importlib.metadata as m; print(m.version("${module}"))`;
  for (const path of [join(cacheFolder(), "bench-python/bin/python"), "python3"]) {
    const version = outputOf(path, "-c", script);
    if (version) return { path, version };
  }
  return undefined;
}

/** The folder of NVIDIA's headers, of a toolkit new enough to have fp4. */
export function cudaHeaders(): string | undefined {
  const roots = [process.env["CUDA_HOME"] ?? "/usr/local/cuda", join(cacheFolder(), "cuda")];
  return roots
    .flatMap((root) => [join(root, "include"), join(root, "targets/x86_64-linux/include")])
    .find((folder) => existsSync(join(folder, "cuda_fp4.h")));
}

export function cutlassHeaders(): string | undefined {
  const folder = join(cacheFolder(), "cutlass/include");
  return existsSync(join(folder, "cutlass/half.h")) ? folder : undefined;
}

/** The folder that has ggml's `include` and `lib`, and the name of its build. */
export function ggml(): { root: string; version: string } | undefined {
  const root = join(cacheFolder(), "ggml");
  if (!existsSync(join(root, "include/ggml.h"))) return undefined;
  const record = readdirSync(join(root, "conda-meta")).find((file) => file.startsWith("llama.cpp"));
  return { root, version: basename(record!, ".json") };
}

export function hasAvx2(): boolean {
  const macros = outputOf(COMPILER, "-march=native", "-dM", "-E", "-x", "c++", "/dev/null") ?? "";
  return macros.includes("__AVX2__") && macros.includes("__F16C__");
}

export function packageVersion(name: string): string {
  const manifest = new URL(`../../node_modules/${name}/package.json`, import.meta.url);
  return (JSON.parse(readFileSync(manifest, "utf8")) as { version: string }).version;
}
