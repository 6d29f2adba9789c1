// What people port from CUTLASS, MXNet and CUDA: each line gives the reference's bits under every compiler.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { buildForHost } from "../../templates/golden/support/builds.ts";
import { cudaHost } from "../../templates/golden/support/machines.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { buildNvrtc, needing, nvidiaIncludes } from "../../tools/cuda/toolkit.ts";
import { ampere, blackwell } from "../cuda/emulator/machine.ts";
import { compileWithHip, hipcc } from "../cuda/hip.ts";
import { OPTIONS, PAIRS, VECTORS } from "../types/porting/casts.ts";
import { LAUNCHES, LINES } from "../types/porting/lines.ts";
import * as program from "../types/porting/program.ts";
import { SPEC } from "../types/porting/subjects.ts";
import { runCpp, scratchFiles, WARNINGS } from "../types/support.ts";

const { NVIDIA_HEADERS, OUR_HEADER } = program;
const { folder } = scratchFiles(SPEC, { targets: ["cuda"] });

let made;
const allCases = () =>
  (made ??= [...LINES, ...OPTIONS, ...VECTORS, ...PAIRS].map((make) => make()));
/** Every line, and for slow compilers every seventh pair. */
const fewerCases = () =>
  allCases().filter((_, at, all) => at < all.length - PAIRS.length || at % 7 === 0);

async function outputOf(cases, path, env) {
  const { count, bytes } = program.checksOf(cases);
  const checks = join(folder, "checks.bin");
  writeFileSync(checks, bytes);
  const printed = await run(path, [checks], { env: { ...process.env, ...env } });
  return { lines: program.explained(cases, printed.toString()), clean: [`${count} checked`] };
}

async function expectRight(cases, path, env) {
  const { lines, clean } = await outputOf(cases, path, env);
  expect(lines).toEqual(clean);
}

function build(cases, includes, flags, compiler) {
  const source = program.sourceOf(cases, includes);
  return buildForHost(folder, source, [...flags, ...nvidiaIncludes()], compiler);
}

const STRICT = [...WARNINGS, "-Wconversion", "-Wsign-conversion"];

describeBackend(needing("clang++"), "ported code", () => {
  test("under g++, with our header first", async () => {
    const cases = allCases();
    await expectRight(cases, await build(cases, [OUR_HEADER, NVIDIA_HEADERS], ["-O2", ...STRICT]));
  });

  test("under clang++, with NVIDIA's first and without their conversions", async () => {
    const macros = ["HALF", "BFLOAT16", "FP8"].map((each) => `-D__CUDA_NO_${each}_CONVERSIONS__`);
    const [cases, flags] = [allCases(), ["-std=c++20", ...STRICT, ...macros]];
    await expectRight(cases, await build(cases, [NVIDIA_HEADERS, OUR_HEADER], flags, "clang++"));
  });

  test("under nvcc, and on a GPU if there is one", async () => {
    const [cases, path] = [fewerCases(), join(folder, "cuda", "ported")];
    writeFileSync(`${path}.cu`, program.sourceOf(cases, [OUR_HEADER, NVIDIA_HEADERS]));
    await run("nvcc", [
      "-std=c++17",
      "-Werror",
      "all-warnings",
      "-arch=sm_80",
      `${path}.cu`,
      "-o",
      path,
    ]);
    await expectRight(cases, path);
  });

  test.for([ampere, blackwell])("in $title", async (machine) => {
    const cases = [
      ...fewerCases().filter(({ body }) => !/__half2|162|x[24]_/.test(body)),
      ...LAUNCHES.map((make) => make()),
    ];
    const source = program.sourceOf(cases, [OUR_HEADER, program.STAND_INS]);
    await expectRight(cases, await machine.build(folder, source));
  });

  test("with NARROWCAST_DEFAULT_FLOATS", async () => {
    const cases = allCases().slice(0, LINES.length);
    const flags = ["-O3", "-march=native", "-DNARROWCAST_DEFAULT_FLOATS"];
    await expectRight(cases, await build(cases, [OUR_HEADER, NVIDIA_HEADERS], flags));
  });

  test("a line that rounds twice is seen to be wrong", async () => {
    const right = allCases().find(({ body }) => body.includes("cast<__half>(as<double>"));
    const cases = [{ ...right, body: "return bits(cast<__half>(cast<float>(as<double>(i))));" }];
    const { lines } = await outputOf(cases, await build(cases, [OUR_HEADER, NVIDIA_HEADERS], []));
    expect(lines[0]).toMatch(/cast<float>.* gave/);
  });
});

