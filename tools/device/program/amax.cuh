// How the generated sources describe a search for the largest magnitude to its checks.
#pragma once

#include "harness.cuh"

namespace harness {

struct Amax {
  std::string name;
  unsigned entry_bytes;
  float (*on_host)(const u8* src, u64 count);
  cudaError_t (*launch)(const u8* src, u64 count, float* result);
};

bool add_amax(const Amax& search);

}  // namespace harness
