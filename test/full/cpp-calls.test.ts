// A value where a code belongs does not compile, and integers of every kind still do.
import { writeFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { cudaHost } from "../../templates/golden/support/machines.ts";
import { isOnPath, run } from "../../templates/golden/support/programs.ts";
import { needing, nvidiaIncludes } from "../../tools/cuda/toolkit.ts";
import { scratchFolder } from "../support/scratch.ts";
import { GENERATED, runCpp } from "../types/support.ts";

/** `x` stands where a code, a random word or a distance belongs. */
const CALLS = [
  ...["f16_to_f32(x)", "f16_to_f32_bits(x)", "f32_to_e4m3_bits(x)", "e4m3_to_bf16_bits(x)"],
  ...[
    "bf16_to_f32_x2(x)",
    "e2m1_to_f32_x8(x)",
    "f32_to_bf16_rs(1.0f, x)",
    "f32_to_bf16_rs_bits(1u, x)",
  ],
  ...["f32_to_e4m3_scaled_bits(x, 1u)", "f32_to_e4m3_scaled_bits(1u, x)"],
  ...["mxfp4_decode_word(x, 1u)", "nvfp4_decode_word(1u, x, 0.5f)", "mxfp4_decode_block(bytes, x)"],
  ...[
    "e4m3_add(x, 1u)",
    "e4m3_add(1u, x)",
    "e2m1_is_zero(x)",
    "e2m1_as_f32(x)",
    "e4m3_t::from_bits(x)",
  ],
  ...["+", "-", "+=", "-="].map((operator) => `element_at<e2m1_t>(bytes, 0) ${operator} x`),
];
// A count and a scale in each other's places.
CALLS.push(
  "f32_to_e4m3_scaled_array((float*)0, bytes, x, 16)",
  "nvfp4_dequantize(bytes, bytes, (float*)0, x, 16)",
);

/** These have an overload for NVIDIA's type, where its header comes first. */
const TAKE_HALF = ["f16_to_f32(x)", "f16_to_f32_bits(x)"];

const VALUES = [
  "float",
  "const double",
  "volatile float",
  "Wrapped<float>",
  "Both",
  "__half",
  "__nv_fp8_e5m2",
];
const INTEGERS = [
  "int",
  "const unsigned short",
  "volatile unsigned",
  "long long",
  "Named",
  "Wrapped<unsigned short>",
];

const OURS = ["float16", "fp8", "fp6-fp4", "blocks", "types"]
  .map((stem) => `#include "${stem}.cuh"\n`)
  .join("");
const NVIDIA = "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n#include <cuda_fp8.h>\n";

function program(isNvidiaFirst) {
  const checks = CALLS.flatMap((call, at) => [
    `template <class X> auto call${at}(X& x, unsigned char* bytes) -> decltype(void(${call}), std::true_type{});`,
    `std::false_type call${at}(...);`,
    ...[...VALUES, ...INTEGERS].map((type) => {
      const isMeant =
        INTEGERS.includes(type) || (isNvidiaFirst && type === "__half" && TAKE_HALF.includes(call));
      const compiles = `decltype(call${at}(std::declval<${type}&>(), nullptr))::value`;
      return `static_assert(${compiles} == ${isMeant}, "${call} with a ${type}");`;
    }),
  ]);
  return `${isNvidiaFirst ? NVIDIA + OURS : OURS + NVIDIA}#include <utility>
using namespace narrowcast;
template <class T> struct Wrapped { operator T() const; };
struct Both { operator float() const; operator unsigned() const; };
enum Named {};
${checks.join("\n")}
`;
}

const folder = scratchFolder();

for (const compiler of ["g++", "clang++", "nvcc"]) {
  const unavailable = () =>
    needing().unavailable() ?? (isOnPath(compiler) ? undefined : `${compiler} is not on the PATH`);
  describeBackend({ name: "nvcc", unavailable }, compiler, () => {
    test.for(["after", "before"])("with NVIDIA's headers %s ours", async (order) => {
      const file = join(folder, `${order}.${compiler === "nvcc" ? "cu" : "cpp"}`);
      mkdirSync(folder, { recursive: true });
      writeFileSync(file, program(order === "before"));
      const flags =
        compiler === "nvcc"
          ? ["-ptx", "-o", `${file}.ptx`]
          : [...nvidiaIncludes(), "-fsyntax-only"];
      await run(compiler, ["-std=c++17", "-w", "-I", join(GENERATED, "cuda"), ...flags, file]);
    });
  });
}

describeBackend(cudaHost, "references", () => {
  test("swap their values", async () => {
    const source = `#include <cstdio>
#include <utility>
#include "types.cuh"
int main() {
  unsigned char byte = 0x21;
  auto a = narrowcast::element_at<narrowcast::e2m1_t>(&byte, 0), b = a + 1;
  using std::swap;
  swap(a, b);
  std::printf("%x ", byte);
  std::swap(a, b);
  std::printf("%x", byte);
}`;
    expect(await runCpp(GENERATED, source)).toBe("12 21");
  });
});

describeBackend(cudaHost, "NARROWCAST_UNCHECKED_CALLS", () => {
  test("lets a function's type be deduced from its name", async () => {
    const source = `#define NARROWCAST_UNCHECKED_CALLS
#include <algorithm>
#include <cstdio>
#include <functional>
${OURS}int main() {
  const unsigned char codes[] = {0x38, 0x40};
  float values[2];
  std::transform(codes, codes + 2, values, narrowcast::e4m3_to_f32);
  auto encode = narrowcast::f32_to_e4m3_bits;
  std::function wrap = narrowcast::e4m3_t::from_bits;
  auto scale = narrowcast::f32_to_e4m3_scaled_array;
  unsigned char scaled[2];
  scale(values, scaled, 2, 2.0f);
  std::printf("%g %g %x %g %x", values[0], values[1], encode(0x40800000u), float(wrap(0x44)), scaled[1]);
}`;
    expect(await runCpp(GENERATED, source)).toBe("1 2 48 3 48");
  });
});
