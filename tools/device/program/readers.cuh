// How the generated sources describe a reader to its check.
#pragma once

#include "harness.cuh"

namespace harness {

struct ReaderJob {
  const u8* tensors[8];
  u8* values;
  // A record format's runs are one row.
  unsigned rows, cols, first_row, runs;
  float tensor_scale;
};

// `Read::run(job, row, run)` calls the reader.
template <typename Read>
struct ReadEach {
  ReaderJob job;

  ANYWHERE void operator()(u64 index) const {
    const auto values = Read::run(job, job.first_row + unsigned(index / job.runs), unsigned(index % job.runs));
    memcpy(job.values + index * sizeof values, &values, sizeof values);
  }
};

struct Reader {
  std::string name;
  unsigned value_bytes, tensors;
  // The code of infinity, above which every NaN is as good as another.
  unsigned infinity;
  void (*read)(Machine machine, u64 count, const ReaderJob& job);
};

template <typename Read>
void read_each(Machine machine, u64 count, const ReaderJob& job) {
  for_each(machine, count, ReadEach<Read>{job});
}

bool add_reader(const Reader& reader);

}  // namespace harness
