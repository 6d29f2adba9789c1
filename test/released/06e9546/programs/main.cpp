#include <cstdint>
#include <cstdio>
#include <limits>

#include "blocks.cuh"
#include "every-key.cuh"
#include "float16.cuh"
#include "fp8.cuh"
#include "types.cuh"

using namespace narrowcast;

template <typename... Numbers>
void show(const char* label, Numbers... numbers) {
  std::printf("%s", label);
  (std::printf(" %.10g", static_cast<double>(numbers)), ...);
  std::puts("");
}

template <typename T, int N>
unsigned digest(const T (&array)[N]) {
  unsigned sum = 0;
  for (size_t at = 0; at < sizeof array; ++at) sum = sum * 31 + reinterpret_cast<const unsigned char*>(array)[at];
  return sum;
}

enum Known { one_and_a_half = 0x3e00 };
struct Stored {
  std::uint16_t bits;
  operator std::uint16_t() const { return bits; }
};

int main() {
  float values[203], back[203] = {};
  for (int at = 0; at < 203; ++at) values[at] = static_cast<float>(at * 37 % 101 - 42) / 8;
  unsigned char codes[203] = {}, scales[13] = {}, elements[126] = {};
  unsigned short halves[203] = {};

  float (*const decode)(unsigned) = e4m3_to_f32;
  const struct { unsigned code : 7; } field = {10};
  show("scalars", shrink(0.3f), grow(field.code), f64_to_f16(0.1), f32_to_e4m3(3), decode(0x7e));
  show("codes", f16_to_f32(one_and_a_half), f16_to_f32(Stored{0x4000}), f16_to_f32(short{0x3c00}), f16_to_f32(0x3800ull));
  show("random", f32_to_bf16_rs(1.001f, 0xffff), f32_to_bf16_rs(1.001, 0), dither_bits(0x3fc0, 31));
  show("vectors", f32_to_e4m3_x4({{1, 2, 3, 4}}), e4m3_to_f32_x4(0x48444038)[2], shrink_x5({{1, 2, 3, 4, 5}})[1]);

  f32_to_e4m3_rs_array(values, codes, 203, 7, 5);
  e4m3_to_f32_scaled_array(codes, back, 2e2, 0.3f);
  f32_to_f16_array(values, halves, 203);
  show("arrays", digest(codes), digest(back), digest(halves), f32_to_e4m3_amax(values, 203));

  const float tensor_scale = nvfp4_tensor_scale(nvfp4_amax(values, 203));
  nvfp4_quantize(values, scales, elements, 203, tensor_scale);
  nvfp4_dequantize(scales, elements, back, 203, tensor_scale);
  show("nvfp4", tensor_scale, digest(scales), digest(back), nvfp4_decode_block(elements, scales[0], tensor_scale)[3]);
  gguf_q4_0_quantize<value_format::f16>(halves, elements, 203);
  show("q4_0", digest(elements), gguf_q4_0_decode_word(0x76543210, 0x3c00)[7], gguf_q4_0_block::element_bytes);

  e4m3_t x(0.1);
  x += e4m3_t(0.2f);
  volatile bf16_t kept = bf16_t(3);
  kept *= bf16_t(1.5f);
  using limits = std::numeric_limits<tiny_t>;
  show("types", x, ++e4m3_t(x), -x, max(x, e4m3_t(2)), abs(-x), x.next_up(), isnan(x), x < e4m3_t(2), float(kept), int(x));
  show("facts", limits::max(), limits::min(), limits::digits, tiny_t::bias, e4m3_t::from_bits(0x7e), e4m3_min(0x38, 0x40));
  show("casts", cast<f16_t, rounding::toward_zero>(0.3f).to_bits(), cast<e4m3_t>(vec<float, 2>{{1, 500}})[1], cast<float>(x));

  unsigned words[3] = {};
  auto element = element_at<e3m2_t>(words, 2);
  element += 3;
  element = e3m2_t(-28);
  (element + 1u).atomic_set(e3m2_t(2));
  (element - short{2}) += e3m2_t(1);
  const const_packed_ref<e3m2_t, unsigned> first(words);
  show("references", words[0], words[1], element - first, float(element), element == e3m2_t(-28), cast<float>(first + 6));

#ifdef __CUDACC__
  const cudaStream_t stream = cudaStreamPerThread;
  float amax;
  f32_to_e4m3_amax_launch(values, 203, &amax, stream);
  f32_to_e4m3_rs_launch(values, codes, 203, stream, 7, 5);
  e4m3_to_f32_scaled_launch(codes, back, 203, &amax, stream);
  nvfp4_quantize_launch(values, scales, elements, 203, 0.5f, stream);
  const cudaError_t error = nvfp4_dequantize_launch<value_format::bf16>(scales, elements, halves, 203, 0.5f, stream);
  show("launches", error, amax, digest(back), digest(halves), f32_to_e4m3_x4(float4{1, 2, 3, 4}));
#endif
}
