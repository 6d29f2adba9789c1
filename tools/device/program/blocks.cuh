// How the generated sources describe a block format to its checks.
#pragma once

#include "harness.cuh"

namespace harness {

// With interleaved blocks, `scales` holds everything.
struct BlockJob {
  Machine machine;
  u8 *values, *scales, *elements;
  u64 count;
  float tensor_scale;
  unsigned seed;
  u64 start;
};

using BlockRunner = cudaError_t (*)(const BlockJob&);

// A block format with one kind of values: f32, f16 or bf16.
struct Blocks {
  std::string name;
  unsigned size, value_bytes;
  // The bytes that a block takes in each array.
  unsigned scale_stride, element_stride;
  // Either is null if the spec lacks it.
  BlockRunner quantize, dequantize;
};

bool add_blocks(const Blocks& format);

}  // namespace harness
