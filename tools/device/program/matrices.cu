// The checks of a matrix format.
#include <algorithm>
#include <deque>

#include "matrices.cuh"

namespace harness {
namespace {

// To decode, the values are those of the last rows, from `first_row` on.
struct Case {
  bool quantizes;
  u64 rows, cols, first_row, scale_bits, seed, start;
  std::vector<Bytes> contents;
};

std::vector<Case> golden_cases(const Matrix& format) {
  const Bytes file = read_file("data/" + format.name + ".matrices");
  std::vector<Case> cases;
  for (const u8* at = file.data(); at < file.data() + file.size();) {
    Case next = {take(at, 64) != 0, take(at, 64), take(at, 64), take(at, 64), take(at, 64), take(at, 64), take(at, 64), {}};
    for (unsigned array = 0; array <= format.tensors; ++array) {
      const u64 size = take(at, 64);
      next.contents.emplace_back(at, at + size);
      at += size;
    }
    cases.push_back(next);
  }
  if (cases.empty()) fail("there are no golden vectors");
  return cases;
}

// Runs a case with each array amid noise, `turn` choosing the offsets, and 0 none.
void trial(const Matrix& format, Machine machine, const Case& known, unsigned turn) {
  constexpr unsigned guard = 256;
  const u64 unknown = known.first_row * known.cols * format.value_bytes;
  std::vector<Bytes> expected;
  std::vector<u64> starts;
  std::deque<Buffer> buffers;
  MatrixJob job = {machine, {}, known.rows, known.cols, float_of(unsigned(known.scale_bits)), unsigned(known.seed), known.start};
  for (const Bytes& content : known.contents) {
    const bool is_values = starts.empty();
    const u64 start = guard + (turn == 0 ? 0 : random_word(unsigned(starts.size()), turn) % 8 * (is_values ? format.value_bytes : 1));
    const u64 known_start = start + (is_values ? unknown : 0);
    const Bytes before = noise(known_start + content.size() + guard);
    Bytes& after = expected.emplace_back(before);
    std::copy(content.begin(), content.end(), after.begin() + known_start);
    job.arrays.push_back(buffers.emplace_back(machine, known.quantizes != is_values ? before : after).data() + start);
    starts.push_back(start);
  }
  require((known.quantizes ? format.quantize : format.dequantize)(job));

  for (unsigned array = 0; array < buffers.size(); ++array) {
    const Bytes actual = buffers[array].read();
    if (array == 0) std::copy_n(actual.begin() + starts[0], unknown, expected[0].begin() + starts[0]);
    const auto [given, wanted] = std::mismatch(actual.begin(), actual.end(), expected[array].begin());
    if (given == actual.end()) continue;
    fail("%s %llu by %llu values left 0x%02x in byte %lld of array %u, expected 0x%02x (offset %llu)",
         known.quantizes ? "quantising" : "dequantising", known.rows, known.cols, *given,
         static_cast<long long>(given - actual.begin() - starts[array]), array, *wanted, starts[array] - guard);
  }
}

void check_golden(const Matrix& format, Machine machine) {
  for (const Case& known : golden_cases(format)) {
    for (unsigned turn = 0; turn < 4; ++turn) trial(format, machine, known, turn);
  }
}

void measure(const Matrix& format, Machine machine, bool quantizes) {
  require_gpu(machine);
  MatrixJob job = {machine, {}, format.timed[0], format.timed[1], 0.002f};
  std::deque<Buffer> buffers;
  u64 bytes = job.rows * job.cols * format.value_bytes;
  buffers.emplace_back(machine, bytes).repeat(read_file("data/" + format.name + ".typical"));
  for (unsigned tensor = 0; tensor < format.tensors; ++tensor) {
    buffers.emplace_back(machine, format.timed[2 + tensor]).repeat(noise(1 << 16));
    bytes += format.timed[2 + tensor];
  }
  for (const Buffer& buffer : buffers) job.arrays.push_back(buffer.data());
  report_speed(format.name + (quantizes ? " quantize" : " dequantize"), bytes,
               [&] { require((quantizes ? format.quantize : format.dequantize)(job)); });
}

}  // namespace

bool add_matrix(const Matrix& format) {
  if (format.quantize) add_check("speed", format.name, [format](Machine machine) { measure(format, machine, true); });
  if (format.dequantize) add_check("speed", format.name, [format](Machine machine) { measure(format, machine, false); });
  return add_check("golden", format.name, [format](Machine machine) { check_golden(format, machine); });
}

}  // namespace harness
