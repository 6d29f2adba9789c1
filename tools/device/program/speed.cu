// Times kernels on the GPU. Contestants take turns, and each one's median counts.
#include <algorithm>
#include <cstdio>
#include <fstream>

#include "harness.cuh"

namespace harness {
namespace {

constexpr int rounds = 7, repeats = 8;

double seconds(const std::function<void()>& work) {
  cudaEvent_t start, end;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&end));
  // The first run keeps the GPU busy while the timed ones are queued.
  work();
  require(cudaEventRecord(start));
  for (int run = 0; run < repeats; ++run) work();
  require(cudaEventRecord(end));
  require(cudaEventSynchronize(end));
  float milliseconds;
  require(cudaEventElapsedTime(&milliseconds, start, end));
  require(cudaEventDestroy(start));
  require(cudaEventDestroy(end));
  return milliseconds / 1000.0 / repeats;
}

// Zero stands for a contestant that is absent.
std::vector<double> race(const std::vector<std::function<void()>>& contestants) {
  std::vector<std::vector<double>> times(contestants.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t at = 0; at < contestants.size(); ++at) {
      times[at].push_back(contestants[at] ? seconds(contestants[at]) : 0);
    }
  }
  std::vector<double> medians;
  for (auto& each : times) {
    std::sort(each.begin(), each.end());
    medians.push_back(each[rounds / 2]);
  }
  return medians;
}

double pytorch_seconds(const std::string& wanted) {
  std::ifstream file("objects/pytorch.txt");
  std::string name;
  for (double time; file >> name >> time;) {
    if (name == wanted) return time;
  }
  return 0;
}

}  // namespace

void report_speed(const std::string& name, u64 bytes, std::function<void()> ours,
                  std::function<void()> peer) {
  Buffer from(Machine::gpu, bytes / 2), to(Machine::gpu, bytes / 2);
  from.repeat(noise(1 << 16));
  const auto copy = [&] {
    require(cudaMemcpyAsync(to.data(), from.data(), bytes / 2, cudaMemcpyDeviceToDevice));
  };
  std::vector<double> times = race({ours, copy, peer});
  times.push_back(pytorch_seconds(name));

  static bool has_heading = false;
  if (!has_heading) {
    std::printf("%-28s%7s%15s%15s%15s\n", "GB/s (ours / theirs)", "ours", "copy", "peer", "PyTorch");
    has_heading = true;
  }
  std::printf("%-28s%7.0f", name.c_str(), bytes / times[0] / 1e9);
  for (size_t at = 1; at < times.size(); ++at) {
    if (times[at] == 0) std::printf("%15s", "-");
    else std::printf("%7.0f (%5.3f)", bytes / times[at] / 1e9, times[at] / times[0]);
  }
  std::printf("\n");
}

}  // namespace harness
