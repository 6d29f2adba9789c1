// One C++ contestant, chosen by a TIME_ macro.
#include "serve.hpp"

#if defined(TIME_OURS)

// The place of an array within a buffer, as whatever pointer a function takes.
struct At {
  const void* buffer;
  Count offset = 0;
  template <typename T>
  operator T*() const { return (T*)(static_cast<const char*>(buffer) + offset); }
};

#define TASK(name, call) {#name, [](const void* src, void* dst, Count count) { narrowcast::call; }},
#include "tasks.inc"

#elif defined(TIME_COPY)

// serve.hpp makes a copy of any task.
const std::map<std::string, Task> tasks;

#elif defined(TIME_GGML)

#include <ggml.h>

// The library has it, though the type's traits do not.
extern "C" void dequantize_row_q8_K(const void* blocks, float* values, int64_t count);

const std::map<std::string, Task> tasks = [] {
  const int64_t cols = 1024;
  std::map<std::string, Task> all;
  for (int id = 0; id < GGML_TYPE_COUNT; ++id) {
    const ggml_type type = static_cast<ggml_type>(id);
    const ggml_type_traits* traits = ggml_get_type_traits(type);
    const ggml_to_float_t decode = type == GGML_TYPE_Q8_K ? dequantize_row_q8_K : traits->to_float;
    if (!traits->is_quantized || !decode) continue;
    std::string name = std::string("gguf_") + traits->type_name;
    for (char& letter : name) letter = std::tolower(letter);
    all[name + "_dequantize"] = [=](const void* src, void* dst, Count count) {
      decode(src, static_cast<float*>(dst), count);
    };
    all[name + "_quantize"] = [=](const void* src, void* dst, Count count) {
      ggml_quantize_chunk(type, static_cast<const float*>(src), dst, 0, count / cols, cols, nullptr);
    };
  }
  return all;
}();

#else

// Calls `convert` on each run of `Step` elements.
template <int Step, typename From, typename To, typename Convert>
Task each(Convert convert) {
  return [=](const void* src, void* dst, Count count) {
    const From* from = static_cast<const From*>(src);
    To* to = static_cast<To*>(dst);
    for (Count i = 0; i < count / Step; ++i) to[i] = convert(from[i]);
  };
}

#if defined(TIME_F16C)

#include <immintrin.h>

struct Floats { float lanes[8]; };
struct Halves { __m128i_u lanes; };

const std::map<std::string, Task> tasks = {
    {"f32_to_f16", each<8, Floats, Halves>([](const Floats& x) {
       return Halves{_mm256_cvtps_ph(_mm256_loadu_ps(x.lanes), _MM_FROUND_TO_NEAREST_INT)};
     })},
    {"f16_to_f32", [](const void* src, void* dst, Count count) {
       for (Count i = 0; i < count / 8; ++i) {
         const __m256 values = _mm256_cvtph_ps(static_cast<const Halves*>(src)[i].lanes);
         _mm256_storeu_ps(static_cast<Floats*>(dst)[i].lanes, values);
       }
     }},
};

#elif defined(TIME_NVIDIA)

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp8.h>

const std::map<std::string, Task> tasks = {
    {"f32_to_f16", each<1, float, __half>([](float x) { return __float2half_rn(x); })},
    {"f64_to_f16", each<1, double, __half>([](double x) { return __double2half(x); })},
    {"f16_to_f32", each<1, __half, float>([](__half x) { return __half2float(x); })},
    {"f32_to_bf16", each<1, float, __nv_bfloat16>([](float x) { return __float2bfloat16_rn(x); })},
    {"bf16_to_f32", each<1, __nv_bfloat16, float>([](auto x) { return __bfloat162float(x); })},
    {"f32_to_e4m3", each<1, float, __nv_fp8_e4m3>([](float x) { return __nv_fp8_e4m3(x); })},
    {"e4m3_to_f32", each<1, __nv_fp8_e4m3, float>([](auto x) { return float(x); })},
    {"f32_to_e2m1", each<2, float2, __nv_fp4x2_e2m1>([](auto x) { return __nv_fp4x2_e2m1(x); })},
    {"e2m1_to_f32", each<2, __nv_fp4x2_e2m1, float2>([](auto x) { return float2(x); })},
};

#endif
#endif

int main() { serve(tasks); }
