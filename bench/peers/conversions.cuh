// Kernels that load sixteen elements, convert them and store them. They differ only in who converts.
#pragma once
#include <cutlass/numeric_conversion.h>

template <int Bytes>
struct alignas(Bytes < 16 ? Bytes : 16) Packed {
  unsigned words[Bytes / 4];
};

template <typename To, typename From>
__device__ __forceinline__ To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

template <typename To, typename From>
__device__ __forceinline__ cutlass::Array<To, 16> by_cutlass(cutlass::Array<From, 16> elements) {
  return cutlass::NumericArrayConverter<To, From, 16>()(elements);
}

#define CONVERSION_KERNEL(name, from_bits, to_bits, Argument, ...)                                  \
  extern "C" __global__ void name(const Packed<2 * from_bits>* src, Packed<2 * to_bits>* dst) {     \
    const Packed<2 * from_bits> packed = src[threadIdx.x];                                          \
    dst[threadIdx.x] = same_bits<Packed<2 * to_bits>>(__VA_ARGS__(same_bits<Argument>(packed)));    \
  }
