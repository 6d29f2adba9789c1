/** Makes a runner of what one kind of subject does in WGSL, and reaches the generated files there. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { compileShader, gpuDevice } from "./gpu.ts";
import type { Exports } from "./modules.ts";
import type { Backend, Files, Runner, Session, Suite } from "./suite.ts";

/** The generated WGSL with a test's own bindings and entry points. */
export function compileBeside(
  { folder, stem, wgslF16 }: Files,
  ...code: string[]
): Promise<GPUShaderModule> {
  const source = readFileSync(join(folder, "wgsl", `${stem}.wgsl`), "utf8");
  return compileShader([...(wgslF16 ? ["enable f16;"] : []), source, ...code].join("\n"));
}

/** The JavaScript, where no TypeScript was asked for. */
export function kernelsPath({ folder, stem }: Files): string {
  const path = join(folder, "webgpu", stem);
  return existsSync(`${path}.ts`) ? `${path}.ts` : `${path}.js`;
}

export function importKernels(files: Files): Promise<Exports> {
  return import(/* @vite-ignore */ kernelsPath(files));
}

/** A target with one backend is its own runner. */
export function wgslRunner<Subject, Opened extends Session<Subject>>(
  feature: Pick<Backend<Subject, Opened>, "covers" | "open">,
): Runner<Subject> & Backend<Subject, Opened> {
  const open = async (suite: Suite<Subject>): Promise<Opened> => {
    await gpuDevice(suite.wgslF16);
    return feature.open(suite);
  };
  const backend = { name: "wgsl", title: "WGSL", ...feature, open };
  return { ...backend, target: "wgsl", backends: () => [backend] };
}
