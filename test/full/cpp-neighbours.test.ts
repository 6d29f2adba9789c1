// The headers beside other people's macros, callers, compilers and names.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { factsOf } from "../../generator/emit/golden/subjects.ts";
import { SCALING_WORDS } from "../../generator/emit/scaled.ts";
import { generate, loadSpecs } from "../../generator/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { buildForHost } from "../../templates/golden/support/builds.ts";
import { deviceKernel } from "../../templates/golden/support/conversions/cpp.ts";
import { cuda } from "../../templates/golden/support/conversions/cuda.ts";
import { testBackend } from "../../templates/golden/support/golden.ts";
import { C_TYPES } from "../../templates/golden/support/jobs.ts";
import { cudaHost } from "../../templates/golden/support/machines.ts";
import { cacheFolder, run } from "../../templates/golden/support/programs.ts";
import { nvccFlags } from "../../tools/cuda/toolkit.ts";
import { read, ROOT, write } from "../cli/support.ts";
import { onX86 } from "../support/machines.ts";
import { scratchFolder, scratchSuite } from "../support/scratch.ts";
import { castBetween, named } from "../support/specs.ts";
import { GENERATED, runCpp } from "../types/support.ts";

const HEADERS = readdirSync(join(GENERATED, "cuda"));
const INCLUDES = HEADERS.map((name) => `#include "${name}"\n`).join("");
const SPECS = HEADERS.map((name) => join(ROOT, "specs", name.replace(".cuh", ".yaml")));
const conversions = loadSpecs(SPECS.map((path) => ({ path, text: read(path) }))).flatMap(
  (spec) => spec.conversions,
);

/** From windows.h, C's math.h, X11, Qt and Apple's AssertMacros.h. */
const MACROS = [
  ...[
    "min(a, b)",
    "max(a, b)",
    "abs(x)",
    "copysign(a, b)",
    "signbit(x)",
    "check(x)",
    "verify(x)",
    "require(a, b)",
  ],
  ...["isnan(x)", "isinf(x)", "isfinite(x)", "isnormal(x)", "major(x)", "minor(x)"],
  ...[
    "near",
    "far",
    "small",
    "hyper",
    "interface",
    "pascal",
    "IN",
    "OUT",
    "ERROR",
    "CONST",
    "I",
    "complex",
  ],
  ...["Bool", "None", "Status", "Success", "True", "False", "emit", "signals", "slots", "foreach"],
];

