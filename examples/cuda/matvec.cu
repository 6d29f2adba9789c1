// Multiplies a matrix of Q4_K weights by a vector. For another GGUF type, change the name below.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "gguf.cuh"

#define FORMAT(function) narrowcast::gguf_q4_k_##function

constexpr unsigned kRows = 256;
constexpr unsigned kColumns = 2048;
constexpr unsigned kRuns = kColumns / 32;
constexpr unsigned kWarp = 32;

// One lane's share of a row's dot product: 32 weights at a time.
__host__ __device__ float lane_sum(const void* blocks, const float* x, unsigned row, unsigned lane) {
  float sum = 0;
  for (unsigned run = lane; run < kRuns; run += kWarp) {
    const narrowcast::vec<float, 32> weights = FORMAT(read_x32)(blocks, row * kRuns + run);
    for (int i = 0; i < 32; ++i) sum = fmaf(weights[i], x[32 * run + i], sum);
  }
  return sum;
}

// One warp takes each row.
__global__ void matvec(const void* blocks, const float4* x, float* y) {
  float sum = lane_sum(blocks, &x->x, blockIdx.x, threadIdx.x);
  for (int step = kWarp / 2; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <typename T>
T* upload(const std::vector<T>& data) {
  T* copy;
  check(cudaMalloc(&copy, data.size() * sizeof(T)));
  check(cudaMemcpy(copy, data.data(), data.size() * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

// Compares with the product of the weights that the bulk converter gives.
bool report(const char* machine, const std::vector<float>& weights, const std::vector<float>& x,
            const std::vector<float>& y) {
  bool agrees = true;
  for (unsigned row = 0; row < kRows; ++row) {
    double exact = 0, size = 0;
    for (unsigned i = 0; i < kColumns; ++i) {
      const double product = double{weights[row * kColumns + i]} * x[i];
      exact += product, size += std::abs(product);
    }
    agrees &= std::abs(y[row] - exact) <= 1e-6 * size;
  }
  std::printf("%s: %s the bulk converter\n", machine, agrees ? "agrees with" : "differs from");
  return agrees;
}

int main() {
  // Any bytes are weights. With bit 6 clear in each, every scale is finite. No type takes two a weight.
  std::mt19937 engine(1);
  std::vector<unsigned char> blocks(2 * kRows * kColumns);
  for (unsigned char& byte : blocks) byte = engine() & 0xbf;
  std::vector<float> weights(kRows * kColumns), x(kColumns), y(kRows);
  for (unsigned i = 0; i < kColumns; ++i) x[i] = std::sin(i) / 1024;
  FORMAT(dequantize)(blocks.data(), weights.data(), weights.size());

  for (unsigned row = 0; row < kRows; ++row) {
    for (unsigned lane = 0; lane < kWarp; ++lane) y[row] += lane_sum(blocks.data(), x.data(), row, lane);
  }
  if (!report("host", weights, x, y)) return 1;

  int gpus = 0;
  const cudaError_t status = cudaGetDeviceCount(&gpus);
  if (status != cudaSuccess) {
    std::printf("GPU: skipped (%s)\n", cudaGetErrorString(status));
    return 0;
  }
  float* const gpu_y = upload(std::vector<float>(kRows));
  matvec<<<kRows, kWarp>>>(upload(blocks), reinterpret_cast<const float4*>(upload(x)), gpu_y);
  check(cudaGetLastError());
  check(cudaMemcpy(y.data(), gpu_y, kRows * sizeof(float), cudaMemcpyDeviceToHost));
  return report("GPU", weights, x, y) ? 0 : 1;
}
