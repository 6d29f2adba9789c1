// Uses what earlier/common.yaml gives, and what only the other header of test/full/headers.test.ts has.
// The headers come from the command line.
#include <cstdio>
#include <utility>

#ifdef __CUDACC__
static __global__ void convert(float* values, unsigned* codes) {
  codes[0] = narrowcast::f32_to_e4m3(values[0]) + narrowcast::f32_to_e2m1(values[1]);
  values[2] = float(narrowcast::e4m3_t(values[3]) + narrowcast::e4m3_t(values[4]));
}

void LAUNCHER(float* values, unsigned char* bytes, unsigned* codes) {
  convert<<<1, 1>>>(values, codes);
  narrowcast::f32_to_e4m3_launch(values, bytes, 99, nullptr);
  narrowcast::f32_to_e4m3_scaled_launch(values, bytes, 99, 2.0f, nullptr);
  narrowcast::f32_to_e2m1_launch(values, bytes, 99, nullptr);
  narrowcast::nvfp4_quantize_launch(values, bytes, bytes, 99, values, nullptr);
}
#endif

#define CHECK(condition) \
  if (!(condition)) std::printf("line %d is false\n", __LINE__)

static void check_functions() {
  float values[100], decoded[100];
  for (float& value : values) value = 6.0f;
  unsigned char bytes[200], scales[7];
  CHECK(narrowcast::f32_to_e4m3(2.0f) == 0x40u);
  CHECK(narrowcast::e5m2_to_f32(0x40u) == 2.0f);
  CHECK(narrowcast::f32_to_e2m1(2.0f) == 4u);
  narrowcast::f32_to_e4m3_array(values, bytes, 100);
  CHECK(bytes[0] == 0x4c && bytes[99] == 0x4c);
  narrowcast::f32_to_e2m1_array(values, bytes, 100);
  CHECK(bytes[0] == 0x77 && bytes[49] == 0x77);
  narrowcast::gguf_q8_0_quantize(values, bytes, 100);
  CHECK(bytes[2] == 127);
  narrowcast::nvfp4_quantize(values, scales, bytes, 100, 1.0f);
  narrowcast::nvfp4_dequantize(scales, bytes, decoded, 100, 1.0f);
  CHECK(decoded[0] == 6.0f && decoded[99] == 6.0f);
}

static void check_types() {
  using narrowcast::e2m1_t;
  using narrowcast::e4m3_t;
  CHECK(float(e4m3_t(2.0f) * e4m3_t(3.0f)) == 6.0f);
  CHECK(narrowcast::cast<e4m3_t>(2.0f).to_bits() == 0x40u);
  CHECK(float(std::numeric_limits<e2m1_t>::max()) == 6.0f);
  unsigned char bytes[2] = {};
  narrowcast::element_at<e2m1_t>(bytes, 1) = e2m1_t(2.0f);
  CHECK(bytes[0] == 0x40 && bytes[1] == 0);
  auto &&first = narrowcast::element_at<e2m1_t>(bytes, 0), &&second = narrowcast::element_at<e2m1_t>(bytes, 1);
  std::swap(first, second);
  CHECK(bytes[0] == 0x04);
}

// A header of the first release shares its support types only with the headers after it.
static void check_support() {
#ifndef RELEASE_COMES_LAST
  const narrowcast::vec<float, 4> lanes = {{0.5f, 1.0f, 2.0f, 4.0f}};
  CHECK(narrowcast::f32_to_e4m3_x4(lanes) == 0x48403830u);
  CHECK(narrowcast::f32_to_e2m1_x4(lanes) == 0x6421u);
  unsigned short halves[32] = {0x4600};
  unsigned char bytes[34], scales[2];
  narrowcast::gguf_q8_0_quantize<narrowcast::value_format::f16>(halves, bytes, 32);
  CHECK(bytes[2] == 127);
  narrowcast::nvfp4_quantize<narrowcast::value_format::f16>(halves, scales, bytes, 32, 1.0f);
  CHECK(bytes[0] == 7);

  using namespace narrowcast;
  CHECK((cast<float, rounding::nearest_even, overflow::ieee>(narrowcast::e4m3_t(2.0f)) == 2.0f));
  CHECK(f32_to_e2m1(2.0f) == 4u);
#ifndef HAS_RELEASE
  CHECK(f32_to_e4m3(2.0f) == 0x40u);
  CHECK(cast<e2m1_t>(e4m3_t(2.0f)).to_bits() == 4u);
#endif
#endif
}

void CHECKER() {
  check_functions();
  check_types();
  check_support();
  std::printf("checked\n");
}
