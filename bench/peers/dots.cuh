// Dot products over seven layouts, written by hand, and the kernel that they and the readers run in.
#pragma once

#define PEER __device__ __forceinline__

namespace peers {

struct Tensors {
  const unsigned char *first, *second;
  unsigned rows, runs;
};

// Each weight is an f32, as a reader gives it, so the sum is the same to the bit.
struct SameSum {
  float total;
  const float* x;
  PEER void add(int lane, float level, float scale) { total = fmaf(level * scale, x[lane], total); }
  PEER void add(int lane, float level, float scale, float least) { total = fmaf(fmaf(level, scale, least), x[lane], total); }
  PEER void close(float) {}
};

// The scale is taken out of the sum, which saves a product a weight and rounds differently.
struct FactoredSum {
  float total;
  const float* x;
  float part = 0;
  PEER void add(int lane, float level, float) { part = fmaf(level, x[lane], part); }
  PEER void add(int lane, float level, float scale, float least) { total = fmaf(fmaf(level, scale, least), x[lane], total); }
  PEER void close(float scale) { total = fmaf(part, scale, total), part = 0; }
};

template <typename T>
PEER T at(const unsigned char* bytes, unsigned index = 0) { return reinterpret_cast<const T*>(bytes)[index]; }

PEER unsigned word_of_halves(const unsigned char* bytes, unsigned word) {
  return at<unsigned short>(bytes, 2 * word) | unsigned{at<unsigned short>(bytes, 2 * word + 1)} << 16;
}

PEER float signed_byte(unsigned word, unsigned byte) {
  float value;
  asm("{ .reg .b32 byte; bfe.s32 byte, %1, %2, 8; cvt.rn.f32.s32 %0, byte; }" : "=f"(value) : "r"(word), "r"(8 * byte));
  return value;
}

PEER float half(unsigned code) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<unsigned short>(code)));
  return value;
}

PEER unsigned select_bytes(unsigned low, unsigned high, unsigned selectors) {
  unsigned word;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(selectors));
  return word;
}

PEER unsigned and_xor(unsigned word, unsigned mask, unsigned flip) {
  asm("lop3.b32 %0, %0, %1, %2, 0x6a;" : "+r"(word) : "r"(mask), "r"(flip));
  return word;
}

PEER unsigned rotated(unsigned word, unsigned count) { return word >> count % 32 | word << (0u - count) % 32; }

// At the top of a signed byte, a nibble less 8 is sixteen times its level.
template <typename Sum>
PEER void gguf_q4_0(Tensors tensors, unsigned, unsigned run, Sum& sum) {
  const unsigned char* block = tensors.first + 18ull * run;
  const float d = half(at<unsigned short>(block)) * 0.0625f;
#pragma unroll
  for (int lane = 0; lane < 32; ++lane) {
    const unsigned word = word_of_halves(block + 2, lane % 16 / 4) << (lane < 16 ? 4 : 0);
    sum.add(lane, signed_byte(and_xor(word, 0xf0f0f0f0, 0x80808080), lane % 4), d);
  }
  sum.close(d);
}

template <typename Sum>
PEER void gguf_q8_0(Tensors tensors, unsigned, unsigned run, Sum& sum) {
  const unsigned char* block = tensors.first + 34ull * run;
  const float d = half(at<unsigned short>(block));
#pragma unroll
  for (int lane = 0; lane < 32; ++lane) sum.add(lane, signed_byte(at<unsigned short>(block, 1 + lane / 2), lane % 2), d);
  sum.close(d);
}

