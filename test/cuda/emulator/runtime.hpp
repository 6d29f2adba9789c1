// What nvcc and the CUDA runtime give a kernel, for a host compiler. TARGET is the architecture.
// With __HIP__, it is what hipcc and HIP give instead, and none of CUDA's own names exist.
#pragma once
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <tuple>

#include "threads.hpp"

#ifdef __HIP__
#define RUNTIME(name) hip##name
#define __HIPCC__
#define __HIP_DEVICE_COMPILE__ 1
#else
#include "assembly.hpp"

#define RUNTIME(name) cuda##name
#define __CUDACC__
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDA_ARCH__ TARGET
#if TARGET >= 1000
#define __CUDA_ARCH_FAMILY_SPECIFIC__ TARGET
#define __CUDA_ARCH_FEAT_SM100_ALL
#endif
#endif

#define __host__
#define __device__
#define __global__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)

// The sanitizer holds accesses to these alignments, as a device does.
struct alignas(8) uint2 { unsigned x, y; };
struct alignas(16) uint4 { unsigned x, y, z, w; };
struct alignas(8) float2 { float x, y; };
struct float3 { float x, y, z; };
struct alignas(16) float4 { float x, y, z, w; };

enum RUNTIME(Error_t) { RUNTIME(Success), RUNTIME(ErrorInvalidValue) };
using RUNTIME(Stream_t) = const char*;
inline constexpr RUNTIME(Stream_t) RUNTIME(StreamPerThread) = "the caller's stream";

namespace emulator {

template <typename To, typename From>
To same_bits(From from) {
  To to{};
  std::memcpy(&to, &from, std::min(sizeof to, sizeof from));
  return to;
}

template <typename T>
T shuffled(unsigned mask, T value, unsigned lane) {
  return same_bits<T>(exchange(mask, same_bits<unsigned long long>(value), lane));
}

// Other threads get a turn first, so a value read before an atomic may be stale by then.
template <typename T, typename Change>
T atomically(T* address, Change change) {
  pause();
  const T before = *address;
  *address = change(before);
  return before;
}

// Blocks run one after another, so they take turns with one copy. The sanitizer guards the heap,
// as it does not a template's statics.
template <typename T>
T& shared() {
  return *static_cast<T*>(std::memset(std::malloc(sizeof(T)), 0x5a, sizeof(T)));
}

inline void check_stream(RUNTIME(Stream_t) stream) {
  if (stream == nullptr) fail("work went to the default stream");
}

// As on a device, parameters are copied as bytes.
template <typename T>
T parameter(const void* address) {
  alignas(T) unsigned char bytes[sizeof(T)];
  std::memcpy(bytes, address, sizeof bytes);
  return *reinterpret_cast<T*>(bytes);
}

}  // namespace emulator

inline void __syncthreads() { emulator::await_block(); }

#ifdef __HIP__
#define warpSize static_cast<int>(emulator::wavefront_size())

inline unsigned __lane_id() { return threadIdx.x % emulator::wavefront_size(); }
inline void __builtin_amdgcn_wave_barrier() { emulator::await_wavefront(); }
inline void __builtin_amdgcn_fence(int, const char*) {}
inline unsigned long long __ballot(int vote) { return emulator::ballot(vote != 0); }

// `lane` counts within this lane's group of `width`.
inline unsigned __shfl(unsigned value, int lane, int width = warpSize) {
  return emulator::permute(value, (__lane_id() & -width) + (lane & (width - 1)));
}

// A lane whose partner lies in a later group keeps its own value.
inline unsigned __shfl_xor(unsigned value, int distance, int width = warpSize) {
  const unsigned own = __lane_id(), partner = own ^ distance;
  return emulator::permute(value, partner >= ((own + width) & -width) ? own : partner);
}
#else
inline void __syncwarp(unsigned mask = ~0u) { emulator::await_warp(mask); }

template <typename T>
T __shfl_sync(unsigned mask, T value, int lane) { return emulator::shuffled(mask, value, lane % 32); }

template <typename T>
T __shfl_xor_sync(unsigned mask, T value, int distance) {
  return emulator::shuffled(mask, value, threadIdx.x % 32 ^ distance);
}
#endif

template <typename T>
T atomicMax(T* address, T value) {
  return emulator::atomically(address, [=](T before) { return std::max(before, value); });
}

template <typename T>
T atomicOr(T* address, T value) {
  return emulator::atomically(address, [=](T before) { return before | value; });
}

template <typename T>
T atomicCAS(T* address, T expected, T value) {
  return emulator::atomically(address, [=](T before) { return before == expected ? value : before; });
}

inline int __clz(int word) { return word == 0 ? 32 : __builtin_clz(word); }
inline float __uint_as_float(unsigned bits) { return emulator::same_bits<float>(bits); }
inline unsigned __float_as_uint(float value) { return emulator::same_bits<unsigned>(value); }

inline RUNTIME(Error_t) RUNTIME(MemsetAsync)(void* address, int byte, size_t size, RUNTIME(Stream_t) stream) {
  emulator::check_stream(stream);
  std::memset(address, byte, size);
  return RUNTIME(Success);
}

template <typename... Parameters>
RUNTIME(Error_t) RUNTIME(LaunchKernel)(void (*kernel)(Parameters...), dim3 grid, dim3 block, void** arguments,
                                       size_t, RUNTIME(Stream_t) stream) {
  emulator::check_stream(stream);
  const std::tuple<Parameters...> values{emulator::parameter<Parameters>(*arguments++)...};
  emulator::run_grid(grid.x, block.x, [&] { std::apply(kernel, values); });
  return RUNTIME(Success);
}
