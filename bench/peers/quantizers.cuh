// Bare kernels on NVIDIA's intrinsics that quantise bf16. A thread takes 32 values. Nothing is checked,
// and a block that is tiny or not finite comes out wrong.
#pragma once
#include <cuda_bf16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

namespace peers {

template <int Words>
struct alignas(Words % 4 == 0 ? 16 : 8) Run {
  unsigned words[Words];
};

struct Pairs {
  uint4 vectors[4];
  __device__ __forceinline__ const unsigned* words() const { return &vectors[0].x; }
};

// __hmax2 on __habs2 takes three instructions where this takes one.
__device__ __forceinline__ unsigned larger(unsigned a, unsigned b) {
  asm("max.xorsign.abs.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

__device__ __forceinline__ float amax(const unsigned* pairs, int count) {
  unsigned largest = pairs[0];
#pragma unroll
  for (int at = 1; at < count; ++at) largest = larger(largest, pairs[at]);
  return __uint_as_float(larger(largest, largest << 16) & 0x7fff0000);
}

__device__ __forceinline__ float2 floats(unsigned pair) { return {__uint_as_float(pair << 16), __uint_as_float(pair & 0xffff0000)}; }

__device__ __forceinline__ float2 times_power(unsigned pair, unsigned powers) {
  const __nv_bfloat162 product = __hmul2(reinterpret_cast<__nv_bfloat162&>(pair), reinterpret_cast<__nv_bfloat162&>(powers));
  return floats(reinterpret_cast<const unsigned&>(product));
}

// Each encodes the 32 values that `at` gives in pairs. `top` is the exponent of its largest element.
template <__nv_fp8_interpretation_t Kind, int Top>
struct Fp8 {
  static constexpr int words = 8, top = Top;
  template <typename At>
  static __device__ __forceinline__ void encode(At at, unsigned* out) {
    unsigned short codes[16];
#pragma unroll
    for (int pair = 0; pair < 16; ++pair) codes[pair] = __nv_cvt_float2_to_fp8x2(at(pair), __NV_SATFINITE, Kind);
    memcpy(out, codes, sizeof codes);
  }
};

template <__nv_fp6_interpretation_t Kind, int Top>
struct Fp6 {
  static constexpr int words = 6, top = Top;
  template <typename At>
  static __device__ __forceinline__ void encode(At at, unsigned* out) {
    unsigned quads[8];
#pragma unroll
    for (int quad = 0; quad < 8; ++quad) {
      const unsigned bytes = __nv_cvt_float2_to_fp6x2(at(2 * quad), Kind, cudaRoundNearest) |
                             unsigned{__nv_cvt_float2_to_fp6x2(at(2 * quad + 1), Kind, cudaRoundNearest)} << 16;
      const unsigned halves = (bytes & 0x003f003f) | (bytes >> 2 & 0x0fc00fc0);
      quads[quad] = (halves & 0xfff) | (halves >> 4 & 0xfff000);
    }
#pragma unroll
    for (int word = 0; word < 6; ++word) {
      out[word] = __byte_perm(quads[word + word / 3], quads[word + word / 3 + 1], word % 3 == 0 ? 0x4210 : word % 3 == 1 ? 0x5421 : 0x6542);
    }
  }
};

struct Fp4 {
  static constexpr int words = 4, top = 2;
  template <typename At>
  static __device__ __forceinline__ void encode(At at, unsigned* out) {
#if __CUDA_ARCH__ >= 1000
    // The intrinsic's bytes would need joining.
#pragma unroll
    for (int word = 0; word < 4; ++word) {
      const float2 a = at(4 * word), b = at(4 * word + 1), c = at(4 * word + 2), d = at(4 * word + 3);
      asm("{ .reg .b8 a, b, c, d; cvt.rn.satfinite.e2m1x2.f32 a, %2, %1; cvt.rn.satfinite.e2m1x2.f32 b, %4, %3;"
          " cvt.rn.satfinite.e2m1x2.f32 c, %6, %5; cvt.rn.satfinite.e2m1x2.f32 d, %8, %7; mov.b32 %0, {a, b, c, d}; }"
          : "=r"(out[word]) : "f"(a.x), "f"(a.y), "f"(b.x), "f"(b.y), "f"(c.x), "f"(c.y), "f"(d.x), "f"(d.y));
    }
#else
    unsigned char codes[16];
#pragma unroll
    for (int pair = 0; pair < 16; ++pair) codes[pair] = __nv_cvt_float2_to_fp4x2(at(pair), __NV_E2M1, cudaRoundNearest);
    memcpy(out, codes, sizeof codes);
#endif
  }
};

// With six fraction bits, its largest element has the exponent 0.
struct Int8 {
  static constexpr int words = 8, top = 0;
  template <typename At>
  static __device__ __forceinline__ void encode(At at, unsigned* out) {
#pragma unroll
    for (int pair = 15; pair >= 0; --pair) {
      const unsigned above = pair % 2 ? 0 : out[pair / 2];
      asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, %3;"
          : "=r"(out[pair / 2]) : "r"(__float2int_rn(at(pair).y)), "r"(__float2int_rn(at(pair).x)), "r"(above));
    }
  }
};

template <typename Element, int FractionBits = 0>
__device__ __forceinline__ void mx(const Pairs* src, unsigned char* scales, void* elements) {
  const unsigned block = blockIdx.x * blockDim.x + threadIdx.x;
  const Pairs values = src[block];
  const int scale = max(static_cast<int>(__float_as_uint(amax(values.words(), 16)) >> 23) - Element::top, 0);
  const unsigned powers = (254 + FractionBits - scale) * 0x00800080;
  Run<Element::words> codes;
  Element::encode([&](int pair) { return times_power(values.words()[pair], powers); }, codes.words);
  scales[block] = scale;
  static_cast<Run<Element::words>*>(elements)[block] = codes;
}

// The divisions are those of NVFP4's definition.
__device__ __forceinline__ void nvfp4(const Pairs* src, unsigned char* scales, void* elements, float tensor_scale) {
  const unsigned run = blockIdx.x * blockDim.x + threadIdx.x;
  const Pairs values = src[run];
  const auto wanted = [&](int half) { return fmaxf(amax(values.words() + 8 * half, 8) / 6.0f / tensor_scale, 0.015625f); };
  const unsigned short both = __nv_cvt_float2_to_fp8x2({wanted(0), wanted(1)}, __NV_SATFINITE, __NV_E4M3);
  const float2 stored = __half22float2(__nv_cvt_fp8x2_to_halfraw2(both, __NV_E4M3));
  const float multipliers[] = {1.0f / tensor_scale / stored.x, 1.0f / tensor_scale / stored.y};
  Run<4> codes;
  const auto scaled = [&](int pair) {
    const float2 both = floats(values.words()[pair]);
    return float2{both.x * multipliers[pair / 8], both.y * multipliers[pair / 8]};
  };
  Fp4::encode(scaled, codes.words);
  reinterpret_cast<unsigned short*>(scales)[run] = both;
  static_cast<Run<4>*>(elements)[run] = codes;
}

}  // namespace peers

#define QUANTIZING_KERNEL(name, ...)                                                                   \
  extern "C" __global__ void name##_bare(const peers::Pairs* src, unsigned char* scales, void* elements, float tensor_scale) { \
    peers::__VA_ARGS__;                                                                                \
  }

QUANTIZING_KERNEL(mxfp8_e4m3, mx<peers::Fp8<__NV_E4M3, 8>>(src, scales, elements))
QUANTIZING_KERNEL(mxfp8_e5m2, mx<peers::Fp8<__NV_E5M2, 15>>(src, scales, elements))
QUANTIZING_KERNEL(mxfp6_e3m2, mx<peers::Fp6<__NV_E3M2, 4>>(src, scales, elements))
QUANTIZING_KERNEL(mxfp6_e2m3, mx<peers::Fp6<__NV_E2M3, 2>>(src, scales, elements))
QUANTIZING_KERNEL(mxfp4, mx<peers::Fp4>(src, scales, elements))
QUANTIZING_KERNEL(mxint8, mx<peers::Int8, 6>(src, scales, elements))
QUANTIZING_KERNEL(nvfp4, nvfp4(src, scales, elements, tensor_scale))