template <typename Sum>
PEER void gguf_q4_k(Tensors tensors, unsigned, unsigned run, Sum& sum) {
  const unsigned char* block = tensors.first + 144ull * (run / 8);
  const unsigned j = run % 8;
  const uint4 head = at<uint4>(block);
  const unsigned scales = j < 4 ? head.y & 0x3f3f3f3f : (head.w & 0x0f0f0f0f) | (head.y >> 2 & 0x30303030);
  const unsigned minima = j < 4 ? head.z & 0x3f3f3f3f : (head.w >> 4 & 0x0f0f0f0f) | (head.z >> 2 & 0x30303030);
  const float d = half(head.x) * signed_byte(scales >> 8 * (j % 4), 0);
  const float least = -half(head.x >> 16) * signed_byte(minima >> 8 * (j % 4), 0);
  const uint4 a = at<uint4>(block + 16 + 32 * (j / 2)), b = at<uint4>(block + 16 + 32 * (j / 2), 1);
  const unsigned words[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
#pragma unroll
  for (int lane = 0; lane < 32; ++lane) sum.add(lane, signed_byte(words[lane / 4] >> 4 * (j % 2) & 0x0f0f0f0f, lane % 4), d, least);
}

// Rotations bring both parts of a code to the top of its byte, where it is four times its level.
template <typename Sum>
PEER void gguf_q6_k(Tensors tensors, unsigned, unsigned run, Sum& sum) {
  const unsigned char* block = tensors.first + 210ull * (run / 8);
  const unsigned j = run % 8;
  const unsigned char *low = block + 64 * (j / 4) + 32 * (j % 2), *high = block + 128 + 32 * (j / 4);
  const unsigned scales = at<unsigned short>(block + 192, j);
  const float d = half(at<unsigned short>(block + 208)) * 0.25f;
#pragma unroll
  for (int lane = 0; lane < 32; ++lane) {
    const unsigned top = and_xor(rotated(word_of_halves(high, lane / 4), 2 * (j % 4) - 6), 0xc0c0c0c0, 0x80808080);
    const unsigned codes = and_xor(rotated(word_of_halves(low, lane / 4), 4 * (j / 2 % 2) - 2), 0x3c3c3c3c, top);
    const float scale = d * signed_byte(scales, lane / 16);
    sum.add(lane, signed_byte(codes, lane % 4), scale);
    if (lane % 16 == 15) sum.close(scale);
  }
}

// Blackwell has an instruction. Elsewhere a lookup gives twice the level, as a signed byte.
#if __CUDA_ARCH__ >= 1000
constexpr float FP4_UNIT = 1.0f;
PEER float fp4(unsigned word, int lane) {
  unsigned pairs[4];
  asm("{ .reg .b8 a, b, c, d; mov.b32 {a, b, c, d}, %4; cvt.rn.f16x2.e2m1x2 %0, a; cvt.rn.f16x2.e2m1x2 %1, b; cvt.rn.f16x2.e2m1x2 %2, c; cvt.rn.f16x2.e2m1x2 %3, d; }"
      : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3]) : "r"(word));
  unsigned short halves[2];
  asm("mov.b32 {%0, %1}, %2;" : "=h"(halves[0]), "=h"(halves[1]) : "r"(pairs[lane / 2]));
  return half(halves[lane % 2]);
}
#else
constexpr float FP4_UNIT = 0.5f;
PEER float fp4(unsigned word, int lane) {
  const unsigned shift = lane / 4 * 16, sizes = (word & 0x77777777) >> shift;
  const unsigned plus = select_bytes(0x03020100, 0x0c080604, sizes), minus = select_bytes(0xfdfeff00, 0xf4f8fafc, sizes);
  return signed_byte(select_bytes(plus, minus, ((word & 0x88888888) >> (shift + 1)) + 0x3210), lane % 4);
}
#endif

template <typename Sum>
PEER void mxfp4(Tensors tensors, unsigned, unsigned run, Sum& sum) {
  const unsigned code = tensors.first[run];
  const float d = __uint_as_float(code == 0 ? 0x400000 : code == 255 ? 0x7fffffff : code << 23) * FP4_UNIT;
  const uint4 codes = at<uint4>(tensors.second, run);
  const unsigned words[] = {codes.x, codes.y, codes.z, codes.w};
#pragma unroll
  for (int lane = 0; lane < 32; ++lane) sum.add(lane, fp4(words[lane / 8], lane % 8), d);
  sum.close(d);
}