describeBackend(onX86(cudaHost), "the shipped headers", () => {
  test("compile and work among common macros", async () => {
    const source = `#include <cstdio>
#include <immintrin.h>
#include <limits>
${MACROS.map((macro) => `#define ${macro} @`).join("\n")}
${INCLUDES}
int main() {
  using narrowcast::e4m3_t;
  using limits = std::numeric_limits<e4m3_t>;
#undef min
#undef abs
  std::printf("%g %g", float((limits::max)()), float(abs(min(e4m3_t(-2), (limits::min)()))));
}`;
    expect(await runCpp(GENERATED, source, ["-mavx2", "-mf16c"])).toBe("448 2");
  });

  // Under GCC a header reads only some parts of immintrin.h.
  test("leave all of immintrin.h to a file that includes it later", () => {
    const source = `#include "fp8.cuh"
#include <immintrin.h>
__attribute__((target("avx2,fma"))) __m256 fused(__m256 a) { return _mm256_fmadd_ps(a, a, _mm256_add_ps(a, a)); }`;
    return buildForHost(GENERATED, source, ["-Wall", "-Wextra", "-Werror", "-c"]);
  });

  test.for([
    [1024, "-O2 -mavx2 -mf16c"],
    [1000, "-O3 -mavx2"],
    [64, "-O3"],
  ])("give no warning on a constant count of %i with %s", ([count, flags]) => {
    const uses = conversions.flatMap((conversion) => {
      const { name, from, to } = factsOf(conversion, false);
      const use = (callee, rest) =>
        `void use_${callee}(const ${C_TYPES[from.unit]}* a, ${C_TYPES[to.unit]}* b) { narrowcast::${callee}(a, b, ${count}${rest}); }`;
      return [
        use(`${name}_array`, ""),
        ...(conversion.scaled ?? []).map((scaling) =>
          use(`${name}_${SCALING_WORDS[scaling].form}_array`, ", 2.0f"),
        ),
      ];
    });
    const blocks = `void use_blocks(float* values, unsigned char* a, unsigned char* b) {
  narrowcast::mxfp4_quantize(values, a, b, ${count});
  narrowcast::gguf_q8_0_dequantize(a, values, ${count});
}`;
    return buildForHost(GENERATED, [INCLUDES, ...uses, blocks].join("\n"), [
      ...flags.split(" "),
      "-Wall",
      "-Wextra",
      "-Werror",
      "-c",
    ]);
  });
});

const LAUNCHES = `
void launch(float* values, unsigned char* bytes) {
  narrowcast::f32_to_e4m3_launch(values, bytes, 99, nullptr);
  narrowcast::f32_to_e2m1_launch(values, bytes, 99, nullptr);
  narrowcast::f32_to_e4m3_scaled_launch(values, bytes, 99, values, nullptr);
  narrowcast::f32_to_e4m3_amax_launch(values, 99, values, nullptr);
  narrowcast::nvfp4_quantize_launch(values, bytes, bytes, 99, values, nullptr);
  narrowcast::gguf_q4_0_dequantize_launch(bytes, values, 99, nullptr);
}
__global__ void use_types(float* values, unsigned* words) {
  narrowcast::element_at<narrowcast::e2m1_t>(words, 77).atomic_set(narrowcast::e2m1_t(values[2]));
  values[3] = float(narrowcast::bf16_t(values[4]) * narrowcast::bf16_t(values[5]));
}`;

// .ci/run puts these compilers into the cache folder.
describe.for([
  ["12.1", "89", "cvt.rn.satfinite.e4m3x2.f32"],
  ["12.8", "100a", "cvt.rn.satfinite.e2m1x2.f32"],
  ["12.8", "120a", "cvt.rn.satfinite.e2m1x2.f32"],
])("CUDA %s for sm_%s", ([version, architecture, opcode]) => {
  const nvcc = join(cacheFolder(), `cuda-${version}`, "bin/nvcc");
  const unavailable = () =>
    existsSync(nvcc) ? undefined : `CUDA ${version} is not in the cache folder`;
  describeBackend({ name: "nvcc", unavailable }, "nvcc", () => {
    const folder = scratchFolder();
    const kernels = conversions.map((each) => deviceKernel(factsOf(each, false)));
    const flags = [...nvccFlags(architecture), "-I", join(GENERATED, "cuda")];
    beforeAll(() =>
      write(
        join(folder, "all.cu"),
        [INCLUDES, "namespace tested = narrowcast;", ...kernels, LAUNCHES].join("\n"),
      ),
    );

    test(`compiles every function and each kind of launcher, and uses ${opcode}`, async () => {
      expect((await run(nvcc, ["--version"])).toString()).toContain(`release ${version}`);
      await run(nvcc, [...flags, "--keep", "-c", "all.cu"], { cwd: folder });
      expect(read(join(folder, "all.ptx")).includes(opcode)).toBe(true);
    });
  });
});

describe("a name that the C library has taken", () => {
  const generated = (text, options) =>
    generate([{ path: "a.yaml", text }], { targets: ["cuda"], tests: false, ...options });

  test.for([
    ...["int8", "uint32", "int_fast16", "ptrdiff"].map(
      (name) => `types: [{ format: i8, name: ${name} }]`,
    ),
    ...["le16toh", "htobe32", "strdupa"].map(
      (name) => `conversions: [{ from: f32, to: f16, rounding: stochastic, name: ${name} }]`,
    ),
  ])("is refused in %s", (text) =>
    expect(generated(text)).rejects.toThrow(/a.yaml:1:.*built-in of CUDA/),
  );

  test.for(["index", "random", "y0::tools", "main", "threadIdx", "acme::INT_MAX"])(
    "is refused as the namespace %s",
    (cudaNamespace) =>
      expect(generated("blocks: [mxfp4]", { cudaNamespace })).rejects.toThrow(
        /cannot be a CUDA namespace/,
      ),
  );

  for (const cudaNamespace of ["acme::index", "tested", "load"]) {
    describe(`is not ${cudaNamespace}`, () => {
      const suite = scratchSuite([named("index", castBetween("f32", "e4m3"))], {
        targets: ["cuda"],
        cudaNamespace,
      });
      testBackend(suite, cuda.on(cudaHost));
    });
  }
});
