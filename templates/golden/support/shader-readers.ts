/** Runs a format's WGSL reader, as the WebGPU file gives it. */
import { compileShader, dispatch } from "./gpu.ts";
import { symbol } from "./modules.ts";
import { readerName, RUN, runsIn, verifyShaderReader, type Rows } from "./readers.ts";
import { importKernels } from "./shaders.ts";
import type { StoredCase } from "./stored.ts";
import type { Files, Named } from "./suite.ts";

/** `place` is what the reader takes before any tensor scale, from `golden_row` and `golden_run`. */
export async function checkShaderReader(
  files: Files,
  format: Named & { readonly keys: readonly string[] },
  trial: StoredCase,
  rows: Rows,
  place: string,
): Promise<void> {
  const runs = runsIn(rows);
  if (runs === 0) return;
  const variables = format.keys.map((_, at) => `golden_tensor${at}`);
  const textOf = (await importKernels(files))[symbol(format, "_readerWgsl")]!;
  const named = Object.fromEntries(format.keys.map((key, at) => [key, variables[at]]));
  const scale = trial.tensorScale === undefined ? "" : `, ${Math.fround(trial.tensorScale)}f`;
  const inWords = trial.stored.map((bytes) => Buffer.concat([bytes], (bytes.length + 3) & ~3));

  for (const isF16 of files.wgslF16 ? [false, true] : [false]) {
    const label = readerName(files.wgslPrefix + format.name, isF16 ? "f16" : "f32");
    const module = await compileShader(`${isF16 ? "enable f16;" : ""}
${textOf(named, { f16: isF16 })}
${variables.map((name, at) => `@group(0) @binding(${at}) var<storage, read> ${name}: array<u32>;`).join("\n")}
@group(0) @binding(${variables.length}) var<storage, read_write> golden_dst: array<vec4<f32>>;

@compute @workgroup_size(1)
fn golden_read(@builtin(global_invocation_id) golden_id: vec3<u32>) {
  ${variables.map((name) => `_ = &${name};`).join(" ")}
  let golden_row = golden_id.x / ${runs}u;
  let golden_run = golden_id.x % ${runs}u;
  var golden_values = ${label}(${place}${scale});
  for (var i = 0u; i < 8u; i++) { golden_dst[8u * golden_id.x + i] = vec4<f32>(golden_values[i]); }
}`);
    const count = rows.count * runs;
    const output = await dispatch({ module }, inWords, 4 * RUN * count, count);
    verifyShaderReader(label, trial, rows, new Float32Array(output.buffer), isF16);
  }
}
