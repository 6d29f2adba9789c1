// Compares every form with the software path on 2^32 inputs, without leaving the machine.
#include <cstring>

#include "layout.cuh"

namespace harness {
namespace {

constexpr unsigned seed = 7;

// A 32-bit source gets every pattern, in an order that makes neighbours unlike. A 64-bit one gets
// every high word, over low words near a tie; half are shifted down, to make small integers.
struct Fill {
  void* src;
  unsigned* random;
  u64 start;
  bool is_wide;

  ANYWHERE void operator()(u64 index) const {
    const unsigned word = unsigned(start + index) * 0x9e3779b1u;
    if (random != nullptr) random[index] = random_word(seed, start + index);
    if (!is_wide) {
      static_cast<unsigned*>(src)[index] = word;
      return;
    }
    const unsigned dice = scramble(word, 1);
    const unsigned low = (scramble(word, 2) << 1 << (dice >> 8 & 31)) + dice % 3 - 1;
    const auto bits = static_cast<long long>(u64{word} << 32 | (dice >> 13 & 1 ? low : dice % 3 - 1));
    static_cast<long long*>(src)[index] = bits >> (dice >> 14 & 1 ? dice >> 15 & 63 : 0);
  }
};

struct Verdict {
  u64 mismatches, target, input, actual, expected;
};

struct Compare {
  const void *src, *expected;
  const unsigned* dst;
  Layout to;
  bool is_wide;
  u64 target;
  Verdict* verdict;

  static ANYWHERE u64 load(const void* array, u64 index, bool is_wide) {
    return is_wide ? static_cast<const u64*>(array)[index] : static_cast<const unsigned*>(array)[index];
  }

  ANYWHERE void operator()(u64 index) const {
    const u64 actual = to.get(dst, unsigned(index)), wanted = load(expected, index, to.side.unit > 32);
    if (actual == wanted) return;
#ifdef __CUDA_ARCH__
    if (atomicAdd(&verdict->mismatches, 1) > 0) return;
#else
    if (verdict->mismatches++ > 0) return;
#endif
    verdict->target = target;
    verdict->input = load(src, index, is_wide);
    verdict->actual = actual;
    verdict->expected = wanted;
  }
};

}  // namespace

void sweep_wide(const Conversion& conversion, Machine machine) {
  // The host has one path, so a short run is enough to try this code.
  const u64 total = machine == Machine::gpu ? 1ull << 32 : 1 << 14;
  const u64 chunk = machine == Machine::gpu ? 1 << 24 : 1 << 13;
  // The last vector may reach beyond the chunk.
  const u64 room = 8 * (chunk + 128);
  Buffer src(machine, room), random(machine, room), expected(machine, room), dst(machine, room);
  Buffer verdicts(machine, Bytes(sizeof(Verdict)));
  const bool is_wide = conversion.from.unit > 32;
  const std::vector<Target> targets = all_targets(conversion, machine);

  for (u64 start = 0; start < total; start += chunk) {
    unsigned* const words = conversion.random_bits > 0 ? random.data<unsigned>() : nullptr;
    for_each(machine, chunk + 64, Fill{src.data(), words, start, is_wide});
    require(conversion.software({machine, src.data(), expected.data(), chunk, random.data<unsigned>()}));
    for (u64 at = 0; at < targets.size(); ++at) {
      const Target& target = targets[at];
      const u64 calls = (chunk + target.per_call - 1) / target.per_call;
      require(target.run({machine, src.data(), dst.data(), calls, random.data<unsigned>(), seed, start}));
      for_each(machine, chunk, Compare{src.data(), expected.data(), dst.data<unsigned>(), target.to,
                                       is_wide, at, verdicts.data<Verdict>()});
    }
  }

  Verdict verdict;
  std::memcpy(&verdict, verdicts.read().data(), sizeof verdict);
  if (verdict.mismatches == 0) return;
  fail("%s gave 0x%llx for 0x%llx, and software 0x%llx (%llu mismatches)",
       targets[verdict.target].name.c_str(), verdict.actual, verdict.input, verdict.expected, verdict.mismatches);
}

}  // namespace harness
