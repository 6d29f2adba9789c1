// What every section of the device program uses. A check is written once, for either machine, so
// that a machine without a GPU runs nearly all of its code.
#pragma once

#include <cuda_runtime.h>

#include <cstring>
#include <functional>
#include <string>
#include <vector>

#define ANYWHERE __host__ __device__ __forceinline__

namespace harness {

using u8 = unsigned char;
using u64 = unsigned long long;
using Bytes = std::vector<u8>;

enum class Machine { host, gpu };

// The result is of no use but to make the call at namespace scope.
bool add_check(std::string group, std::string name, std::function<void(Machine)> check);

[[noreturn]] void fail(const char* format, ...) __attribute__((format(printf, 1, 2)));
[[noreturn]] void skip(const char* reason);
void require(cudaError_t status);
void require_gpu(Machine machine);

Bytes read_file(const std::string& path);

// The GPU's architecture, such as 90.
int architecture();

// Memory of a machine, aligned to 256 bytes. A check is skipped if the GPU has too little.
class Buffer {
 public:
  Buffer(Machine machine, u64 size);
  Buffer(Machine machine, const Bytes& content);
  Buffer(const Buffer&) = delete;
  ~Buffer();

  template <typename T = u8>
  T* data() const { return static_cast<T*>(data_); }
  Bytes read() const;
  // Fills the whole buffer with copies of the pattern.
  void repeat(const Bytes& pattern);

 private:
  Machine machine_;
  u64 size_;
  void* data_;
};

template <typename Body>
__global__ void each_index(u64 count, Body body) {
  const u64 index = u64{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) body(index);
}

// Calls `body`, whose operator() is ANYWHERE, with every index below `count`.
template <typename Body>
void for_each(Machine machine, u64 count, Body body) {
  if (machine == Machine::host) {
    for (u64 index = 0; index < count; ++index) body(index);
  } else if (count > 0) {
    each_index<<<static_cast<unsigned>((count + 255) / 256), 256>>>(count, body);
    require(cudaGetLastError());
  }
}

// The random word of a stochastic array's element, which also serves as noise.
ANYWHERE unsigned scramble(unsigned word, unsigned salt) {
  word = ((word ^ (word >> 16)) * 0x7feb352du) ^ salt;
  word = (word ^ (word >> 15)) * 0x846ca68bu;
  return word ^ (word >> 16);
}

ANYWHERE unsigned random_word(unsigned seed, u64 index) {
  const unsigned key = scramble(seed + 0x9e3779b9u, 0);
  return scramble(unsigned(index) + key, unsigned(index >> 32) * 0x9e3779b9u + key);
}

Bytes noise(u64 size);

inline float float_of(unsigned bits) {
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// Reads a little-endian number that lies in as few whole bytes as hold `bits`, and moves past it.
u64 take(const u8*& bytes, unsigned bits);

// The offset of the first byte that differs between two aligned arrays, or else `size`.
u64 first_difference(Machine machine, const u8* a, const u8* b, u64 size);

// The number of elements that kernels are timed on.
constexpr u64 timed_count = 1ull << 28;

// Prints a row of the speed table, beside a copy that moves as many bytes, read and written.
// The functions queue their work on the default stream. `peer` may be empty.
void report_speed(const std::string& name, u64 bytes, std::function<void()> ours,
                  std::function<void()> peer = {});

}  // namespace harness
