// How the generated sources describe a conversion to its checks.
#pragma once

#include "harness.cuh"

namespace harness {

struct Side {
  // The width of a code and its padding, the distance between elements, and an array entry's width.
  unsigned bits, padding, stride, unit;
  bool high_first;
};

struct Job {
  Machine machine;
  const u8* src;
  u8* dst;
  // Calls of a function, or elements of an array.
  u64 count;
  // Functions take random words, and arrays draw their own.
  const unsigned* random = nullptr;
  unsigned seed = 0;
  u64 start = 0;
  cudaStream_t stream = nullptr;

  template <typename T>
  ANYWHERE const T* src_as() const { return reinterpret_cast<const T*>(src); }
  template <typename T>
  ANYWHERE T* dst_as() const { return reinterpret_cast<T*>(dst); }
};

using Runner = cudaError_t (*)(const Job&);

struct Form {
  const char* suffix;
  // Zero for the scalar function.
  unsigned width;
  Runner run;
};

struct Conversion {
  std::string name;
  Side from, to;
  // Zero unless rounding is stochastic.
  unsigned random_bits;
  std::vector<Form> functions;
  Runner software;
  // `_launch` on the GPU, and `_array` on the host.
  Runner array;
  bool is_timed;
  // A kernel around NVIDIA's function, if there is one.
  Runner peer;
};

bool add_conversion(const Conversion& conversion);

template <typename Caller>
struct Calls {
  Job job;

  ANYWHERE void operator()(u64 index) const {
    const auto* random = reinterpret_cast<const typename Caller::Random*>(job.random) + index;
    auto result = Caller::call(job.src_as<typename Caller::In>()[index], random);
    job.dst_as<decltype(result)>()[index] = result;
  }
};

template <typename Caller>
cudaError_t run_calls(const Job& job) {
  for_each(job.machine, job.count, Calls<Caller>{job});
  return cudaSuccess;
}

template <typename Caller>
Form function_form(const char* suffix, unsigned width) {
  return {suffix, width, run_calls<Caller>};
}

template <typename T, int N>
struct alignas(sizeof(T) * N) Aligned {
  T items[N];
};

// What a kernel author would write for whole, aligned arrays: 16 bytes of the wider side a thread.
template <typename Peer, typename Out, int N>
__global__ void peer_kernel(const Aligned<typename Peer::In, N>* __restrict__ src,
                            Aligned<Out, N>* __restrict__ dst) {
  const u64 index = u64{blockIdx.x} * blockDim.x + threadIdx.x;
  const auto in = src[index];
  Aligned<Out, N> out;
#pragma unroll
  for (int at = 0; at < N; ++at) out.items[at] = Peer::call(in.items[at]);
  dst[index] = out;
}

template <typename Peer>
cudaError_t run_peer(const Job& job) {
  using In = typename Peer::In;
  using Out = typename Peer::Out;
  constexpr int calls = 16 / (sizeof(In) > sizeof(Out) ? sizeof(In) : sizeof(Out));
  if (architecture() < Peer::since) return cudaErrorNotSupported;
  peer_kernel<Peer, Out, calls><<<static_cast<unsigned>(job.count / (256 * calls * Peer::lanes)), 256>>>(
      job.src_as<Aligned<In, calls>>(), job.dst_as<Aligned<Out, calls>>());
  return cudaGetLastError();
}

}  // namespace harness
