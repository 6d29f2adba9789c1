// The number types' machine code, beside that of NVIDIA's types and of our own packed forms.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { needing, sassOf } from "../../tools/cuda/toolkit.ts";
import { scratchFiles } from "../types/support.ts";

const SPEC = {
  types: ["f16", "bf16", "e4m3"].map((format) => ({ format })),
  conversions: [{ from: "f32", to: "e4m3", width: 16 }],
};

const LINES = {
  add: "p[2] = p[0] + p[1];",
  sub: "p[2] = p[0] - p[1];",
  mul: "p[2] = p[0] * p[1];",
  fma: "p[3] = fma(p[0], p[1], p[2]);",
  less: "p[2] = p[0] < p[1] ? p[3] : p[4];",
  equal: "*reinterpret_cast<int*>(p + 2) = p[0] == p[1];",
  min: "p[2] = min(p[0], p[1]);",
  max: "auto most = p[0]; for (int at = 1; at < 8; ++at) most = max(most, p[at]); p[8] = most;",
};

const PAIRED = ["add", "mul", "fma", "max"];
const asNvidias = (line) => line.replace(/\b(fma|min|max)\(/, "__h$1(");
const onPairs = (line) => line.replace(/\b(fma|max)\(/, (_, name) => `__h${name}2(`);

/** Each is a name, then our type and line, then the peer's. */
const MATCHES = [
  ...Object.entries({ f16: "__half", bf16: "__nv_bfloat16" }).flatMap(([name, vendor]) => [
    ...Object.entries(LINES).map(([operation, line]) => [
      `${name}_${operation}`,
      [`${name}_t`, line],
      [vendor, asNvidias(line)],
    ]),
    ...PAIRED.map((operation) => [
      `${name}_${operation}_x2`,
      [`packed_vec<${name}_t, 2>`, LINES[operation]],
      [`${vendor}2`, onPairs(LINES[operation])],
    ]),
  ]),
  [
    "cast_to_half2",
    ["float2", "*reinterpret_cast<__half2*>(p + 1) = cast<__half2>(*p);"],
    ["float2", "*reinterpret_cast<__half2*>(p + 1) = __float22half2_rn(*p);"],
  ],
  [
    "cast_x16",
    [
      "packed_vec<float, 16>",
      "*reinterpret_cast<packed_vec<e4m3_t, 16>*>(p + 1) = cast<e4m3_t>(*p);",
    ],
    ["Wide", "const Wide wide = *p; store(p + 1, f32_to_e4m3_x16(wide.lanes));"],
  ],
];

/** Before sm_89 the lanes are computed apart, and joining them again may cost a little. */
const ON_VEC = [
  "cast_vec_x16",
  ["Wide", "const Wide wide = *p; store(p + 1, cast<e4m3_t>(wide.lanes));"],
  MATCHES.at(-1)[2],
];

const SOURCE = `#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include "scratch.cuh"
using namespace narrowcast;
struct alignas(16) Wide { vec<float, 16> lanes; };
template <typename Codes> __device__ void store(void* place, Codes codes) {
  uint4 words;
  memcpy(&words, &codes, sizeof words);
  *static_cast<uint4*>(place) = words;
}
${[...MATCHES, ON_VEC]
  .flatMap(([name, ...sides]) =>
    sides.map(
      ([type, line], at) => `extern "C" __global__ void ${name}_${at}(${type}* p) { ${line} }`,
    ),
  )
  .join("\n")}
`;

describeBackend(needing("cuobjdump", "nvdisasm"), "number types", () => {
  const { folder } = scratchFiles(SPEC, { targets: ["cuda"] });
  describe.for(["80", "90"])("on sm_%s", (architecture) => {
    let kernels;
    beforeAll(async () => {
      const path = join(folder, "cuda", "types.cu");
      writeFileSync(path, SOURCE);
      kernels = await sassOf(path, architecture);
    });

    test.for([...MATCHES, ...(architecture === "90" ? [ON_VEC] : [])])(
      "%s takes no more instructions than its peer",
      ([name]) => {
        const [ours, theirs] = [0, 1].map((side) => kernels.get(`${name}_${side}`));
        expect(ours.length, ours.join("\n")).toBeLessThanOrEqual(theirs.length);
      },
    );
  });
});
