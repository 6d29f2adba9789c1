// The checks of a block format.
#include <algorithm>
#include <cstring>

#include "blocks.cuh"

namespace harness {
namespace {

enum Array { values, scales, elements, arrays };
constexpr const char* array_names[] = {"values", "scales", "elements"};

struct Case {
  bool quantizes;
  BlockJob job;
  Bytes contents[arrays];

  bool writes(int array) const { return quantizes != (array == values); }
};

u64 size_of(const Blocks& format, int array, u64 count) {
  const u64 blocks = (count + format.size - 1) / format.size;
  return array == values ? count * format.value_bytes : blocks * (array == scales ? format.scale_stride : format.element_stride);
}

std::vector<Case> golden_cases(const Blocks& format) {
  const Bytes file = read_file("data/" + format.name + ".blocks");
  std::vector<Case> cases;
  for (const u8* at = file.data(); at < file.data() + file.size();) {
    Case next = {take(at, 64) != 0};
    next.job.count = take(at, 64);
    const u64 scale_bits = take(at, 64);
    std::memcpy(&next.job.tensor_scale, &scale_bits, sizeof(float));
    next.job.seed = unsigned(take(at, 64));
    next.job.start = take(at, 64);
    for (int array = 0; array < arrays; ++array) {
      const u64 size = size_of(format, array, next.job.count);
      next.contents[array].assign(at, at + size);
      at += size;
    }
    cases.push_back(next);
  }
  if (cases.empty()) fail("there are no golden vectors");
  return cases;
}

// Runs a case with each array amid noise, `turn` choosing the offsets, and 0 none.
void trial(const Blocks& format, Machine machine, const Case& known, unsigned turn) {
  constexpr unsigned guard = 256;
  Bytes before[arrays], after[arrays];
  unsigned starts[arrays];
  for (int array = 0; array < arrays; ++array) {
    const Bytes& content = known.contents[array];
    starts[array] = guard + (turn == 0 ? 0 : random_word(array, turn) % 8 * (array == values ? format.value_bytes : 1));
    before[array] = after[array] = noise(starts[array] + content.size() + guard);
    std::copy(content.begin(), content.end(), after[array].begin() + starts[array]);
    if (!known.writes(array)) before[array] = after[array];
  }
  const Buffer buffers[] = {{machine, before[values]}, {machine, before[scales]}, {machine, before[elements]}};
  BlockJob job = known.job;
  job.machine = machine;
  job.values = buffers[values].data() + starts[values];
  job.scales = buffers[scales].data() + starts[scales];
  job.elements = buffers[elements].data() + starts[elements];
  require((known.quantizes ? format.quantize : format.dequantize)(job));

  for (int array = 0; array < arrays; ++array) {
    const Bytes actual = buffers[array].read();
    const auto [given, wanted] = std::mismatch(actual.begin(), actual.end(), after[array].begin());
    if (given == actual.end()) continue;
    fail("%s %llu values left 0x%02x in byte %ld of the %s, expected 0x%02x (offset %u)",
         known.quantizes ? "quantising" : "dequantising", job.count, *given,
         given - actual.begin() - starts[array], array_names[array], *wanted, starts[array] - guard);
  }
}

void check_golden(const Blocks& format, Machine machine) {
  for (const Case& known : golden_cases(format)) {
    for (unsigned turn = 0; turn < 4; ++turn) trial(format, machine, known, turn);
  }
}

// A case whose results come from the host functions.
Case solved_on_host(const Blocks& format, bool quantizes, u64 count, const Bytes& pattern) {
  Case made = {quantizes, {Machine::host, nullptr, nullptr, nullptr, count, 0.0123f, 7, (1ull << 32) - count / 3}};
  for (int array = 0; array < arrays; ++array) {
    Bytes& content = made.contents[array];
    content = noise(size_of(format, array, count));
    for (u64 at = 0; array == values && at < content.size(); ++at) content[at] = pattern[at % pattern.size()];
  }
  BlockJob job = made.job;
  job.values = made.contents[values].data();
  job.scales = made.contents[scales].data();
  job.elements = made.contents[elements].data();
  require((quantizes ? format.quantize : format.dequantize)(job));
  return made;
}

Bytes typical_values(const Blocks& format) { return read_file("data/" + format.name + ".typical"); }

// Lengths around blocks, warps and thread blocks, on usual values and on arbitrary bits.
void check_edges(const Blocks& format, Machine machine) {
  unsigned turn = 0;
  for (const unsigned count : {1, 3, 8, 15, 17, 32, 33, 255, 257, 1024, 2047, 2049, 8192, 16385, 70001}) {
    std::vector<Case> cases;
    if (format.quantize) {
      cases.push_back(solved_on_host(format, true, count, typical_values(format)));
      cases.push_back(solved_on_host(format, true, count, noise(count * format.value_bytes)));
    }
    if (format.dequantize) cases.push_back(solved_on_host(format, false, count, {0}));
    for (const Case& made : cases) {
      trial(format, machine, made, 0);
      trial(format, machine, made, ++turn);
    }
  }
}

void measure(const Blocks& format, Machine machine, bool quantizes) {
  require_gpu(machine);
  const u64 sizes[] = {size_of(format, values, timed_count), size_of(format, scales, timed_count),
                       size_of(format, elements, timed_count)};
  Buffer buffers[] = {{machine, sizes[values]}, {machine, sizes[scales]}, {machine, sizes[elements]}};
  buffers[values].repeat(typical_values(format));
  const BlockJob job = {machine, buffers[values].data(), buffers[scales].data(), buffers[elements].data(), timed_count, 0.002f};
  if (format.quantize) require(format.quantize(job));
  else buffers[scales].repeat(noise(1 << 16));
  report_speed(format.name + (quantizes ? " quantize" : " dequantize"), sizes[values] + sizes[scales] + sizes[elements],
               [&] { require((quantizes ? format.quantize : format.dequantize)(job)); });
}

}  // namespace

bool add_blocks(const Blocks& format) {
  add_check("golden", format.name, [format](Machine machine) { check_golden(format, machine); });
  add_check("edges", format.name, [format](Machine machine) { check_edges(format, machine); });
  if (format.quantize) add_check("speed", format.name, [format](Machine machine) { measure(format, machine, true); });
  if (format.dequantize) add_check("speed", format.name, [format](Machine machine) { measure(format, machine, false); });
  return true;
}

}  // namespace harness
