// f16 and bf16 arithmetic on the host: ours, NVIDIA's or CUTLASS's. The source is pairs of operands.
#include "serve.hpp"

#if defined(TIME_NVIDIA)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
using Half = __half;
using Brain = __nv_bfloat16;
#elif defined(TIME_CUTLASS)
#include <cutlass/numeric_types.h>
using Half = cutlass::half_t;
using Brain = cutlass::bfloat16_t;
#else
#include "cuda/timed.cuh"
using Half = narrowcast::f16_t;
using Brain = narrowcast::bf16_t;
#endif

template <typename T, typename Operate>
Task each(Operate operate) {
  return [=](const void* src, void* dst, Count count) {
    const T* operands = static_cast<const T*>(src);
    T* results = static_cast<T*>(dst);
    for (Count i = 0; i < count; ++i) results[i] = operate(operands[2 * i], operands[2 * i + 1]);
  };
}

int main() {
  const auto add = [](auto a, auto b) { return a + b; };
  const auto sub = [](auto a, auto b) { return a - b; };
  const auto mul = [](auto a, auto b) { return a * b; };
  const auto div = [](auto a, auto b) { return a / b; };
  serve({
      {"f16 add", each<Half>(add)},
      {"f16 sub", each<Half>(sub)},
      {"f16 mul", each<Half>(mul)},
      {"f16 div", each<Half>(div)},
      {"bf16 add", each<Brain>(add)},
      {"bf16 sub", each<Brain>(sub)},
      {"bf16 mul", each<Brain>(mul)},
      {"bf16 div", each<Brain>(div)},
  });
}
