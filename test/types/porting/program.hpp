// Runs the cases that program.ts writes, on a GPU if nvcc finds one. It prints each that gives the wrong bits.
#include <cstdio>
#include <cstring>
#include <iomanip>
#include <sstream>
#include <type_traits>
#include <vector>

#if defined(__CUDACC__) || defined(__HIP__)
#define ANYWHERE __host__ __device__ __attribute__((noinline))
#define HELPER __host__ __device__
#else
#define ANYWHERE
#define HELPER
#endif

using namespace narrowcast;
using u64 = unsigned long long;

template <typename T>
HELPER T as(u64 code) {
  T value;
  memcpy(static_cast<void*>(&value), &code, sizeof value);
  return value;
}

template <typename T>
HELPER u64 bits(const T& value) {
  static_assert(sizeof value <= sizeof(u64));
  u64 code = 0;
  memcpy(&code, &value, sizeof value);
  return code;
}

struct Check {
  u64 which, i, j, k, expected, got;
};

HELPER u64 apply_anywhere(u64 which, u64 i, u64 j, u64 k);
bool apply_on_host(Check& check);

#if defined(__CUDACC__) || defined(__HIP__)
__global__ void apply_all(Check* checks, size_t count) {
  for (size_t at = threadIdx.x; at < count; at += blockDim.x) {
    checks[at].got = apply_anywhere(checks[at].which, checks[at].i, checks[at].j, checks[at].k);
  }
}
#endif

#ifdef __NVCC__
cudaError_t launch_on_types(const f16_t* src, __nv_bfloat16* dst, const float* wide, packed_span<e2m1_t> narrow) {
  return wide ? f32_to_e2m1_launch(wide, narrow, 8, 0) : f16_to_bf16_launch(src, dst, 1, nullptr);
}

bool apply_on_device(std::vector<Check>& checks) {
  const size_t size = checks.size() * sizeof(Check);
  Check* there;
  if (cudaMalloc(&there, size) != cudaSuccess) return false;
  cudaMemcpy(there, checks.data(), size, cudaMemcpyHostToDevice);
  apply_all<<<1, 128>>>(there, checks.size());
  if (cudaMemcpy(checks.data(), there, size, cudaMemcpyDeviceToHost) != cudaSuccess) std::puts("the kernel failed");
  std::fputs("ran on a GPU\n", stderr);
  return true;
}
#else
bool apply_on_device(std::vector<Check>&) { return false; }
#endif

int main(int, char** arguments) {
  std::vector<Check> checks;
  std::FILE* const file = std::fopen(arguments[1], "rb");
  for (Check check; std::fread(&check, sizeof check, 1, file) == 1;) checks.push_back(check);
  std::fclose(file);
  const bool is_done = apply_on_device(checks);
  u64 reported = ~0ull;
  for (Check& check : checks) {
    if (!apply_on_host(check) && !is_done) check.got = apply_anywhere(check.which, check.i, check.j, check.k);
    if (check.got == check.expected || check.which == reported) continue;
    reported = check.which;
    std::printf("%llu of %llx %llx %llx gave %llx, not %llx\n", check.which, check.i, check.j, check.k, check.got, check.expected);
  }
  std::printf("%zu checked\n", checks.size());
}