describeBackend(needing("cuobjdump"), "ported code under NVRTC", () => {
  test("compiles without includes", async () => {
    const [compiler, path] = [join(folder, "nvrtc"), join(folder, "runtime.cu")];
    const kernel = `using namespace narrowcast;
      __global__ void use(f16_t* h, packed_vec<e2m1_t, 8>* codes, const packed_vec<float, 8>* values) {
        constexpr f16_t three(3);
        h[0] = fma(h[1] * 2.0f, three, cast<f16_t>(e4m3_t(h[2])));
        *codes = cast<e2m1_t>(*values) + codes[1];
        packed_span<f16_t>(h, 4)[3] += 1;
      }`;
    writeFileSync(path, readFileSync(join(folder, "cuda/scratch.cuh"), "utf8") + kernel);
    await buildNvrtc(compiler);
    expect((await run(compiler, [path, "-arch=compute_90"])).includes("fma.rn.f16")).toBe(true);
  });
});

describeBackend(hipcc, "ported code under HIP", () => {
  test("compiles, with HIP's __half and beside a project's own names for NVIDIA's types", async () => {
    const cases = fewerCases().filter(({ body }) => !body.includes("__nv_"));
    const includes = [
      "typedef short __nv_fp8_e4m3;",
      OUR_HEADER,
      "#include <hip/hip_fp16.h>",
      "typedef int __nv_bfloat16;",
    ];
    const object = await compileWithHip(
      folder,
      program.sourceOf(cases, includes),
      ["-O1"],
      ["gfx90a"],
    );
    expect(object.includes("amdgcn")).toBe(true);
  });
});

describeBackend(cudaHost, "ported code that would be wrong", () => {
  test.for([
    ["e2m1_t out[8]; f32_to_e2m1_array(in, out, 8);", /share bytes.*Pass a packed_span/],
    ["e5m2_t out[8]; f32_to_e4m3_array(in, out, 8);", /f32_to_e4m3_array/],
    ["cast<vec<e4m3_t, 4>>(vec<float, 8>{});", /differ in length/],
    ["packed_span<const e2m1_t>(in)[0] = e2m1_t(1);", /const/],
    ["for (auto&& x : packed_span<f16_t>(in, 2)) x = 1;", /const/],
    ["packed_vec<f16_t, 4> v{{1, 2}};", /packed_vec/],
    ["whole_t(1) < 0.5;", /cannot hold this integer type/],
    ["f16_t(1) + e4m3_t(1);", /operator\+/],
  ])("does not compile: %s", async ([line, message]) => {
    const source = (text) =>
      `${OUR_HEADER}\nusing namespace narrowcast;\nfloat in[8];\nint main() { ${text} }`;
    await runCpp(folder, source(""));
    await expect(runCpp(folder, source(line))).rejects.toThrow(message);
  });
});

describeBackend(cudaHost, "a program with operators of its own", () => {
  test("keeps them under NARROWCAST_NO_EXTRA_OPERATORS", async () => {
    const source = `#include <cstdio>
      ${OUR_HEADER}
      using namespace narrowcast;
      float operator*(f16_t a, float b) { return float(a) * b; }
      template <typename T, int N> int operator+(vec<T, N>, vec<T, N>) { return N; }
      f16_t fma(f16_t, f16_t, f16_t c) { return c; }
      int main() {
        const f16_t h(60000);
        std::printf("%g %d %g", h * 2, vec<f16_t, 3>{} + vec<f16_t, 3>{}, double(fma(h, h, h)));
      }`;
    expect(await runCpp(folder, source, ["-DNARROWCAST_NO_EXTRA_OPERATORS"])).toBe(
      "120000 3 60000",
    );
  });
});
