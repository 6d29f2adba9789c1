// The checks of an amax kernel. The golden tests vouch for the host function that judges it.
#include <cstring>

#include "amax.cuh"

namespace harness {
namespace {

// The entries around the array are noise too, so a kernel that reads past either end errs.
void check_edges(const Amax& search, Machine machine) {
  require_gpu(machine);
  for (const unsigned count : {0, 1, 2, 3, 5, 9, 31, 33, 257, 4096, 4099, 20011, 9000001}) {
    const Bytes entries = noise(u64{count + 32} * search.entry_bytes);
    const Buffer src(machine, entries);
    for (const unsigned skipped : {0, 1, 3, 4, 7}) {
      const unsigned offset = skipped * search.entry_bytes;
      const Buffer result(machine, Bytes(sizeof(float), 0x7f));
      require(search.launch(src.data() + offset, count, result.data<float>()));
      const float expected = search.on_host(entries.data() + offset, count);
      if (std::memcmp(result.read().data(), &expected, sizeof expected) == 0) continue;
      fail("the kernel did not find %g among %u entries at offset %u", expected, count, offset);
    }
  }
}

void measure(const Amax& search, Machine machine) {
  require_gpu(machine);
  const u64 size = timed_count * search.entry_bytes;
  Buffer src(machine, size), result(machine, sizeof(float));
  src.repeat(noise(1 << 16));
  report_speed(search.name, size, [&] { require(search.launch(src.data(), timed_count, result.data<float>())); });
}

}  // namespace

bool add_amax(const Amax& search) {
  add_check("edges", search.name, [search](Machine machine) { check_edges(search, machine); });
  return add_check("speed", search.name, [search](Machine machine) { measure(search, machine); });
}

}  // namespace harness
