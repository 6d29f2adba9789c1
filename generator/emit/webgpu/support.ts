/** The names that a WebGPU file and its shaders declare whatever their kernels are. */
import { named, type Feature } from "../feature.ts";
import { supportNames } from "../typescript/support.ts";
import { shaderNames } from "./kernel.ts";

const SHADER_NAMES = ["Span", "Job", "this_job", "random_word", "run_kernel"];

export const webgpuSupport: Feature = {
  names() {
    // These are checked among WGSL's names. Each that a spec adds here has a capital, so a
    // lower-case helper could only meet a WGSL function, which lies in a string.
    const helpers = [...supportNames(), ...supportNames("webgpu/support")];
    return named("file", [
      ...helpers.filter((name) => /[A-Z]/.test(name)),
      ...SHADER_NAMES,
      ...shaderNames(["src"], ["dst"]),
    ]);
  },
  pieces: () => [],
};
