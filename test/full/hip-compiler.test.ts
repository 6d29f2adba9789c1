// The headers under AMD's compiler, with warnings as errors.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { generate } from "../../generator/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { read, write } from "../cli/support.ts";
import { AMD_TARGETS, compileWithHip, hipcc, usesOf } from "../cuda/hip.ts";
import { scratchFolder } from "../support/scratch.ts";
import { writeFiles } from "../support/specs.ts";
import { GENERATED } from "../types/support.ts";

const SHIPPED = readdirSync(join(GENERATED, "cuda"));

/** One of each kind of function, kernel and launcher. */
const SAMPLE = `
conversions:
  - { from: f32, to: e4m3fnuz, width: 4, scaled: [multiply, divide] }
  - { from: e5m2fnuz, to: f32 }
  - { from: f32, to: bf16, rounding: stochastic }
types: [{ format: e2m1 }]
blocks:
  - mxfp4
  - gguf_q4_k
  # Its loops are too long for HIP to unroll.
  - { extends: gguf_nvfp4, name: long_loops, only: quantize }
  - { name: tiles, extends: fp8_block128, tensors: { weight: "e2m1[rows][cols]" } }`;

const TYPES = `
__global__ void use_type(float* values, unsigned char* bytes, unsigned long long* words) {
  const narrowcast::e2m1_t x(values[0]), y = narrowcast::element_at<narrowcast::e2m1_t>(bytes, 3);
  values[1] = float(x * y + x);
  narrowcast::element_at<narrowcast::e2m1_t>(bytes, 77).atomic_set(x);
  narrowcast::element_at<narrowcast::e2m1_t>(words, 77).atomic_set(y);
}`;

const ODD_FLOATS = [
  "-ffast-math",
  "-ffp-contract=fast",
  "-fgpu-flush-denormals-to-zero",
  "-fno-hip-fp32-correctly-rounded-divide-sqrt",
];

const RUNTIME = "#include <hip/hip_runtime.h>\n";
const NAMES = [
  "Error_t",
  "Stream_t",
  "Success",
  "ErrorInvalidValue",
  "LaunchKernel",
  "MemsetAsync",
];
const MACROS = NAMES.map((name) => `#define cuda${name} hip${name}\n`).join("");
const DECLARATIONS = `typedef hipError_t cudaError_t;
typedef hipStream_t cudaStream_t;
constexpr cudaError_t cudaSuccess = hipSuccess, cudaErrorInvalidValue = hipErrorInvalidValue;
cudaError_t cudaLaunchKernel(const void*, dim3, dim3, void**, size_t, cudaStream_t);
cudaError_t cudaMemsetAsync(void*, int, size_t, cudaStream_t);
`;
const PRETENCE = "#define __CUDACC__\n#define __CUDA_ARCH__ 900\n#define __CUDACC_VER_MAJOR__ 13\n";

const PORTED = `using namespace narrowcast;
cudaError_t ported(const float* src, unsigned char* dst, cudaStream_t stream) {
  const cudaError_t error = f32_to_e4m3fnuz_launch(src, dst, 99, stream);
  return error == cudaSuccess ? error : cudaErrorInvalidValue;
}`;

/**
 * The assembly and float arithmetic in a device's code before it is optimised, on which alone
 * a flag could act. Converting an integer that f32 holds is not among them.
 */
async function hazardsIn(folder: string, source: string): Promise<string[]> {
  const flags = ["--cuda-device-only", "-O0", "-Xclang", "-emit-llvm", "-nogpulib"];
  const listing = await compileWithHip(folder, source, [...flags, ...TEXT], ["gfx90a"]);
  const hazards =
    /\b(f(add|sub|mul|div|rem|neg|cmp|pext|ptrunc|pto[su]i)|asm|llvm\.fm\w+)(?=[ .])/g;
  expect(listing.includes("amdgpu_kernel")).toBe(true);
  return [...new Set(listing.toString().match(hazards))];
}
const TEXT = ["-S", "-Wno-unused-command-line-argument"];

