// f16 arithmetic on the host: ours, or NVIDIA's under TIME_NVIDIA. The source is pairs of operands.
#include "serve.hpp"

#ifdef TIME_NVIDIA
#include <cuda_fp16.h>
using Half = __half;
#else
#include "cuda/timed.cuh"
using Half = narrowcast::f16_t;
#endif

template <typename Operate>
Task each(Operate operate) {
  return [=](const void* src, void* dst, Count count) {
    const Half* operands = static_cast<const Half*>(src);
    Half* results = static_cast<Half*>(dst);
    for (Count i = 0; i < count; ++i) results[i] = operate(operands[2 * i], operands[2 * i + 1]);
  };
}

int main() {
  serve({
      {"add", each([](Half a, Half b) { return a + b; })},
      {"sub", each([](Half a, Half b) { return a - b; })},
      {"mul", each([](Half a, Half b) { return a * b; })},
      {"div", each([](Half a, Half b) { return a / b; })},
  });
}
