/** Asks CUDA's constructors and CUTLASS's converters themselves, on the host. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { buildForHost } from "../../templates/golden/support/builds.ts";
import { cacheFolder, run } from "../../templates/golden/support/programs.ts";
import { needing, nvidiaIncludes } from "../../tools/cuda/toolkit.ts";

const CUTLASS_INCLUDE = join(cacheFolder(), "cutlass/include");

/** .ci/run puts CUTLASS into the cache folder. */
export const liveLibraries = {
  name: "nvcc",
  unavailable: () =>
    needing().unavailable() ??
    (existsSync(CUTLASS_INCLUDE) ? undefined : "CUTLASS is not in the cache folder"),
};

/** Inexact values, ties, values beyond each range, infinities and NaNs. */
const INPUTS = {
  f32: "3f8ccccd 3fbe0000 c02ccccd 3fa00000 49742400 7f7fffff ff7fffff 7f800000 ff800000 7fc00000 ffc00000",
  f16: "3c66 3df0 c166 7bff 7c00 fc00 7e00 fe00",
  i32: "00000003 00000009 000000c8 00000101 00000fff fffff001 ffffff38 01ffffff",
};

const CUTLASS_TYPES = {
  ...{
    f32: "float",
    f16: "half_t",
    bf16: "bfloat16_t",
    i32: "int32_t",
    i8: "int8_t",
    u8: "uint8_t",
    i4: "int4b_t",
  },
  ...Object.fromEntries(
    ["e4m3", "e5m2", "e3m2", "e2m3", "e2m1"].map((name) => [name, `float_${name}_t`]),
  ),
};
const MINIFLOATS = ["e4m3", "e5m2", "e3m2", "e2m3", "e2m1"];

const CONSTRUCTORS = {
  ...{
    f16: "__half",
    bf16: "__nv_bfloat16",
    e4m3: "__nv_fp8_e4m3",
    e5m2: "__nv_fp8_e5m2",
    ue8m0: "__nv_fp8_e8m0",
  },
  ...{ e3m2: "__nv_fp6_e3m2", e2m3: "__nv_fp6_e2m3", e2m1: "__nv_fp4_e2m1" },
};

function converters(from, targets, style) {
  return targets.map((to) => {
    const name = `NumericConverter<${CUTLASS_TYPES[to]}, ${CUTLASS_TYPES[from]}, ${style}>`;
    const call = `${name.replace(style, `FloatRoundStyle::${style}`)}::convert`;
    return { oracle: "CUTLASS", from, to, function: name, call, type: CUTLASS_TYPES[from] };
  });
}

const CALLS = [
  ...converters("i32", ["f32", "f16", "bf16", "i8", "u8", "i4"], "round_to_nearest"),
  ...converters("f32", MINIFLOATS, "round_toward_zero"),
  ...converters("f32", ["f16", "bf16", ...MINIFLOATS], "round_to_nearest_satfinite"),
  ...converters("f16", MINIFLOATS, "round_to_nearest"),
  ...Object.entries(CONSTRUCTORS).map(([to, call]) => ({
    oracle: "CUDA",
    from: "f32",
    to,
    function: `${call}(x)`,
    call,
    type: "float",
  })),
];

const PRELUDE = `#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>
#include <cutlass/numeric_conversion.h>
#include <cstdio>
#include <cstring>
using namespace cutlass;
template <class To, class From> To as(From from) {
  To to{};
  std::memcpy((void*)&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}
`;

/** In the shape of the recorded answers. */
export async function liveAnswers() {
  const lines = CALLS.map(({ from, call, type }) => {
    const inputs = INPUTS[from].replace(/\w+/g, "0x$&u,");
    return `for (unsigned bits : {${inputs}}) std::printf("%x ", as<unsigned>(${call}(as<${type}>(bits))));\nstd::puts("");`;
  });
  const source = `${PRELUDE}int main() {\n${lines.join("\n")}\n}\n`;
  // Its templates name device functions that no host compiler knows.
  const program = await buildForHost(".", source, [
    "-w",
    "-fpermissive",
    "-DNDEBUG",
    "-isystem",
    CUTLASS_INCLUDE,
    ...nvidiaIncludes(),
  ]);
  const outputs = (await run(program, [])).toString().split("\n");
  return {
    inputs: INPUTS,
    results: CALLS.map((call, at) => ({ ...call, outputs: outputs[at].trim() })),
  };
}
