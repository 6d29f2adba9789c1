// Runs the checks that the sections declare, a group at a time.
#include <algorithm>
#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <map>

#include "harness.cuh"

namespace harness {
namespace {

struct Check {
  std::string name;
  std::function<void(Machine)> run;
};
struct Failure { std::string message; };
struct Skip { std::string reason; };

std::map<std::string, std::vector<Check>>& groups() {
  static std::map<std::string, std::vector<Check>> all;
  return all;
}

struct Request {
  Machine machine = Machine::gpu;
  std::string name;
  std::vector<std::string> groups;
  // Only say, by the exit status, whether anything would be timed.
  bool is_query = false;

  bool wants(const std::string& group) const {
    return groups.empty() || std::count(groups.begin(), groups.end(), group) > 0;
  }
};

bool parse(int argc, char** argv, Request& request) {
  for (int at = 1; at < argc; ++at) {
    const std::string argument = argv[at];
    if (argument == "--host") request.machine = Machine::host;
    else if (argument == "--will-time") request.is_query = true;
    else if (argument == "--name" && at + 1 < argc) request.name = argv[++at];
    else if (groups().count(argument) > 0) request.groups.push_back(argument);
    else return false;
  }
  return true;
}

struct Tally {
  int passed = 0, failed = 0, skipped = 0;
};

void run_group(const std::string& group, const Request& request, Tally& total) {
  const auto started = std::chrono::steady_clock::now();
  int passed = 0, failed = 0;
  std::map<std::string, int> skips;
  for (const Check& check : groups()[group]) {
    if (check.name.find(request.name) == std::string::npos) continue;
    try {
      check.run(request.machine);
      if (request.machine == Machine::gpu) require(cudaDeviceSynchronize());
      ++passed;
    } catch (const Failure& failure) {
      std::printf("FAILED %s %s: %s\n", group.c_str(), check.name.c_str(), failure.message.c_str());
      ++failed;
    } catch (const Skip& skipped) {
      ++skips[skipped.reason];
    }
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - started;
  std::printf("%s: %d passed, %d failed", group.c_str(), passed, failed);
  for (const auto& [reason, count] : skips) {
    std::printf(", %d skipped (%s)", count, reason.c_str());
    total.skipped += count;
  }
  std::printf(" in %.1f s\n", took.count());
  total.passed += passed;
  total.failed += failed;
}

}  // namespace

bool add_check(std::string group, std::string name, std::function<void(Machine)> check) {
  groups()[group].push_back({name, check});
  return true;
}

void fail(const char* format, ...) {
  char message[512];
  va_list values;
  va_start(values, format);
  std::vsnprintf(message, sizeof message, format, values);
  va_end(values);
  throw Failure{message};
}

void skip(const char* reason) { throw Skip{reason}; }

}  // namespace harness

int main(int argc, char** argv) {
  using namespace harness;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  Request request;
  const bool is_valid = parse(argc, argv, request);
  cudaDeviceProp gpu;
  const bool wants_gpu = is_valid && request.machine == Machine::gpu;
  const cudaError_t status = wants_gpu ? cudaGetDeviceProperties(&gpu, 0) : cudaSuccess;
  if (request.is_query) return !(wants_gpu && status == cudaSuccess && request.wants("speed"));

  if (!is_valid) {
    std::fprintf(stderr, "usage: sh run.sh [--host] [--name TEXT] [GROUP...]\nThe groups are:");
    for (const auto& group : groups()) std::fprintf(stderr, " %s", group.first.c_str());
    std::fprintf(stderr, "\n");
    return 2;
  }
  if (status != cudaSuccess) {
    std::fprintf(stderr, "No GPU can be used: %s. --host runs without one.\n", cudaGetErrorString(status));
    return 2;
  }

  if (wants_gpu) std::printf("On %s (sm_%d%d)", gpu.name, gpu.major, gpu.minor);
  else std::printf("On the host alone");
  std::printf(", built with CUDA %d.%d.\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__);
  Tally total;
  for (const auto& group : groups()) {
    if (request.wants(group.first)) run_group(group.first, request, total);
  }
  std::printf("In all: %d passed, %d failed, %d skipped.\n", total.passed, total.failed, total.skipped);
  return total.failed > 0 ? 1 : total.passed > 0 ? 0 : 2;
}
