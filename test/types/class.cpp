// The C++ interface beyond what the golden tests reach. It prints each check that fails.
#include <atomic>
#include <cstdio>
#include <limits>
#include <thread>
#include <type_traits>
#include <vector>

#include "float16.cuh"
#include "fp8.cuh"
#include "integers.cuh"
#include "types.cuh"

using namespace narrowcast;

#define CHECK(...) ((__VA_ARGS__) ? void() : void(std::puts(#__VA_ARGS__)))

static_assert(sizeof(f16_t) == 2 && sizeof(e2m1_t) == 1 && std::is_standard_layout<f16_t>::value);
static_assert(std::is_trivially_copyable<bf16_t>::value && std::is_trivial<bf16_t>::value);
static_assert(!std::is_convertible<float, f16_t>::value && !std::is_convertible<f16_t, float>::value);
static_assert(e4m3_t::max_value == 448 && e4m3_t::from_bits(0x17e).to_bits() == 0x7e);

// The values of C's FLT16_ macros.
using half_limits = std::numeric_limits<f16_t>;
static_assert(half_limits::digits == 11 && half_limits::digits10 == 3);
static_assert(half_limits::max_digits10 == 5 && half_limits::round_style == std::round_to_nearest);
static_assert(half_limits::min_exponent == -13 && half_limits::min_exponent10 == -4);
static_assert(half_limits::max_exponent == 16 && half_limits::max_exponent10 == 4);
static_assert(half_limits::min().to_bits() == 0x400 && half_limits::lowest().to_bits() == 0xfbff);
static_assert(half_limits::epsilon().to_bits() == 0x1400 && half_limits::has_infinity);
static_assert(!std::numeric_limits<e4m3_t>::has_infinity);
static_assert(std::numeric_limits<const i4_t>::is_integer && std::numeric_limits<i4_t>::digits == 3);
static_assert(std::numeric_limits<i4_t>::min().to_bits() == 8);

static void constructors() {
  // Through float, each of these would land on a tie and go down.
  CHECK(bf16_t(0x1010001).to_bits() == 0x4b81);
  CHECK(bf16_t(0x8080000000000001ull).to_bits() == 0x5f01);
  CHECK(f16_t(1 + 0x1p-11 + 0x1p-40).to_bits() == 0x3c01);
  CHECK(int(f16_t(true)) == 1 && int(f16_t('a')) == 97 && int(f16_t(short{-3})) == -3);
  CHECK(long(f16_t(-7l)) == -7 && (unsigned long)(f16_t(7ul)) == 7);
  CHECK((signed char)(f16_t(-300)) == -128 && (unsigned char)(f16_t(-3)) == 0);
  CHECK(int(f16_t(-2.75f)) == -2 && int(half_limits::quiet_NaN()) == 0);
  CHECK(f16_t{}.to_bits() == 0 && !f16_t(-0.0f) && bool(half_limits::quiet_NaN()));
}

static void operators() {
  e4m3_t x(2);
  CHECK(float(x++) == 2 && float(++x) == 4 && float(x--) == 4 && float(--x) == 2);
  x *= e4m3_t(5), x -= e4m3_t(1), x /= e4m3_t(2), x += e4m3_t(0.5);
  CHECK(float(+x) == 5 && float(-x) == -5);
  const f16_t nan = half_limits::quiet_NaN();
  CHECK(nan != nan && isnan(nan) && !isfinite(nan) && isinf(half_limits::infinity()));
  CHECK(f16_t(0.0f) == f16_t(-0.0f) && signbit(f16_t(-0.0f)) && isnormal(f16_t(1)));

  volatile f16_t first, second;
  first = f16_t(3);
  second = first;
  second += first, second *= first, second -= first, second /= first;
  f16_t loaded = second;
  CHECK(float(loaded) == 5 && float(first) == 3 && double(first * second) == 15);
  loaded = first;
  CHECK(loaded == first);
}

static void casts() {
  CHECK(cast<e4m3_t>(1000.0f).to_bits() == 0x7e);
  CHECK(cast<e4m3_t, overflow::ieee>(1000.0f).is_nan());
  CHECK(cast<f16_t, rounding::toward_zero>(0.7f).to_bits() == 0x3999);
  CHECK(cast<f16_t>(0.7f).to_bits() == 0x399a);
  CHECK(cast<e5m2_t, rounding::nearest_even, overflow::saturate>(f16_t(65504)).to_bits() == 0x7b);
  CHECK(float(cast<bf16_t>(f16_t(257))) == 256 && cast<double>(e2m1_t(1.5)) == 1.5);
  // An exact conversion serves every rounding.
  CHECK(float(cast<f16_t, rounding::to_odd>(e4m3_t(18))) == 18);
  CHECK(cast<int>(i4_t(-9)) == -8 && cast<unsigned char>(i4_t(-1)) == 0);
  CHECK(cast<int, rounding::toward_zero>(f16_t(2.75)) == 2);
  CHECK(cast<signed char>(300) == 127 && cast<signed char>(2.5f) == 2);
  CHECK(cast<float>(1.5f) == 1.5f && cast<f16_t>(f16_t::from_bits(0x7d01)).to_bits() == 0x7d01);

  const vec<float, 3> wide{{0.3f, -1000, 2}};
  const vec<e4m3_t, 3> narrow = cast<e4m3_t>(wide);
  CHECK(float(narrow[0]) == 0.3125f && cast<vec<float, 3>>(narrow)[1] == -448);
  CHECK(cast<vec<e4m3_t, 3>, overflow::ieee>(wide)[1].is_nan());
}

static void references() {
  unsigned words[3] = {};
  packed_ref<e3m2_t, unsigned> element(words, 5);
  element = e3m2_t(-3);
  element *= e3m2_t(2);
  CHECK(float(element) == -6 && int(element) == -6 && element == e3m2_t(-6));
  CHECK(words[0] == 0x80000000 && words[1] == 0xd && cast<float>(element) == -6);

  element + 1 = element;
  const const_packed_ref<e3m2_t, unsigned> next = element + 1;
  CHECK(next.get() == element && next - element == 1 && element.index() == 5);
  element += 5000000000;
  CHECK(element - next == 4999999999);
  CHECK(packed_ref<e3m2_t, unsigned>(words + 3) - next == 10);

  const unsigned* const fixed = words;
  static_assert(std::is_same<decltype(element_at<f16_t>(words, 0)), f16_t&>::value);
  static_assert(std::is_same<decltype(element_at<e4m3_t>(fixed, 0)), const e4m3_t&>::value);
  static_assert(std::is_same<decltype(element_at<float>(fixed, 0)), const float&>::value);
  static_assert(std::is_same<decltype(element_at<i4_t>(fixed, 0)), const_packed_ref<i4_t, unsigned>>::value);
  CHECK(float(element_at<e3m2_t>(static_cast<const void*>(fixed), 6)) == -6);
}

// Each thread counts in an element of its own, which a neighbour's stale write would set back.
static void atomics() {
  unsigned char bytes[3] = {};
  std::atomic<int> lost{0};
  std::vector<std::thread> threads;
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back([&, index] {
      const packed_ref<e3m2_t> element(bytes, index);
      for (unsigned round = 0; round < 200000; ++round) {
        element.atomic_set(e3m2_t::from_bits(round));
        if (element.get().to_bits() != round % 64) ++lost;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(lost == 0);
}

int main() {
  constructors();
  operators();
  casts();
  references();
  atomics();
  std::puts("done");
}
