/** Runs a bucket of inputs through the generated code of each backend. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Target } from "../../generator/model/spec.ts";
import { buildForHost } from "../../templates/golden/support/builds.ts";
import type { Conversion } from "../../templates/golden/support/conversions/subject.ts";
import { compileShader, dispatch } from "../../templates/golden/support/gpu.ts";
import { C_TYPES } from "../../templates/golden/support/jobs.ts";
import { FAST_FLAGS } from "../../templates/golden/support/machines.ts";
import { entriesOf, importFresh, symbol } from "../../templates/golden/support/modules.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { withWebAssembly } from "../../templates/golden/support/webassembly.ts";
import {
  accumulateSource,
  BUCKET_SIZE,
  CHUNK_SIZE,
  digestInChunks,
  inputsFrom,
  inputsIn,
} from "./digest.ts";
import type { Digest } from "./digest.ts";

export interface Generated {
  readonly folder: string;
  readonly stem: string;
  readonly conversion: Conversion;
}

export interface Sweeper {
  digest(bucket: number): Promise<Digest>;
  close?(): void;
}

interface SweepBackend {
  readonly target: Target;
  open(generated: Generated): Promise<Sweeper>;
}

export const SWEEP_BACKENDS = {
  ts: { target: "ts", open: (generated) => openTypeScript(generated, WebAssembly) },
  js: { target: "ts", open: (generated) => openTypeScript(generated, undefined) },
  cuda: { target: "cuda", open: openHost },
  wgsl: { target: "wgsl", open: openShader },
} satisfies Record<string, SweepBackend>;

async function openTypeScript(generated: Generated, webAssembly: unknown): Promise<Sweeper> {
  const { stride, unit } = generated.conversion.to;
  const convert = (await importFresh(generated))[symbol(generated.conversion, "Array")]!;
  const fill = (results: Uint8Array<ArrayBuffer>, first: number): void =>
    void convert(inputsFrom(first), entriesOf(results, unit));
  return {
    digest: async (bucket) =>
      withWebAssembly(webAssembly, () => digestInChunks(bucket, stride, fill)),
  };
}

async function openHost({ folder, stem, conversion }: Generated): Promise<Sweeper> {
  const { stride, unit } = conversion.to;
  const source = `
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include "${stem}.cuh"

static const unsigned chunk = ${CHUNK_SIZE}, stride = ${stride};
static float src[chunk];
static ${C_TYPES[unit]} dst[chunk + 4];

static unsigned result_at(unsigned at) {
  const unsigned mask = ~0u >> (32 - stride);
  if (stride == 8 * sizeof *dst) return dst[at] & mask;
  unsigned word;
  std::memcpy(&word, dst + at * stride / 8, 4);
  return word >> at * stride % 8 & mask;
}

int main(int, char** args) {
  unsigned first = std::strtoul(args[1], nullptr, 10), left = std::strtoul(args[2], nullptr, 10);
  unsigned linear = 0, mixed = 0;
  for (unsigned count; (count = left < chunk ? left : chunk); first += count, left -= count) {
    for (unsigned at = 0; at < count; at++) {
      const unsigned input = first + at;
      std::memcpy(src + at, &input, 4);
    }
    narrowcast::${conversion.name}_array(src, dst, count);
    for (unsigned at = 0; at < count; at++) {
      const unsigned input = first + at, result = result_at(at);${accumulateSource("unsigned")}
    }
  }
  std::printf("{ \\"linear\\": %u, \\"mixed\\": %u }", linear, mixed);
}
`;
  const program = await buildForHost(folder, source, [...FAST_FLAGS, "-O3"]);
  return {
    async digest(bucket) {
      const output = await run(program, [`${bucket * BUCKET_SIZE}`, `${inputsIn(bucket)}`]);
      return JSON.parse(output.toString());
    },
  };
}

async function openShader({ folder, stem, conversion }: Generated): Promise<Sweeper> {
  const [workgroups, workgroupSize] = [256, 64];
  const invocations = workgroups * workgroupSize;
  const module = await compileShader(`${readFileSync(join(folder, "wgsl", `${stem}.wgsl`), "utf8")}
@group(0) @binding(0) var<storage, read> first_and_count: vec2<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<vec2<u32>>;

@compute @workgroup_size(${workgroupSize})
fn sum_results(@builtin(global_invocation_id) id: vec3<u32>) {
  let range = first_and_count;
  var linear = 0u;
  var mixed = 0u;
  for (var at = id.x; at < range.y; at += ${invocations}u) {
    let input = range.x + at;
    let result = ${conversion.name}_bits(input);${accumulateSource("var")}
  }
  sums[id.x] = vec2(linear, mixed);
}`);
  return {
    async digest(bucket) {
      const range = Uint32Array.of(bucket * BUCKET_SIZE, inputsIn(bucket));
      const output = await dispatch({ module }, [range], 8 * invocations, workgroups);
      const total = new Uint32Array(2);
      for (const [at, sum] of new Uint32Array(output.buffer).entries()) total[at % 2]! += sum;
      return { linear: total[0]!, mixed: total[1]! };
    },
  };
}
