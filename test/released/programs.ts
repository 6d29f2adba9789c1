/** Builds and runs a release's programs against the output in `<project>/out`. */
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildForHost } from "../../templates/golden/support/builds.ts";
import { compileShader, dispatch, gpuDevice } from "../../templates/golden/support/gpu.ts";
import { FAST_FLAGS } from "../../templates/golden/support/machines.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { hopper } from "../cuda/emulator/machine.ts";

const WGSL_RESULTS = 10;

const read = (...parts) => readFileSync(join(...parts), "utf8");
const printed = async (path) => (await run(await path, [])).toString().trim().split("\n");

function importMain(record, project) {
  cpSync(join(record, "programs/main.ts"), join(project, "main.ts"));
  return import(/* @vite-ignore */ join(project, "main.ts"));
}

/** Each has the backend that it needs, and gives results that JSON can hold. */
export const PROGRAMS = {
  TypeScript: [
    { name: "js" },
    async (record, project) => (await importMain(record, project)).onHost(),
  ],
  WebGPU: [
    { name: "wgsl" },
    async (record, project) => (await importMain(record, project)).onGpu(await gpuDevice()),
  ],
  WGSL: [
    { name: "wgsl" },
    async (record, project) => {
      const folder = join(project, "out/wgsl");
      const texts = readdirSync(folder).map((name) => read(folder, name));
      const module = await compileShader([...texts, read(record, "programs/main.wgsl")].join("\n"));
      const bytes = await dispatch({ module, entryPoint: "main" }, [], 4 * WGSL_RESULTS, 1);
      return [...new Uint32Array(bytes.buffer)];
    },
  ],
  "C++": [
    { name: "cuda" },
    (record, project) =>
      printed(buildForHost(join(project, "out"), read(record, "programs/main.cpp"), FAST_FLAGS)),
  ],
  CUDA: [
    hopper,
    (record, project) =>
      printed(hopper.build(join(project, "out"), read(record, "programs/main.cpp"))),
  ],
};
