// Memory, files and comparisons on either machine.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>

#include "harness.cuh"

namespace harness {
namespace {

void copy(Machine machine, void* to, const void* from, u64 size) {
  if (size == 0) return;
  if (machine == Machine::gpu) require(cudaMemcpy(to, from, size, cudaMemcpyDefault));
  else std::memcpy(to, from, size);
}

struct FindDifference {
  const u8 *a, *b;
  u64 size;
  u64* first;

  ANYWHERE void operator()(u64 word) const {
    const u64 start = 8 * word;
    const auto load = [&](const u8* bytes) { return reinterpret_cast<const u64*>(bytes)[word]; };
    if (start + 8 <= size && load(a) == load(b)) return;
    for (u64 at = start; at < start + 8 && at < size && at < *first; ++at) {
      if (a[at] == b[at]) continue;
#ifdef __CUDA_ARCH__
      atomicMin(first, at);
#else
      *first = at;
#endif
    }
  }
};

}  // namespace

void require(cudaError_t status) {
  if (status != cudaSuccess) fail("CUDA reports: %s", cudaGetErrorString(status));
}

void require_gpu(Machine machine) {
  if (machine != Machine::gpu) skip("needs a GPU");
}

int architecture() {
  int major, minor;
  require(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  require(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0));
  return 10 * major + minor;
}

Bytes read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot read %s", path.c_str());
  return Bytes(std::istreambuf_iterator<char>(file), {});
}

Bytes noise(u64 size) {
  Bytes bytes(size);
  for (u64 at = 0; at < size; ++at) bytes[at] = u8(scramble(unsigned(at), unsigned(size)));
  return bytes;
}

u64 take(const u8*& bytes, unsigned bits) {
  u64 value = 0;
  std::memcpy(&value, bytes, (bits + 7) / 8);
  bytes += (bits + 7) / 8;
  return value;
}

Buffer::Buffer(Machine machine, u64 size) : machine_(machine), size_(size) {
  if (machine == Machine::host) {
    data_ = std::aligned_alloc(256, (size / 256 + 1) * 256);
    if (data_ == nullptr) fail("out of memory");
    return;
  }
  const cudaError_t status = cudaMalloc(&data_, std::max(size, 1ull));
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    skip("needs more GPU memory");
  }
  require(status);
}

Buffer::Buffer(Machine machine, const Bytes& content) : Buffer(machine, content.size()) {
  copy(machine, data_, content.data(), size_);
}

Buffer::~Buffer() {
  if (machine_ == Machine::gpu) cudaFree(data_);
  else std::free(data_);
}

Bytes Buffer::read() const {
  Bytes bytes(size_);
  copy(machine_, bytes.data(), data_, size_);
  return bytes;
}

void Buffer::repeat(const Bytes& pattern) {
  copy(machine_, data_, pattern.data(), std::min<u64>(pattern.size(), size_));
  for (u64 done = pattern.size(); done < size_; done *= 2) {
    copy(machine_, data() + done, data_, std::min(done, size_ - done));
  }
}

u64 first_difference(Machine machine, const u8* a, const u8* b, u64 size) {
  Buffer first(machine, sizeof size);
  copy(machine, first.data(), &size, sizeof size);
  for_each(machine, (size + 7) / 8, FindDifference{a, b, size, first.data<u64>()});
  copy(machine, &size, first.data(), sizeof size);
  return size;
}

}  // namespace harness