describeBackend(hipcc, "hipcc", () => {
  describe.for(SHIPPED)("%s", (name) => {
    const source = `#include "${name}"\n${usesOf(read(join(GENERATED, "cuda", name)))}`;

    test("leaves a device no float arithmetic and no PTX", async () => {
      expect(await hazardsIn(GENERATED, source)).toEqual([]);
    });

    if (process.env["NARROWCAST_ALL"] === "1")
      test("becomes machine code", () => compileWithHip(GENERATED, source), 3_600_000);
  });

  test("takes the host's half of all shipped headers together", () => {
    const source = SHIPPED.map((name) => `#include "${name}"\n`).join("");
    return compileWithHip(GENERATED, source, ["--cuda-host-only"], ["gfx90a"]);
  });

  describe("a sample", () => {
    const folder = scratchFolder();
    const include = '#include "sample.cuh"\n';
    let [header, uses] = ["", ""];
    beforeAll(async () => {
      const options = { targets: ["cuda"] as const, tests: false };
      writeFiles(folder, await generate([{ path: "sample.yaml", text: SAMPLE }], options));
      header = read(join(folder, "cuda/sample.cuh"));
      uses = usesOf(header, ["bf16"]) + TYPES;
    });

    test("becomes machine code for both sizes of wavefront, under any flags", async () => {
      const object = await compileWithHip(folder, include + uses, ODD_FLOATS);
      for (const target of AMD_TARGETS) expect(object.includes(`amdhsa--${target}`)).toBe(true);
      for (const kernel of ["convert_array", "use_bf16_mxfp4_encode_block", "use_type"])
        expect(object.includes(kernel), kernel).toBe(true);
    });

    test.for([
      ["macros for CUDA's names", RUNTIME + MACROS + include],
      ["those macros before HIP's header", MACROS + include],
      ["declarations of CUDA's names", RUNTIME + DECLARATIONS + include],
      ["those declarations after it", include + RUNTIME + DECLARATIONS],
      ["macros that pretend to be nvcc", RUNTIME + MACROS + PRETENCE + include],
    ])("compiles beside %s", async ([, prelude]) => {
      await compileWithHip(
        folder,
        prelude + uses + PORTED,
        ["-O0", "--cuda-host-only"],
        ["gfx90a"],
      );
      expect(await hazardsIn(folder, prelude + uses + PORTED)).toEqual([]);
    });

    test("gives the user none of CUDA's names", async () => {
      await expect(compileWithHip(folder, include + PORTED)).rejects.toThrow(
        /unknown type name 'cudaError_t'/,
      );
    });

    test.for([
      [
        "a product",
        "return mul_f32(a, b);",
        "return __float_as_uint(__uint_as_float(a) * __uint_as_float(b));",
        "fmul",
      ],
      ["assembly", "return mul_f32(a, b);", 'asm("exit;"); $&', "asm"],
    ])("is seen to have %s that was planted", async ([, place, edit, hazard]) => {
      write(join(folder, "cuda/planted.cuh"), header.replaceAll(place!, edit!));
      expect(await hazardsIn(folder, `#include "planted.cuh"\n${uses}`)).toEqual([hazard]);
    });

    test("runs its arrays on the host, by the processor's SIMD loops", async () => {
      const source = `${include}#include <cstdio>
#if !defined(__HIP_DEVICE_COMPILE__) && !defined(NARROWCAST_X86) && !defined(NARROWCAST_NEON)
#error The host has only portable loops.
#endif
int main() {
  float values[100];
  unsigned char codes[100];
  for (int at = 0; at < 100; ++at) values[at] = float(at - 50) * 5.3f;
  narrowcast::f32_to_e4m3fnuz_array(values, codes, 100);
  int same = 0;
  for (int at = 0; at < 100; ++at) same += codes[at] == narrowcast::f32_to_e4m3fnuz(values[at]);
  std::printf("%d %x", same, codes[99]);
}`;
      const [object, program] = ["host.o", "host"].map((name) => join(folder, name)) as [
        string,
        string,
      ];
      writeFileSync(object, await compileWithHip(folder, source, [], ["gfx90a"]));
      await run("g++", [object, "-o", program]);
      expect((await run(program, [])).toString()).toBe("100 7f");
    });
  });
});
