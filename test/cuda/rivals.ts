/** Pairs of kernels that differ only in whose function converts: ours or NVIDIA's. */
import { pathsOf } from "../../generator/schedule/ptx/paths.ts";
import { vectorType } from "../../generator/emit/cuda/types.ts";
import { planOf } from "../../generator/emit/plan.ts";
import { relocate } from "../../generator/link/reference.ts";
import {
  hasVendorLayout,
  holder,
  intrinsicBody,
  intrinsicFor,
  VENDOR_INCLUDES,
} from "../../tools/device/intrinsics.ts";

/** Makes the function for pairs public, where the hardware has one. */
export function withPair(conversion) {
  if (pathsOf(planOf(conversion)).pair.length === 0) return conversion;
  return { ...conversion, widths: [...new Set([...conversion.widths, 2])].sort((a, b) => a - b) };
}

/** One for the scalar, and one for each vector that NVIDIA's function for pairs can fill. */
export function rivalsOf(conversion) {
  const intrinsic = intrinsicFor(conversion);
  if (!intrinsic) return [];
  const plan = planOf(conversion);
  const { name, widths } = conversion;
  const fits = intrinsic.two && [plan.from, plan.to].every((side) => hasVendorLayout(side, 2));
  const rival = (width, callee, lanes) => ({
    name: `${name}_by${width}`,
    plan,
    intrinsic,
    width,
    callee,
    lanes,
  });
  return [
    rival(1, `${name}_bits`, 1),
    ...widths
      .filter((width) => fits && width > 1)
      .map((width) => rival(width, `${name}_x${width}`, 2)),
  ];
}

const PRELUDE = `
using narrowcast::vec;

template <typename To, typename From>
__device__ __forceinline__ To bit_cast(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <typename T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Several { T items[N]; };

#define KERNEL(name, In, Out) \\
  __device__ __forceinline__ Out name##_body(In x); \\
  extern "C" __global__ void name(const In* src, Out* dst) { \\
    dst[threadIdx.x] = name##_body(src[threadIdx.x]); \\
  } \\
  __device__ __forceinline__ Out name##_body(In x)
`;

function kernels({ name, plan, intrinsic, width, callee, lanes }) {
  const call = lanes === 2 ? intrinsic.two : intrinsic.one;
  const bitsOf = (side, count) => (width === 1 ? side.unitBits : count * side.storedBits);
  const whole = (side) => {
    const bits = bitsOf(side, width);
    return bits <= 32 || width === 1 ? holder(bits) : `Several<unsigned, ${bits / 32}>`;
  };
  const isOneNumber = !whole(plan.from).startsWith("Several");
  const vector = relocate(vectorType(plan.from, width), (key) => key);
  const argument = isOneNumber ? "x" : `bit_cast<${vector}>(x)`;
  const part = holder(bitsOf(plan.to, lanes));
  const types = `${name}_in, ${name}_out`;
  // The instructions need zeros above a 6-bit code. NVIDIA leaves that to the caller, so ours may too.
  const isPadded = plan.from.codeBits === 6;
  const promise = isPadded ? `__builtin_assume((x & 0xc0c0c0c0u) == 0u);` : "";
  return `
using ${name}_in = ${whole(plan.from)};
using ${name}_out = ${whole(plan.to)};
__device__ __forceinline__ ${part} ${name}_intrinsic(${call.takes} x) { ${intrinsicBody(intrinsic, call, part)} }
KERNEL(ours_${name}, ${types}) { ${promise} return bit_cast<${name}_out>(narrowcast::${callee}(${argument})); }
KERNEL(theirs_${name}, ${types}) {
  ${promise}
  const auto in = bit_cast<Several<${call.takes}, ${width / lanes}>>(x);
  Several<${part}, ${width / lanes}> out;
#pragma unroll
  for (int at = 0; at < ${width / lanes}; ++at) out.items[at] = ${name}_intrinsic(in.items[at]);
  return bit_cast<${name}_out>(out);
}`;
}

/** The kernel `idle` only moves a word, and so shows what is not the conversion's. */
export function rivalSource(headers, rivals) {
  const includes = headers.map((header) => `#include "${header}"`);
  const idle = "KERNEL(idle, unsigned, unsigned) { return x; }";
  return [VENDOR_INCLUDES, ...includes, PRELUDE, idle, ...rivals.map(kernels), ""].join("\n");
}
