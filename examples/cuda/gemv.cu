// Multiplies a matrix of e4m3 weights by a vector, decoding four weights from each 32-bit load.
// The same header encodes the weights on the host, and gives the host the GPU's very bits.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "fp8.cuh"

constexpr int kRows = 512;
constexpr int kColumns = 1024;
constexpr int kWordsPerRow = kColumns / 4;
constexpr int kWarp = 32;

// One lane's share of a row's dot product.
__host__ __device__ float lane_sum(const unsigned* row, const float* x, int lane) {
  float sum = 0;
  for (int word = lane; word < kWordsPerRow; word += kWarp) {
    const narrowcast::vec<float, 4> weights = narrowcast::e4m3_to_f32_x4(row[word]);
    for (int i = 0; i < 4; ++i) sum = fmaf(weights[i], x[4 * word + i], sum);
  }
  return sum;
}

// One warp takes each row.
__global__ void gemv(const unsigned* matrix, const float* x, float* y) {
  float sum = lane_sum(matrix + blockIdx.x * kWordsPerRow, x, threadIdx.x);
  for (int step = kWarp / 2; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

// Adds in the kernel's order, so that the two must agree exactly.
std::vector<float> gemv_on_host(const std::vector<unsigned>& matrix, const std::vector<float>& x) {
  std::vector<float> y(kRows);
  for (int row = 0; row < kRows; ++row) {
    float sums[kWarp];
    for (int lane = 0; lane < kWarp; ++lane) {
      sums[lane] = lane_sum(&matrix[row * kWordsPerRow], x.data(), lane);
    }
    for (int step = kWarp / 2; step > 0; step /= 2) {
      for (int lane = 0; lane < step; ++lane) sums[lane] += sums[lane + step];
    }
    y[row] = sums[0];
  }
  return y;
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

std::vector<float> gemv_on_gpu(const std::vector<unsigned>& matrix, const std::vector<float>& x) {
  std::vector<float> y(kRows);
  unsigned* gpu_matrix = upload(matrix);
  float* gpu_x = upload(x);
  float* gpu_y = upload(y);
  gemv<<<kRows, kWarp>>>(gpu_matrix, gpu_x, gpu_y);
  check(cudaGetLastError());
  check(cudaMemcpy(y.data(), gpu_y, kRows * sizeof(float), cudaMemcpyDeviceToHost));
  check(cudaFree(gpu_matrix));
  check(cudaFree(gpu_x));
  check(cudaFree(gpu_y));
  return y;
}

// The distance from the product of the unrounded weights, relative to that product's length.
double relative_error(const std::vector<float>& weights, const std::vector<float>& x,
                      const std::vector<float>& y) {
  double signal = 0, noise = 0;
  for (int row = 0; row < kRows; ++row) {
    double exact = 0;
    for (int i = 0; i < kColumns; ++i) exact += double{weights[row * kColumns + i]} * x[i];
    signal += exact * exact;
    noise += (y[row] - exact) * (y[row] - exact);
  }
  return std::sqrt(noise / signal);
}

int main() {
  std::mt19937 engine(1);
  std::normal_distribution<float> normal;
  std::vector<float> weights(kRows * kColumns), x(kColumns);
  for (float& weight : weights) weight = normal(engine);
  for (float& value : x) value = normal(engine);

  std::vector<unsigned> matrix(kRows * kWordsPerRow);
  unsigned char* codes = reinterpret_cast<unsigned char*>(matrix.data());
  narrowcast::f32_to_e4m3_array(weights.data(), codes, weights.size());

  // Rounding to three mantissa bits costs about 2.7%; truncating would cost twice that.
  const std::vector<float> y = gemv_on_host(matrix, x);
  const double error = relative_error(weights, x, y);
  std::printf("host: %.2f%% from the product in f32\n", 100 * error);
  if (!(error < 0.03)) return 1;

  int gpus = 0;
  const cudaError_t status = cudaGetDeviceCount(&gpus);
  if (status != cudaSuccess) {
    std::printf("GPU: skipped (%s)\n", cudaGetErrorString(status));
    return 0;
  }
  const bool agrees = gemv_on_gpu(matrix, x) == y;
  std::printf("GPU: %s\n", agrees ? "the same as the host" : "differs from the host");
  return agrees ? 0 : 1;
}
