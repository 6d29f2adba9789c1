// The check of a reader, against the reference's vectors.
#include <deque>

#include "readers.cuh"

namespace harness {
namespace {

Bytes take_array(const u8*& at) {
  const u64 size = take(at, 64);
  at += size;
  return Bytes(at - size, at);
}

void check_case(const Reader& reader, Machine machine, const u8*& at) {
  ReaderJob job = {};
  for (unsigned* number : {&job.rows, &job.cols, &job.first_row}) *number = unsigned(take(at, 64));
  job.tensor_scale = float_of(unsigned(take(at, 64)));
  job.runs = (job.cols + 31) / 32;
  const Bytes expected = take_array(at);
  std::deque<Buffer> tensors;
  for (unsigned tensor = 0; tensor < reader.tensors; ++tensor) {
    job.tensors[tensor] = tensors.emplace_back(machine, take_array(at)).data();
  }
  const u64 rows = expected.size() / reader.value_bytes / job.cols;
  const Buffer values(machine, noise(rows * job.runs * 32 * reader.value_bytes));
  job.values = values.data();
  reader.read(machine, rows * job.runs, job);

  const Bytes actual = values.read();
  const unsigned bits = 8 * reader.value_bytes;
  const auto is_nan = [&](u64 code) { return code % (1ull << (bits - 1)) > reader.infinity; };
  const u8 *given = actual.data(), *wanted = expected.data();
  for (u64 index = 0; index < rows * job.runs * 32; ++index) {
    const u64 column = index % (job.runs * 32), code = take(given, bits), right = column < job.cols ? take(wanted, bits) : 0;
    if (code == right || (is_nan(code) && is_nan(right))) continue;
    fail("value %llu of rows of %u is 0x%llx, expected 0x%llx", index, job.cols, code, right);
  }
}

}  // namespace

bool add_reader(const Reader& reader) {
  return add_check("readers", reader.name, [reader](Machine machine) {
    const Bytes file = read_file("data/" + reader.name + ".runs");
    if (file.empty()) fail("there are no golden vectors");
    for (const u8* at = file.data(); at < file.data() + file.size();) check_case(reader, machine, at);
  });
}

}  // namespace harness
