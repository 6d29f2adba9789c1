// NVIDIA's types as arguments. It compiles for the device, and checks the results on the host.
// cuda_fp4.h has unused parameters of its own.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp8.h>
#pragma GCC diagnostic pop

#include "float16.cuh"
#include "fp6-fp4.cuh"
#include "fp8.cuh"

using namespace narrowcast;

NARROWCAST_INLINE int first_wrong(float one, float two) {
  const __half half(two);
  const __nv_fp8x4_e4m3 four(make_float4(one, two, -one, -two));
  const bool results[] = {
      f16_to_f32(half) == two,
      f16_to_f32_bits(half) == 0x40000000u,
      f16_to_e4m3(half) == __nv_fp8_e4m3(two).__x,
      f16_to_f32_x2(__floats2half2_rn(one, two))[1] == two,
      bf16_to_f32(__nv_bfloat16(two)) == two,
      bf16_to_f32_x2(__floats2bfloat162_rn(one, two))[0] == one,
      e4m3_to_f32(__nv_fp8_e4m3(two)) == two,
      e5m2_to_f32(__nv_fp8_e5m2(-two)) == -two,
      e4m3_to_f32_x4(four)[3] == -two,
      e3m2_to_f32(__nv_fp6_e3m2(two)) == two,
      e2m1_to_f32(__nv_fp4_e2m1(-one)) == -one,
      f32_to_e4m3_x4(vec<float, 4>{{one, two, -one, -two}}) == four.__x,
#ifdef __CUDACC__
      f32_to_e4m3_x4(make_float4(one, two, -one, -two)) == four.__x,
#endif
  };
  int number = 1;
  for (const bool is_right : results) {
    if (!is_right) return number;
    ++number;
  }
  return 0;
}

#ifdef __CUDACC__
__global__ void on_device(const float* values, int* wrong) {
  *wrong = first_wrong(values[0], values[1]);
}

cudaError_t launch(const __half* src, __nv_fp8_e4m3* dst) {
  return f16_to_e4m3_launch(src, dst, 1, nullptr);
}
#endif

int main() { return first_wrong(1.0f, 2.0f); }
