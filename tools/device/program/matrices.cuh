// How the generated sources describe a matrix format to its checks.
#pragma once

#include "harness.cuh"

namespace harness {

struct MatrixJob {
  Machine machine;
  // The values, then each tensor.
  std::vector<u8*> arrays;
  u64 rows, cols;
  float tensor_scale;
  unsigned seed;
  u64 start;
};

using MatrixRunner = cudaError_t (*)(const MatrixJob&);

// A matrix format with one kind of values: f32, f16 or bf16.
struct Matrix {
  std::string name;
  unsigned value_bytes, tensors;
  // Either is null if the spec lacks it.
  MatrixRunner quantize, dequantize;
  // The rows and columns that are timed, then the bytes of each tensor.
  std::vector<u64> timed;
};

bool add_matrix(const Matrix& format);

}  // namespace harness