PEER unsigned e4m3_pair(unsigned short codes) {
#if __CUDA_ARCH__ >= 890
  unsigned pair;
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(codes));
#else
  unsigned pair = select_bytes(codes, 0, 0x4140) << 7;
  asm("mul.rn.f16x2 %0, %0, %1;" : "+r"(pair) : "r"(0x5c005c00));
#endif
  return pair;
}

template <typename Sum>
PEER void nvfp4(Tensors tensors, unsigned, unsigned run, Sum& sum, float tensor_scale) {
  const unsigned scales = e4m3_pair(at<unsigned short>(tensors.first, run));
  const uint4 codes = at<uint4>(tensors.second, run);
  const unsigned words[] = {codes.x, codes.y, codes.z, codes.w};
#pragma unroll
  for (int lane = 0; lane < 32; ++lane) {
    const float d = half(scales >> lane / 16 * 16) * (tensor_scale * FP4_UNIT);
    sum.add(lane, fp4(words[lane / 8], lane % 8), d);
    if (lane % 16 == 15) sum.close(d);
  }
}

__device__ const float NF4_LEVELS[] = {
    -1.0f,      -0.6961928f, -0.52507305f, -0.3949175f, -0.28444138f, -0.18477343f, -0.091050036f, 0.0f,
    0.0795803f, 0.1609302f,  0.2461123f,   0.33791524f, 0.44070983f,  0.562617f,    0.72295684f,   1.0f};

// The kernel keeps the levels in shared memory, and each byte here is a level's offset there.
template <typename Sum>
PEER void bnb_nf4(Tensors tensors, unsigned row, unsigned run, Sum& sum, const float* levels) {
  const unsigned number = row * tensors.runs + run;
  const float d = at<float>(tensors.second, number / 2);
  const uint4 codes = at<uint4>(tensors.first, number);
  const unsigned words[] = {codes.x, codes.y, codes.z, codes.w};
#pragma unroll
  for (int lane = 0; lane < 32; ++lane) {
    const unsigned offsets = (lane % 2 ? words[lane / 8] << 2 : words[lane / 8] >> 2) & 0x3c3c3c3c;
    sum.add(lane, at<float>(reinterpret_cast<const unsigned char*>(levels) + select_bytes(offsets, 0, 0x4440 + lane % 8 / 2)), d);
  }
  sum.close(d);
}

template <typename Sum, typename Weights>
PEER void add_all(Sum& sum, const Weights& weights) {
#pragma unroll
  for (int lane = 0; lane < 32; ++lane) sum.total = fmaf(weights[lane], sum.x[lane], sum.total);
}

}  // namespace peers

#define NO_SETUP
#define NF4_SETUP                                                       \
  __shared__ float levels[16];                                          \
  if (threadIdx.x < 16) levels[threadIdx.x] = peers::NF4_LEVELS[threadIdx.x]; \
  __syncthreads();

// A warp takes a row. The last argument adds one run's products to `sum`.
#define DOT_KERNEL(name, Sum, setup, ...)                                                           \
  extern "C" __global__ void name(peers::Tensors tensors, float tensor_scale, const float4* xs, float* ys) { \
    setup;                                                                                          \
    const unsigned row = blockIdx.x;                                                                \
    float total = 0;                                                                                \
    _Pragma("unroll 1") for (unsigned run = threadIdx.x; run < tensors.runs; run += 32) {           \
      float4 x[8];                                                                                  \
      const float4* const first = xs + 8ull * run;                                                  \
      _Pragma("unroll") for (int quad = 0; quad < 8; ++quad) x[quad] = first[quad];                 \
      peers::Sum sum = {total, &x[0].x};                                                            \
      [[maybe_unused]] const unsigned number = row * tensors.runs + run;                            \
      __VA_ARGS__;                                                                                  \
      total = sum.total;                                                                            \
    }                                                                                               \
    ys[32 * row + threadIdx.x] = total;                                                             \
  }
