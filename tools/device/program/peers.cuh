// Times our kernels beside hand-written ones, once both have given the same bytes.
#pragma once

#include "harness.cuh"

namespace harness {

constexpr float peer_tensor_scale = 0.25f;

inline void require_same(const Buffer& ours, const Buffer& theirs, u64 size) {
  const u64 at = first_difference(Machine::gpu, ours.data(), theirs.data(), size);
  if (at < size) fail("byte %llu differs from the peer's", at);
}

// A matrix times a vector. The kernels are ours, the hand-written one, and its factored twin.
template <typename Tensors, typename Kernel>
bool add_dot(std::string name, u64 period, Kernel ours, Kernel by_hand, Kernel factored) {
  return add_check("peers", name + "_dot", [=](Machine machine) {
    require_gpu(machine);
    constexpr unsigned cols = 4096, rows = timed_count / cols;
    const Bytes patterns[] = {read_file("data/" + name + ".0.tensor"), read_file("data/" + name + ".1.tensor")};
    const u64 sizes[] = {patterns[0].size() * (timed_count / period), patterns[1].size() * (timed_count / period)};
    Buffer first(machine, sizes[0]), second(machine, sizes[1]), xs(machine, 4 * cols);
    first.repeat(patterns[0]);
    second.repeat(patterns[1]);
    xs.repeat({0x9a, 0x99, 0x19, 0x3f, 0xcd, 0xcc, 0x8c, 0xbf, 0xdb, 0x0f, 0x49, 0x40});
    const Buffer sums[] = {{machine, 128 * rows}, {machine, 128 * rows}, {machine, 128 * rows}};
    const auto launch = [&](Kernel kernel, const Buffer& ys) -> std::function<void()> {
      return [&, kernel] {
        kernel<<<rows, 32>>>(Tensors{first.data(), second.data(), rows, cols / 32}, peer_tensor_scale, xs.data<float4>(), ys.data<float>());
      };
    };
    launch(ours, sums[0])();
    launch(by_hand, sums[1])();
    require_same(sums[0], sums[1], 128 * rows);
    const u64 bytes = sizes[0] + (patterns[0] == patterns[1] ? 0 : sizes[1]);
    report_speed(name + "_dot", bytes, launch(ours, sums[0]), launch(by_hand, sums[1]));
    report_speed(name + "_dot, factored", bytes, launch(ours, sums[0]), launch(factored, sums[2]));
  });
}

template <typename Pairs, typename Launch>
bool add_quantizer(std::string name, void (*bare)(const Pairs*, u8*, void*, float), Launch ours) {
  return add_check("peers", name + "_from_bf16", [=](Machine machine) {
    require_gpu(machine);
    // Each has room for any format. What neither kernel writes stays zero.
    Buffer src(machine, 2 * timed_count), results[] = {{machine, 2 * timed_count}, {machine, 2 * timed_count}};
    src.repeat(read_file("data/peers.typical"));
    for (Buffer& each : results) each.repeat({0});
    const auto run_ours = [&] { require(ours(src.data<unsigned short>(), results[0].data(), results[0].data() + timed_count)); };
    const auto run_bare = [&] {
      bare<<<timed_count / 32 / 128, 128>>>(src.data<Pairs>(), results[1].data(), results[1].data() + timed_count, peer_tensor_scale);
    };
    run_ours();
    run_bare();
    require_same(results[0], results[1], 2 * timed_count);
    report_speed(name + "_from_bf16", 2 * timed_count, run_ours, run_bare);
  });
}

}  // namespace harness
